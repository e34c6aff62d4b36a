package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.html.Span;
import dev.sluice.catalog.Catalog;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.Warnings;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Places;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The draft's status: undo and redo, which version is live, whether it is saved, and what is wrong with it. */
final class DraftStatusBar extends Div {

    private final Catalog catalog;
    private final DraftEditor editor;
    private final Consumer<String> jump;
    private final NativeButton undo;
    private final NativeButton redo;
    private final SaveIndicator saving;
    private final RedrawOnChange live = new RedrawOnChange("row");
    private final RedrawOnChange trouble = new RedrawOnChange("row");

    /** @param jump takes someone to the field at a place */
    DraftStatusBar(CurrentUser currentUser, Catalog catalog, DraftEditor editor, Consumer<String> jump) {

        this.catalog = catalog;
        this.editor = editor;
        this.jump = jump;
        undo = iconButton("Undo", "undo-2", editor::undo).repeating();
        redo = iconButton("Redo", "redo-2", editor::redo).repeating();
        saving = new SaveIndicator(editor, currentUser.get());
        setClassName("row draft-state");
        if (editor.isEditable()) add(undo, redo, live, saving, trouble);
        else add(live, chip("", "eye", "View only"), trouble);
    }

    void refresh() {
        undo.setEnabled(editor.canUndo());
        redo.setEnabled(editor.canRedo());
        saving.refresh();
        Integer version = editor.stored().version();
        String words = editor.stored().isRetired()
                ? "retired"
                : version == null ? "not published" : "v%d is live".formatted(version);
        boolean differs = editor.stored().hasUnpublishedChanges(catalog.snapshot());
        live.show(
                words + differs,
                () -> live.add(differs ? chip("", "", "Draft · " + words) : chip("success", "circle-check", words)));

        int count = editor.problems().size() + editor.warnings().size();
        boolean blocks = !editor.problems().isEmpty();
        trouble.show(List.of(count, blocks, editor.notSaved().map(Failure::getMessage)), () -> {
            editor.notSaved().ifPresent(this::showNotSaved);
            if (count == 0) return;
            trouble.add(Components.pressable(
                    blocks ? "chip danger" : "chip warning",
                    () -> listProblems("Problems"),
                    new Icon(blocks ? "circle-exclamation-point" : "triangle-exclamation-point"),
                    new Span(Texts.count(count, blocks ? "problem" : "warning"))));
        });
    }

    private void showNotSaved(Failure failure) {
        trouble.add(
                Components.pressable(
                        "chip danger",
                        () -> Warnings.show(
                                "Why it is not saved",
                                editor.checked().places().inWords(failure).reasons().stream()
                                        .map(reason -> new Problem("", reason))
                                        .toList()),
                        new Icon("circle-exclamation-point"),
                        new Span("Not saved. See why")),
                failure.code().equals(Failure.CONFLICT)
                        ? button("Changed elsewhere: load it", "", editor::reload)
                        : button("Retry", "", editor::retry));
    }

    /** Goes on only with a draft that is stored and has no problems. */
    void ifValid(Runnable next) {
        editor.requireSaved();
        if (editor.problems().isEmpty()) next.run();
        else listProblems("Mend these first");
    }

    private void listProblems(String title) {
        Places places = editor.checked().places();
        Div list = div("list");
        Modal modal = new Modal(title, list).closable();
        BiConsumer<Problem, Icon> add = (problem, icon) -> list.add(Components.pressable(
                "entry",
                () -> {
                    modal.close();
                    jump.accept(problem.path());
                },
                icon,
                div("words", new Span(places.message(problem)), caption(places.name(problem.path())))));
        editor.problems().forEach(problem -> add.accept(problem, new Icon("circle-exclamation-point", "danger")));
        editor.warnings().forEach(warning -> add.accept(warning, new Icon("triangle-exclamation-point", "warning")));
        modal.open();
    }
}
