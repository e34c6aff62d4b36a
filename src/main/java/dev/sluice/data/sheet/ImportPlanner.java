package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.BulkAccess;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.NewIds;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.memory.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns a sheet's rows into writes, a batch at a time: it finds what their references name, and the objects that they update. */
final class ImportPlanner {
    /**
     * @param write null if the stored object already has these values
     * @param object as it will be
     */
    record Planned(long row, @Nullable Write write, boolean isNew, JsonNode object) {}

    /** A row's references into its own class, which may name rows that are not saved yet. */
    private record Postponed(String id, SheetRows.Row row) {}

    private final DirectObjects objects;
    private final DataClass dataClass;
    private final BulkAccess data;
    private final RowProblems problems;
    private final List<ReferenceColumn> references;
    private final @Nullable Upsert upsert;
    private final Deque<Postponed> postponed = new ArrayDeque<>();
    /** For each of those rows, the id that its object has now. */
    private final Map<String, String> savedIds = new HashMap<>();

    /** Outlasts the scopes of the batches. */
    private final MemoryScope memory = Memory.current();

    ImportPlanner(
            DirectObjects objects,
            BulkAccess data,
            List<ReferenceColumn> references,
            @Nullable Upsert upsert,
            RowProblems problems) {
        this.objects = objects;
        this.data = data;
        this.references = references;
        this.upsert = upsert;
        this.problems = problems;
        dataClass = objects.dataClass();
    }

    /** Leaves out the rows that have a problem. */
    List<Planned> plan(List<SheetRows.Row> rows) {
        Map<Long, ObjectNode> later = new HashMap<>();
        List<SheetRows.Row> resolved = rows;
        for (ReferenceColumn column : references)
            resolved = column.canWait() ? resolveOrPostpone(column, resolved, later) : resolve(column, resolved);
        Map<JsonNode, JsonNode> stored = upsert == null ? Map.of() : upsert.findStored(data, resolved);
        List<Planned> planned = new ArrayList<>();
        for (SheetRows.Row row : resolved)
            problems.attempt(
                    row.number(),
                    "",
                    () -> planned.add(plan(row, stored, later.getOrDefault(row.number(), Json.object()))));
        return planned;
    }

    private Planned plan(SheetRows.Row row, Map<JsonNode, JsonNode> stored, ObjectNode later) {
        JsonNode object = upsert == null ? null : upsert.match(row, stored).orElse(null);
        Planned planned;
        if (upsert == null || object == null) {
            Write.Create create = objects.creation(row.values(), ValueType.Spelling.EXACT);
            planned = new Planned(row.number(), create, true, create.object());
        } else {
            ObjectNode changes = upsert.changes(row, object, Set.copyOf(later.propertyNames()));
            Write write =
                    changes.isEmpty() ? null : new Write.Update(dataClass, ObjectClass.idOf(object), changes, null);
            planned = new Planned(row.number(), write, false, Json.copy(object).setAll(changes));
        }
        if (later.isEmpty()) return planned;
        postponed.add(new Postponed(ObjectClass.idOf(planned.object()), new SheetRows.Row(row.number(), later)));
        savedIds.put(postponed.getLast().id(), postponed.getLast().id());
        memory.take(2 * Sizes.OBJECT + Sizes.of(later));
        return new Planned(
                row.number(),
                planned.write(),
                planned.isNew(),
                Json.copy(planned.object()).setAll(later));
    }

    /** Takes note of the ids that a connected database has given to a batch's new objects. */
    void saved(NewIds ids) {
        ids.byId().forEach((before, id) -> savedIds.replace(before, id));
    }

    boolean hasPostponed() {
        return !postponed.isEmpty();
    }

    /** Once every row is saved: the updates that set the references of the next few rows that had to wait. */
    List<Planned> planPostponed(int most) {
        List<Postponed> some = Stream.generate(postponed::remove)
                .limit(Math.min(most, postponed.size()))
                .toList();
        List<SheetRows.Row> rows = some.stream().map(Postponed::row).toList();
        references.forEach(column -> resolve(column, rows));
        List<Planned> planned = new ArrayList<>();
        if (!problems.isEmpty()) return planned;
        for (Postponed one : some)
            problems.attempt(one.row().number(), "", () -> {
                JsonNode values = dataClass.accept(one.row().values(), ValueType.Spelling.EXACT);
                planned.add(new Planned(
                        one.row().number(),
                        new Write.Update(dataClass, requireNonNull(savedIds.remove(one.id())), values, null),
                        false,
                        values));
            });
        return planned;
    }

    /**
     * For a preview, which saves no row: notes the problems that {@link #planPostponed} would.
     *
     * @param file opens every row of the file, with at least its unique values
     */
    void checkPostponed(Supplier<Stream<SheetRows.Row>> file) {
        List<SheetRows.Row> rows = postponed.stream().map(Postponed::row).toList();
        for (ReferenceColumn column : references) {
            Set<String> texts = column.textsIn(rows);
            if (texts.isEmpty()) continue;
            try (Stream<SheetRows.Row> all = file.get()) {
                column.withIds(rows, column.finder().findAsIfSaved(data, texts, all, String::valueOf), problems);
            }
        }
        if (!rows.isEmpty() && problems.isEmpty() && !objects.may(Grant.Operation.UPDATE))
            throw new Failure(
                    Failure.PERMISSION,
                    RowProblems.in(
                            rows.getFirst().number(),
                            "",
                            Failure.permission(
                                    "Its reference is set after all rows are saved, and you may not update objects of %s."
                                            .formatted(dataClass.name()))));
    }

    private List<SheetRows.Row> resolve(ReferenceColumn column, List<SheetRows.Row> rows) {
        return column.withIds(rows, column.finder().find(data, column.textsIn(rows)), problems);
    }

    private List<SheetRows.Row> resolveOrPostpone(
            ReferenceColumn column, List<SheetRows.Row> rows, Map<Long, ObjectNode> later) {
        String name = column.property().name();
        Map<String, List<ReferenceFinder.Match>> found = column.finder().findExactly(data, column.textsIn(rows));
        for (SheetRows.Row row : rows)
            if (column.textsIn(row.values()).anyMatch(text -> !found.containsKey(text) && !column.isId(text)))
                later.computeIfAbsent(row.number(), _ -> Json.object())
                        .set(name, row.values().remove(name));
        return column.withIds(rows, found, problems);
    }
}
