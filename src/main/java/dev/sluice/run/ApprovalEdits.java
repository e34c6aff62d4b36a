package dev.sluice.run;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.Change;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.approval.EditableValue;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What an approver has changed of a question, once it has been checked. */
record ApprovalEdits(List<Edit> edits) {
    static final int MAX_LENGTH = 1_000_000;
    private static final int AUDITED_LENGTH = 10_000;

    /** @param row null unless the question is about changes to data */
    record Edit(@Nullable String row, EditableValue of, JsonNode before, JsonNode after) {}

    /** Throws {@code validation} with a problem for each value that is wrong, missing or not for the approver to change. */
    static ApprovalEdits of(Approvals.Waiting asked, @Nullable JsonNode sent, Schema schema) {
        JsonNode given = sent == null || sent.isNull() ? Json.object() : sent;
        if (Json.length(given) > MAX_LENGTH)
            throw Failure.validationAt("/values", "The values can be at most %s.".formatted(Texts.bytes(MAX_LENGTH)));
        var reader = new Reader(asked.editable(), schema, new ArrayList<>(), new Problems());
        if (asked.changes().isEmpty()) reader.read(null, asked.input(), given);
        else reader.readRows(asked.changes(), given);
        reader.problems().throwAs(Failure.VALIDATION);
        return new ApprovalEdits(reader.edits());
    }

    private record Reader(List<EditableValue> editable, Schema schema, List<Edit> edits, Problems problems) {
        void readRows(List<Change> changes, JsonNode given) {
            Map<String, Change> byId = changes.stream().collect(Collectors.toMap(Change::id, change -> change));
            if (!given.isObject())
                problems.add("/values", "This must be an object with each row's id and its new values.");
            given.forEachEntry((id, cells) -> {
                Change change = byId.get(id);
                if (change != null) read(id, change.after(), cells);
                else
                    problems.add(
                            Json.pointer("/values", id),
                            "This approval is about changes to data, and none of its rows has the id %s."
                                    .formatted(Json.quoted(id)));
            });
        }

        void read(@Nullable String row, JsonNode shown, JsonNode given) {
            String place = row == null ? "/values" : Json.pointer("/values", row);
            if (!given.isObject()) {
                problems.add(place, "This must be an object of names and their new values.");
                return;
            }
            // A row lacks the properties that its grants don't list.
            List<EditableValue> offered = editable.stream()
                    .filter(one -> row == null || shown.has(one.name()))
                    .toList();
            given.forEachEntry((name, value) -> {
                if (Named.find(offered, name).isEmpty() && !Json.same(value, shown.path(name)))
                    problems.add(
                            Json.pointer(place, name),
                            offered.isEmpty()
                                    ? "Nothing can be changed here. Approve it as it is, or deny it."
                                    : "%s can't be changed here. %s"
                                            .formatted(Json.quoted(name), Texts.choices(Named.names(offered))));
            });
            for (EditableValue one : offered)
                problems.catching(Json.pointer(place, one.name()), () -> {
                    JsonNode before = shown.path(one.name()).missingAs(Json.NULL);
                    JsonNode after = given.has(one.name()) && !Json.same(given.get(one.name()), before)
                            ? schema.accept(one, given.get(one.name()), ValueType.Spelling.TEXT_TOO)
                            : before;
                    boolean isChanged = !Json.same(before, after);
                    if (one.required() && after.isNull() && (isChanged || row == null))
                        throw Failure.validation(one.name() + " is required.");
                    if (isChanged) edits.add(new Edit(row, one, before, after));
                });
        }
    }

    /** As {@link dev.sluice.flow.approval.ApprovalDecision} has them. */
    JsonNode values() {
        ObjectNode values = Json.object();
        for (Edit edit : edits)
            (edit.row() == null ? values : values.withObjectProperty(edit.row()))
                    .set(edit.of().name(), edit.after());
        return values;
    }

    /** For the audit log, like the next. Both are empty without edits. */
    String names() {
        return edits.isEmpty()
                ? ""
                : edits.stream().map(edit -> edit.of().name()).distinct().collect(joining(", ", "; changed ", ""));
    }

    String beforeAndAfter() {
        int room = Math.max(20, AUDITED_LENGTH / 2 / Math.max(1, edits.size()));
        return Texts.shorten(
                edits.stream()
                        .map(edit -> "; %s%s from %s to %s"
                                .formatted(
                                        edit.of().name(),
                                        edit.row() == null ? "" : " of " + edit.row(),
                                        Texts.shorten(Json.text(edit.before()), room),
                                        Texts.shorten(Json.text(edit.after()), room)))
                        .collect(joining()),
                2 * AUDITED_LENGTH);
    }
}
