package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;

/** A list beside what is chosen in it. A phone shows one of the two at a time, and starts with the list. */
public class ListAndDetail extends Div {
    /**
     * @param back the label of the button that leads back to the list, such as "All runs"
     * @param list has the class {@code side}
     */
    public ListAndDetail(String back, Component list, Component detail) {
        setClassName("screen split");
        add(
                list,
                div(
                        "screen chosen",
                        div("back-to-list", Components.linkButton(back, "chevron-left", this::showList)),
                        detail));
    }

    /** Call it when the person or the address has chosen something, and not for what is opened by default. */
    public void showDetail() {
        addClassName("showing-detail");
    }

    public void showList() {
        removeClassName("showing-detail");
    }
}
