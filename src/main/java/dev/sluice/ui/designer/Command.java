package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import dev.sluice.ui.kit.Modal;
import java.util.stream.Stream;

/** What can be done to the selection, by a key or from a menu. frontend/src/canvas/keys.ts has the keys. */
enum Command {
    INSERT("Add a node after", "/"),
    DUPLICATE("Duplicate", "Ctrl+D"),
    COPY("Copy", "Ctrl+C"),
    CUT("Cut", "Ctrl+X"),
    PASTE("Paste after", "Ctrl+V"),
    UP("Move up", "Alt+↑"),
    DOWN("Move down", "Alt+↓"),
    LEFT("Move to the lane on the left", "Alt+←"),
    RIGHT("Move to the lane on the right", "Alt+→"),
    REMOVE("Delete", "Delete"),
    UNDO("Undo", "Ctrl+Z"),
    REDO("Redo", "Ctrl+Shift+Z");

    private final String label;
    private final String keys;

    Command(String label, String keys) {
        this.label = label;
        this.keys = keys;
    }

    Div describe() {
        return describe(label, keys);
    }

    private static Div describe(String label, String keys) {
        return div("row grow", span("grow", label), span("key", keys));
    }

    static void showAll() {
        Div list = div(
                "labelled",
                describe("Walk the tree", "↑ ↓ ← →"),
                describe("Go to the inspector, and back", "Enter, Esc"),
                describe("Insert a value in a field", "{{"));
        Stream.of(values()).forEach(command -> list.add(command.describe()));
        new Modal("Keys", list, caption("On a Mac, ⌘ stands for Ctrl."))
                .closable()
                .open();
    }
}
