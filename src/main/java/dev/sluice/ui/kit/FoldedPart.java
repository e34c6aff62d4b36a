package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Something that stays out of view until its button is pressed. */
public final class FoldedPart {
    private FoldedPart() {}

    /** Under a heading that unfolds it. */
    public static Div of(String heading, Component content) {
        content.setVisible(false);
        PressButton toggle = toggle("link-button", content::setVisible);
        toggle.add(new Span(heading));
        return div("stack", toggle, content);
    }

    /** A row of a list. Its details are made when it is first unfolded, as there may be thousands of rows. */
    public static Div entry(String name, Div head, Supplier<Component> details) {
        Div place = div("folded-details");
        place.setVisible(false);
        PressButton toggle = toggle("icon-button", isOpen -> {
            if (place.getComponentCount() == 0) place.add(details.get());
            place.setVisible(isOpen);
        });
        toggle.setAriaLabel(name);
        toggle.setTitle(name);
        head.add(toggle);
        return div("folded", head, place);
    }

    private static PressButton toggle(String classes, Consumer<Boolean> show) {
        var icon = new Icon("chevron-right");
        PressButton toggle = Components.pressable(classes, () -> {}, icon);
        toggle.getElement().setAttribute("aria-expanded", "false");
        return toggle.onPress(() -> {
            boolean opens = "false".equals(toggle.getElement().getAttribute("aria-expanded"));
            toggle.getElement().setAttribute("aria-expanded", String.valueOf(opens));
            icon.show(opens ? "chevron-down" : "chevron-right");
            show.accept(opens);
        });
    }
}
