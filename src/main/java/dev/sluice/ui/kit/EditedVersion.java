package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import dev.sluice.value.Failure;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The version of something stored that a dialog was filled from. */
final class EditedVersion<T> {
    private final Supplier<Optional<T>> stored;
    private final Function<T, Modal> editor;
    private final T shown;
    private final Modal dialog;
    private final DialogEntries entries;

    EditedVersion(Supplier<Optional<T>> stored, Function<T, Modal> editor) {
        this.stored = stored;
        this.editor = editor;
        shown = current(stored);
        dialog = editor.apply(shown);
        entries = new DialogEntries(dialog.body());
    }

    void open() {
        dialog.setEdited(this);
        dialog.open();
    }

    void requireCurrent() {
        if (!current(stored).equals(shown)) throw Failure.stale();
    }

    private static <T> T current(Supplier<Optional<T>> stored) {
        return stored.get().orElseThrow(() -> Failure.conflict("Someone has deleted or renamed this meanwhile."));
    }

    /** Opens the dialog for the stored version instead, with what was entered here. Nothing is saved yet. */
    void replaceWithCurrent() {
        var next = new EditedVersion<>(stored, editor);
        List<DialogEntries.LeftOut> leftOut = entries.moveChangesTo(next.entries);
        Div told = div(
                "stack",
                Components.notice(
                        leftOut.isEmpty() ? "" : "warning",
                        "git-merge",
                        leftOut.isEmpty()
                                ? "This is their version, with your changes added. Look it over, then save."
                                : "This is their version, with your changes added but for what follows."));
        for (DialogEntries.LeftOut one : leftOut)
            told.add(
                    one.mine() == null
                            ? new Paragraph(
                                    "%s: they may have replaced it. Type yours again if it should replace theirs."
                                            .formatted(one.label()))
                            : Components.value(one.label(), "as you had it, before they changed it too", one.mine()));
        next.dialog.body().addComponentAsFirst(told);
        next.open();
        next.dialog.changed();
        dialog.close();
    }
}
