package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Checks ahead that each reference into a sheet's own class names a stored object, or a row that is there by the end of its batch. */
final class BatchReferences {
    private final List<ReferenceColumn> columns;
    private final List<Property> keys;
    private final int size;
    private final ValueReader stored;
    private final RowProblems problems;
    private final Set<UUID> hashesOfKeys = new HashSet<>();
    private final List<SheetRows.Row> batch = new ArrayList<>();

    BatchReferences(
            List<ReferenceColumn> columns, List<Property> keys, int size, ValueReader stored, RowProblems problems) {
        this.columns = columns;
        this.keys = keys;
        this.size = size;
        this.stored = stored;
        this.problems = problems;
    }

    private static UUID hash(String text) {
        return UUID.nameUUIDFromBytes(LooseIndex.formOf(text).getBytes(UTF_8));
    }

    void add(SheetRows.Row row) {
        if (columns.isEmpty()) return;
        Memory.take(Upsert.BYTES_PER_ROW);
        keys.forEach(key -> hashesOfKeys.add(hash(Json.spliced(row.values().path(key.name())))));
        batch.add(row);
        if (batch.size() == size) endBatch();
    }

    void endBatch() {
        for (ReferenceColumn column : columns) {
            Set<String> missing = new HashSet<>(column.textsIn(batch));
            missing.removeIf(text -> hashesOfKeys.contains(hash(text)) || column.isId(text));
            missing.removeAll(column.finder().find(stored, missing).keySet());
            for (SheetRows.Row row : batch)
                column.textsIn(row.values())
                        .filter(missing::contains)
                        .forEach(text ->
                                problems.attempt(row.number(), column.property().name(), () -> {
                                    throw Failure.validation(
                                            "%s is no stored object, and no row of this batch or an earlier one."
                                                    .formatted(Json.quoted(text)));
                                }));
        }
        batch.clear();
    }
}
