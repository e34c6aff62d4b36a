package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.primary;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ListAndDetail;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.kit.ScreenServices;
import dev.sluice.ui.kit.TimeLabel;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A flow's history: who published each version and when, what it changed, and the way back to it. */
final class VersionHistory {
    private final Factory services;
    private final DraftEditor editor;
    private final List<FlowVersions.Publication> history;

    /** Numbered from -1 downwards. */
    private final List<FlowVersions.ReplacedDraft> replaced;

    private final Modal modal;
    private final ListAndDetail split;
    private final Div list = div("side scroll versions");
    private final Div main = div("screen");

    /** The draft counts as the version after the last. */
    private final int draft;

    private VersionHistory(Factory services, DraftEditor editor) {
        this.services = services;
        this.editor = editor;
        history = services.versions().history(services.caller(), editor.stored().name());
        replaced = services.versions()
                .replacedDrafts(services.caller(), editor.stored().name());
        draft = history.isEmpty() ? 1 : history.getFirst().version() + 1;
        split = new ListAndDetail("All versions", list, main);
        modal = new Modal("Versions of " + editor.stored().name(), split)
                .fullScreen()
                .closable();
    }

    private void choose(int version) {
        split.showDetail();
        list.removeAll();
        list.add(Components.markCurrent(
                Components.pressable(
                        "entry",
                        () -> choose(draft),
                        Components.titled("Draft", "Not published"),
                        new TimeLabel(editor.stored().updatedAt(), "caption")),
                version == draft));
        for (FlowVersions.Publication one : history) {
            NativeButton entry = Components.pressable(
                    "entry",
                    () -> choose(one.version()),
                    Components.titled(label(one.version()), "by " + one.publishedBy()));
            if (one.version() == draft - 1 && !editor.stored().isRetired())
                entry.add(chip("success", "circle-check", "Live"));
            entry.add(new TimeLabel(one.publishedAt(), "caption"));
            list.add(Components.markCurrent(entry, one.version() == version));
        }
        for (int i = 0; i < replaced.size(); i++) {
            int number = -1 - i;
            list.add(Components.markCurrent(
                    Components.pressable(
                            "entry",
                            () -> choose(number),
                            Components.titled(
                                    label(number),
                                    "replaced by " + replaced.get(i).replacedBy()),
                            new TimeLabel(replaced.get(i).replacedAt(), "caption")),
                    version == number));
        }
        compare(version < 0 ? draft : version - 1, version);
    }

    private void compare(int earlier, int later) {
        List<Integer> others = IntStream.iterate(draft, n -> n >= 0, n -> n - 1)
                .filter(n -> n != later)
                .boxed()
                .toList();
        Select<Integer> other = Components.select("Compared with", others, earlier, chosen -> compare(chosen, later));
        other.setItemLabelGenerator(this::label);
        Div bar = div("bar", new H2(label(later)), caption("compared with"), other, div("grow"));
        if (editor.isEditable() && later != draft)
            bar.add(primary("Restore as the draft", "undo-2", () -> restore(later)));
        main.removeAll();
        main.add(bar, new VersionComparison(services.catalog().snapshot(), side(earlier), side(later)));
    }

    private String label(int version) {
        if (version < 0) return "Earlier draft";
        return version == draft ? "Draft" : version == 0 ? "Nothing" : "Version " + version;
    }

    private VersionComparison.Side side(int version) {
        if (version < 0)
            return new VersionComparison.Side(
                    label(version), replaced.get(-1 - version).flow());
        return new VersionComparison.Side(
                label(version),
                version == draft
                        ? editor.document()
                        : services.versions()
                                .version(services.caller(), editor.stored().name(), version));
    }

    /** An edit like any other, so Undo brings back the draft that it replaces. */
    private void restore(int version) {
        JsonNode restored = side(version).document();
        modal.close();
        editor.rewrite(document -> {
            document.asObject().removeAll().setAll(restored.asObject());
            return editor.actionPlace();
        });
    }

    @SpringComponent
    record Factory(CurrentUser currentUser, FlowVersions versions, Catalog catalog) implements ScreenServices {
        void open(DraftEditor editor) {
            var dialog = new VersionHistory(this, editor);
            boolean differs = editor.stored().hasUnpublishedChanges(catalog.snapshot());
            dialog.choose(differs ? dialog.draft : dialog.draft - 1);
            dialog.modal.open();
        }
    }
}
