package dev.sluice.ui.kit;

import com.vaadin.flow.component.html.NativeButton;

/**
 * A button that acts once, however often it is pressed before the browser has had the answer. A double click is
 * dropped earlier, in once.ts.
 */
public class PressButton extends NativeButton {
    private static final String PRESSES_SEEN = "element.presses";

    private int presses;
    private Runnable action;

    public PressButton(String classes, Runnable action) {
        this.action = action;
        setClassName(classes);
        getElement().setAttribute("type", "button");
        getElement()
                .addEventListener(
                        "click",
                        click -> press(click.getEventData().path(PRESSES_SEEN).asInt(0)))
                .addEventData(PRESSES_SEEN);
    }

    /** For an action that needs its own button. */
    public PressButton onPress(Runnable action) {
        this.action = action;
        return this;
    }

    /** For a button that people press several times in a row on purpose, such as Undo or Next. */
    public PressButton repeating() {
        getElement().setAttribute("data-repeats", true);
        return this;
    }

    private void press(int seen) {
        if (seen != presses && !getElement().hasAttribute("data-repeats")) return;
        getElement().setProperty("presses", ++presses);
        Modal dialog = findAncestor(Modal.class);
        // A closed dialog stays attached until the browser has finished closing it.
        if (dialog != null && !dialog.isOpened()) return;
        if (dialog != null) dialog.pressed(this);
        action.run();
    }
}
