package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Focusable;
import com.vaadin.flow.component.dialog.Dialog;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.stream.Stream;

/** A dialog. If its action is refused, it stays open with what was typed and says why. */
public final class Modal extends Dialog {
    /** An event filter for Enter in a one-line field. In a text area that is styled as one line, Shift+Enter adds a line. */
    public static final String ENTER =
            "event.key === 'Enter' && !event.shiftKey && !event.isComposing && event.target.matches('input:not([type=checkbox], [role=combobox]), .one-line textarea')";

    private final Div body = div("stack");
    private final Div refusal = div("stack");

    public Modal(String title, Component... content) {
        setHeaderTitle(title);
        setWidth("480px");
        setCloseOnOutsideClick(false);
        body.add(content);
        // A click on a link closes it, or it would cover the screen that the link leads to.
        body.getElement()
                .addEventListener("click", _ -> close())
                .setFilter("event.target.closest('a[router-link]') && !event.ctrlKey && !event.metaKey");
        add(div("stack", body, refusal));
        refusal.setVisible(false);
    }

    public static void confirm(String title, String text, String verb, Runnable action) {
        new Modal(title, new Paragraph(text)).withAction(verb, action).open();
    }

    public Div body() {
        return body;
    }

    public Modal wide() {
        setWidth("640px");
        return this;
    }

    /** For tables, and for things side by side. */
    public Modal extraWide() {
        setWidth("920px");
        return this;
    }

    public static void warn(String title, List<Problem> warnings) {
        if (warnings.isEmpty()) return;
        Stream<Div> notices = warnings.stream()
                .limit(20)
                .map(warning -> Components.notice("warning", "triangle-exclamation-point", warning.toString()));
        new Modal(title, notices.toArray(Component[]::new)).closable().open();
    }

    /** Takes nearly all of the window. Its content does its own scrolling. */
    public Modal fullScreen() {
        setSizeFull();
        addClassName("filling");
        return this;
    }

    /** Adds Cancel and a button that runs the action. Enter in a one-line field presses that too. */
    public Modal withAction(String verb, Runnable action) {
        Runnable submit = () -> {
            if (attempt(action)) close();
        };
        getFooter().add(button("Cancel", "", this::close), primary(verb, "", submit));
        body.getElement()
                .addEventListener("keydown", _ -> submit.run())
                .setFilter(ENTER)
                .preventDefault();
        return this;
    }

    public Modal closable() {
        getFooter().add(button("Close", "", this::close));
        return this;
    }

    /** Runs the action, and returns whether it succeeded. If not, the dialog shows why. */
    public boolean attempt(Runnable action) {
        refusal.removeAll();
        refusal.setVisible(false);
        try {
            action.run();
            return true;
        } catch (Failure failure) {
            refuse(failure);
            return false;
        }
    }

    public void refuse(Failure failure) {
        failure.reasons()
                .forEach(reason -> refusal.add(Components.notice("danger", "circle-exclamation-point", reason)));
        refusal.setVisible(true);
        refusal.scrollIntoView();
    }

    @Override
    public void open() {
        super.open();
        Stream.concat(body.getChildren(), body.getChildren().flatMap(Component::getChildren))
                .filter(child -> child instanceof TextField || child instanceof TextArea)
                .findFirst()
                .ifPresent(first -> ((Focusable<?>) first).focus());
    }
}
