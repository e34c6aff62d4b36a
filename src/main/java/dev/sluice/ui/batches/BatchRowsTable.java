package dev.sluice.ui.batches;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.batch.BatchRow;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.ComponentTable;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.runs.ChangeLines;
import dev.sluice.ui.runs.RehearsalView;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A page of a batch's rows, each with what it was given, how it went, its result and its changes. */
final class BatchRowsTable extends Div {
    private static final int CELLS_SHOWN = 3;
    private static final int RESULTS_SHOWN = 5;
    private static final int MAX_CELL = 120;
    private static final int MAX_RESULT = 300;

    private final List<String> columns;
    private final ReferenceLabels references;
    private final BiConsumer<Integer, Boolean> tick;
    private final RedrawOnChange content = new RedrawOnChange("");
    private final Map<Integer, Checkbox> boxes = new HashMap<>();

    BatchRowsTable(List<String> columns, ReferenceLabels references, BiConsumer<Integer, Boolean> tick) {
        this.columns = columns;
        this.references = references;
        this.tick = tick;
        setClassName("boxed batch-rows");
        content.add(Components.notice("progress", "loader-circle", "Loading the rows…"));
        add(content);
    }

    /** A tick alone draws nothing again, so its box keeps the focus. */
    void show(List<BatchRow> rows, boolean mayTick) {
        content.show(
                rows.stream()
                        .map(row -> Json.of(row).asObject().without(List.of("ticked", "usage")))
                        .toList(),
                () -> draw(rows));
        for (BatchRow row : rows) {
            Checkbox box = requireNonNull(boxes.get(row.number()));
            box.setValue(row.ticked());
            box.setEnabled(mayTick && row.canBeTicked());
        }
    }

    private void draw(List<BatchRow> rows) {
        boxes.clear();
        if (rows.isEmpty()) {
            content.add(span("entry caption", "No row matches."));
            return;
        }
        references.markNew(
                references.schema(),
                rows.stream()
                        .filter(row -> row.status().isOpen())
                        .flatMap(row -> row.changes().stream())
                        .toList());
        ChangeLines.load(rows.stream().flatMap(row -> row.changes().stream()).toList(), references);
        var table = new ComponentTable("Rows", List.of("Row", "Input", "Status", "Result", "Changes"));
        rows.forEach(row -> table.add("", Stream.of(box(row), input(row), status(row), result(row), changes(row))));
        content.add(table);
    }

    private Div box(BatchRow row) {
        var box = new Checkbox();
        box.setAriaLabel("Row " + row.number());
        box.addValueChangeListener(change -> {
            if (change.isFromClient()) tick.accept(row.number(), change.getValue());
        });
        boxes.put(row.number(), box);
        return div("row", box, span("strong", Formats.number(row.number())));
    }

    /** Ids tell people least, so they are shown only where there is nothing else. */
    private Div input(BatchRow row) {
        if (row.cells().isEmpty()) return div("", span("unset quiet", "erased"));
        List<Integer> set = IntStream.range(0, columns.size())
                .filter(i -> !Json.isAbsent(row.cells().get(i)))
                .boxed()
                .toList();
        List<Integer> telling = set.stream()
                .filter(i -> ValueType.id(row.cells().get(i).stringValue("")).isEmpty())
                .toList();
        Div cell = div("");
        List<Integer> shown = telling.isEmpty() ? set : telling;
        shown.stream()
                .limit(CELLS_SHOWN)
                .forEach(i -> cell.add(named(columns.get(i), row.cells().get(i), MAX_CELL)));
        if (shown.size() > CELLS_SHOWN) cell.add(div("", caption("And %d more".formatted(shown.size() - CELLS_SHOWN))));
        return cell;
    }

    private static Div named(String name, JsonNode value, int most) {
        // What objects hold is under Changes, and as JSON it would fill the row.
        boolean isObjects = value.isArray() && value.path(0).has("id");
        return div(
                "",
                span("quiet", name + ": "),
                new Span(isObjects ? Texts.count(value.size(), "object") : Texts.shorten(Json.spliced(value), most)));
    }

    private static Div status(BatchRow row) {
        Div cell = div("row-status", BatchWords.chip(row.status()));
        String conflict = row.conflict();
        // Only what a commit or an undo has met is filtered and counted. The rest is known just for the rows on this
        // page.
        if (conflict != null) cell.add(chip("warning", "triangle-exclamation-point", "Conflict"), caption(conflict));
        else if (!row.conflicts().isEmpty())
            cell.add(caption("The data has changed since. A commit would leave this row out."));
        UUID run = row.run();
        if (run != null) cell.add(RunsView.link("Run log", run));
        return cell;
    }

    private static Div result(BatchRow row) {
        Div cell = div("");
        String error = row.error();
        if (error != null) cell.add(div("danger", new Span(Texts.shorten(error, MAX_RESULT))));
        JsonNode result = row.result();
        if (result != null)
            result.properties().stream()
                    .filter(one -> !Json.isAbsent(one.getValue()))
                    .limit(RESULTS_SHOWN)
                    .forEach(one -> cell.add(named(one.getKey(), one.getValue(), MAX_RESULT)));
        return cell;
    }

    private Div changes(BatchRow row) {
        Div cell = div("", new ChangeLines(row.changes(), row.conflicts(), references));
        UUID run = row.run();
        if (run == null || !row.status().hasEnded()) return cell;
        if (row.changed() == 0) cell.add(div("", caption("No changes")));
        if (row.changed() > row.changes().size())
            cell.add(
                    rehearsal("And " + Texts.count(row.changed() - row.changes().size(), "more change"), run));
        if (row.heldBack() > 0) cell.add(rehearsal(Texts.count(row.heldBack(), "call") + " not sent", run));
        if (row.startedRuns() > 0)
            cell.add(div("", RunsView.link("Started " + Texts.count(row.startedRuns(), "other run"), "parent", run)));
        return cell;
    }

    private static Div rehearsal(String label, UUID run) {
        RouterLink link = RehearsalView.link(label, run);
        link.setClassName(null);
        return div("", link);
    }
}
