package dev.sluice.data.sheet;

import dev.sluice.data.DirectObjects;
import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Gatherers;
import tools.jackson.databind.JsonNode;

/** A CSV or xlsx file's rows as the values of new objects, for a flow that saves them later. They are read as an import reads them. */
public final class SheetObjects {
    private static final int LOOKED_UP_AT_A_TIME = 5_000;

    /** @param id the one that other rows refer to it by */
    public record NewObject(UUID id, JsonNode values) {}

    private final DirectObjects objects;
    private final ValueReader stored;
    private final UUID firstId;
    private final RowProblems problems = new RowProblems();

    /** @param firstId a new one, which the objects' ids are made from */
    public SheetObjects(DirectObjects objects, ValueReader stored, UUID firstId) {
        this.objects = objects;
        this.stored = stored;
        this.firstId = firstId;
    }

    /** @param most how many objects there is room for */
    public List<NewObject> read(Upload file, ImportHints hints, RowRange range, int most) throws IOException {
        List<ReferenceColumn> references = ReferenceColumn.allOf(objects, hints.matchBy());
        return file.read(hints, sheets -> {
            SheetRows sheet = SheetRows.of(sheets, objects, hints);
            sheet.scan(objects.dataClass());
            if (Math.min(sheet.count() - range.offset(), range.limit()) > most)
                throw Failure.limit(
                        "It has %s, and a data source holds at most %,d objects. Take them in parts, with offset and limit."
                                .formatted(Texts.count(sheet.count(), "row"), most));
            List<SheetRows.Row> rows = new ArrayList<>();
            sheet.forEach(range, row -> rows.add(new SheetRows.Row(row.number(), Memory.kept(row.values()))));
            references.forEach(column -> resolve(column, rows));
            problems.throwIfAny();
            return accepted(rows, sheet.properties());
        });
    }

    private UUID idOf(long row) {
        return new UUID(firstId.getMostSignificantBits(), firstId.getLeastSignificantBits() ^ row);
    }

    private void resolve(ReferenceColumn column, List<SheetRows.Row> rows) {
        ReferenceFinder finder = column.finder();
        if (column.canWait())
            column.withIds(
                    rows,
                    finder.findAsIfSaved(
                            stored,
                            column.textsIn(rows),
                            rows.stream(),
                            row -> idOf(row).toString()),
                    problems);
        else
            rows.stream()
                    .gather(Gatherers.windowFixed(LOOKED_UP_AT_A_TIME))
                    .takeWhile(_ -> !problems.isFull())
                    .forEach(some -> column.withIds(some, finder.find(stored, column.textsIn(some)), problems));
    }

    private List<NewObject> accepted(List<SheetRows.Row> rows, List<Property> columns) {
        Map<List<Object>, Long> rowsByKey = new HashMap<>();
        List<NewObject> all = new ArrayList<>();
        for (SheetRows.Row row : rows) {
            if (problems.isFull()) break;
            problems.attempt(row.number(), "", () -> {
                // So that an empty cell means the same where the object goes on to update another.
                columns.forEach(column -> row.values().putIfAbsent(column.name(), column.initialValue()));
                JsonNode object = Memory.scoped(() ->
                        objects.creation(row.values(), ValueType.Spelling.EXACT).object());
                for (Property column : columns)
                    if (column.unique()) requireFirst(column, object.path(column.name()), row.number(), rowsByKey);
                all.add(new NewObject(idOf(row.number()), row.values()));
            });
        }
        problems.throwIfAny();
        return all;
    }

    /** Saved by that key, the later row would silently take the earlier one's place. */
    private static void requireFirst(Property key, JsonNode value, long row, Map<List<Object>, Long> rowsByKey) {
        if (value.isNull()) return;
        Memory.take(Upsert.BYTES_PER_ROW);
        Long earlier = rowsByKey.putIfAbsent(List.of(key.name(), Filter.Test.plain(value)), row);
        if (earlier != null) throw Upsert.repeated(key, value, earlier);
    }
}
