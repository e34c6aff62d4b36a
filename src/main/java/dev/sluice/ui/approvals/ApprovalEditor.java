package dev.sluice.ui.approvals;

import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.HasValidation;
import com.vaadin.flow.component.HasValue;
import com.vaadin.flow.component.html.Div;
import dev.sluice.data.Change;
import dev.sluice.flow.approval.EditableValue;
import dev.sluice.run.Approvals;
import dev.sluice.trigger.form.Pickers;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.form.ValueField;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.FoldedPart;
import dev.sluice.ui.runs.ChangeTable;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Typed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Fields for what an approver may change: the question's values, or the cells of each of its rows. */
final class ApprovalEditor extends Div {
    /** @param row null unless the question is about changes to data */
    private record Cell(@Nullable String row, EditableValue of, JsonNode shown, ValueField field) {
        String place() {
            return Json.pointer(row == null ? "/values" : Json.pointer("/values", row), of.name());
        }
    }

    private final List<Cell> cells = new ArrayList<>();
    private final List<EditableValue> editable;
    private final ValueField.References references;

    ApprovalEditor(Approvals.Waiting asked, ReferenceLabels labels, Supplier<Pickers> pickers) {
        references = references(pickers);
        editable = asked.editable();
        setClassName("stack editor");
        List<Change> changes = asked.changes();
        if (changes.isEmpty()) add(fields(null, asked.input()));
        else if (changes.size() == 1)
            add(fields(changes.getFirst().id(), changes.getFirst().after()));
        else {
            Div rows = div("list");
            Components.addInParts(rows, changes, change -> {
                String name = ChangeTable.titleOf(change, labels);
                return FoldedPart.entry(
                        "Edit: " + name,
                        div("entry", span("grow clip", name)),
                        () -> fields(change.id(), change.after()));
            });
            add(rows);
        }
    }

    /** As a form offers them, since an approver may have no grant for the Data screen. */
    private static ValueField.References references(Supplier<Pickers> pickers) {
        Map<List<String>, String> known = new HashMap<>();
        BiFunction<Typed, String, List<String>> key =
                (reference, id) -> List.of(requireNonNull(reference.objectClass()), id);
        return new ValueField.References(
                (reference, text) -> {
                    List<Pickers.Choice> found = pickers.get().search(reference, text);
                    found.forEach(one -> known.put(key.apply(reference, one.id()), one.label()));
                    return found.stream().map(Pickers.Choice::id).toList();
                },
                (reference, id) -> known.computeIfAbsent(
                        key.apply(reference, id),
                        _ -> Failure.attempt(() -> pickers.get().among(reference, List.of(id))).stream()
                                .flatMap(List::stream)
                                .map(Pickers.Choice::label)
                                .findFirst()
                                .orElse(id)));
    }

    private Div fields(@Nullable String row, JsonNode values) {
        Div fields = div("stack");
        for (EditableValue one : editable) {
            if (row != null && !values.has(one.name())) continue;
            JsonNode shown = values.path(one.name()).missingAs(Json.NULL);

            ValueField field = ValueField.of(
                    one, one.label() + (one.required() && shown.isNull() ? " (required)" : ""), shown, references);
            cells.add(new Cell(row, one, shown, field));
            fields.add(field.control());
        }
        return fields;
    }

    /** Only those that differ. */
    JsonNode values() {
        ObjectNode values = Json.object();
        for (Cell cell : cells) {
            JsonNode value = cell.field().value().get();
            if (!Json.same(value, cell.shown()))
                (cell.row() == null ? values : values.withObjectProperty(cell.row()))
                        .set(cell.of().name(), value);
        }
        return values;
    }

    /** Shows each problem at its field, and clears the others. */
    void show(List<Problem> problems) {
        for (Cell cell : cells) {
            Optional<Problem> problem = problems.stream()
                    .filter(one -> one.isAtOrUnder(cell.place()))
                    .findFirst();
            var control = (HasValidation) cell.field().control();
            control.setManualValidation(true);
            control.setErrorMessage(problem.map(this::inWords).orElse(""));
            control.setInvalid(problem.isPresent());
        }
    }

    /** With its field's label in place of the name that programs use. */
    String inWords(Problem problem) {
        return cells.stream()
                .filter(cell -> problem.isAtOrUnder(cell.place())
                        && problem.message().startsWith(cell.of().name()))
                .findFirst()
                .map(cell -> cell.of().label()
                        + problem.message().substring(cell.of().name().length()))
                .orElse(problem.message());
    }

    void setReadOnly() {
        cells.forEach(cell -> ((HasValue<?, ?>) cell.field().control()).setReadOnly(true));
    }
}
