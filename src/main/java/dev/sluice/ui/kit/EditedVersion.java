package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.div;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.html.Div;
import dev.sluice.value.Failure;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The version of something stored that a dialog was filled from. */
final class EditedVersion<T> {
    private final Modal dialog;
    private final T shown;
    private final Supplier<Optional<T>> stored;
    private final Function<T, Modal> editor;
    private @Nullable DialogEntries entries;

    EditedVersion(Modal dialog, T shown, Supplier<Optional<T>> stored, Function<T, Modal> editor) {
        this.dialog = dialog;
        this.shown = shown;
        this.stored = stored;
        this.editor = editor;
    }

    void rememberEntries() {
        entries = new DialogEntries(dialog.body());
    }

    void requireCurrent() {
        if (!current().equals(shown)) throw Failure.stale();
    }

    private T current() {
        return stored.get()
                .orElseThrow(
                        () -> Failure.conflict("Not saved. This has been deleted or renamed since you opened it."));
    }

    /** Replaces the dialog with one for the stored version, and keeps what was entered. Nothing is saved yet. */
    void loadCurrent() {
        Modal next = editor.apply(current());
        next.open();
        List<DialogEntries.LeftOut> leftOut = requireNonNull(entries).moveChangesTo(new DialogEntries(next.body()));
        Div told = div(
                "stack",
                Components.notice(
                        leftOut.isEmpty() ? "" : "warning",
                        "git-merge",
                        leftOut.isEmpty()
                                ? "This is their version, with your changes added. Look it over, then save."
                                : "This is their version, with your other changes added. You both changed what follows, so yours is here to copy."));
        leftOut.forEach(one -> told.add(Components.value(one.label(), "as you had it", one.mine())));
        next.body().addComponentAsFirst(told);
        next.changed();
        dialog.close();
    }
}
