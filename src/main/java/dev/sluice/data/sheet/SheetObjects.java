package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.DirectObjects;
import dev.sluice.data.FileContent;
import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A CSV or xlsx file's rows as the values of new objects, for a flow that saves them later. They are read as an import reads them. */
public final class SheetObjects {
    private static final int LOOKED_UP_AT_A_TIME = 2_000;

    /** @param id the one that other rows refer to it by */
    public record NewObject(UUID id, JsonNode values) {}

    private final DirectObjects objects;
    private final ImportHints hints;
    private final ValueReader stored;
    private final UUID firstId;

    /** By whether they may name rows of the file. */
    private final Map<Boolean, List<ReferenceColumn>> references;

    private final Map<UUID, Long> rowsByKeyHash = new HashMap<>();
    private final RowProblems problems = new RowProblems();

    /** @param firstId a new one, which the objects' ids are made from */
    public SheetObjects(DirectObjects objects, ImportHints hints, ValueReader stored, UUID firstId) {
        this.objects = objects;
        this.hints = hints;
        this.stored = stored;
        this.firstId = firstId;
        references = ReferenceColumn.allOf(objects, hints.matchBy()).stream()
                .collect(Collectors.partitioningBy(ReferenceColumn::canWait));
    }

    /** @param most how many objects there is room for */
    public List<NewObject> all(FileContent file, int most) throws IOException {
        List<SheetRows.Row> rows = new ArrayList<>();
        read(file, most, row -> rows.add(Memory.kept(row)));
        return objectsOf(rows);
    }

    /** Checks the whole file, so that no batch fails after an earlier one has been saved. */
    public List<Bytes> batches(FileContent file, int size) throws IOException {
        return RowBatches.of(size, batches -> {
            var own = new BatchReferences(
                    requireNonNull(references.get(true)),
                    objects.dataClass().definition().keys(),
                    size,
                    stored,
                    problems,
                    batches);
            read(file, Long.MAX_VALUE, own::add);
            own.endBatch();
            problems.throwIfAny();
        });
    }

    /** @param batch one of the {@link #batches} */
    public List<NewObject> ofBatch(Bytes batch) {
        return objectsOf(Json.parse(batch)
                .valueStream()
                .map(row -> new SheetRows.Row(
                        row.path("number").longValue(), row.path("values").asObject()))
                .toList());
    }

    private void read(FileContent file, long most, Consumer<? super SheetRows.Row> reader) throws IOException {
        try (InputStream content = file.content().open();
                var upload = new Upload(content)) {
            upload.read(hints.forFile(file), sheets -> {
                SheetRows sheet = SheetRows.of(sheets, objects, hints);
                sheet.scan(objects.dataClass());
                if (sheet.count() > most)
                    throw Failure.limit(
                            "It has %s, and a data source holds at most %,d objects. Set batch, and persist each."
                                    .formatted(Texts.count(sheet.count(), "row"), most));
                List<Property> columns = sheet.properties();
                try (Stream<SheetRows.Row> rows = sheet.rows(problems)) {
                    rows.gather(Gatherers.windowFixed(LOOKED_UP_AT_A_TIME)).forEach(some -> {
                        for (SheetRows.Row row : withIds(some))
                            if (problems.attempt(row.number(), "", () -> check(row, columns)) && problems.isEmpty())
                                reader.accept(row);
                    });
                }
                return true;
            });
        }
        problems.throwIfAny();
    }

    /** Those whose references to stored objects have all been found. */
    private List<SheetRows.Row> withIds(List<SheetRows.Row> rows) {
        List<SheetRows.Row> left = rows;
        for (ReferenceColumn column : requireNonNull(references.get(false)))
            left = column.withIds(left, column.finder().find(stored, column.textsIn(left)), problems);
        return left;
    }

    private void check(SheetRows.Row row, List<Property> columns) {
        // So that an empty cell means the same where the object goes on to update another.
        columns.forEach(column -> row.values().putIfAbsent(column.name(), column.initialValue()));
        ObjectNode values = Json.copy(row.values());
        requireNonNull(references.get(true))
                .forEach(column -> values.remove(column.property().name()));
        JsonNode object = Memory.scoped(
                () -> objects.creation(values, ValueType.Spelling.EXACT).object());
        for (Property column : columns)
            if (column.unique()) requireFirst(column, object.path(column.name()), row.number());
    }

    /** Saved by that key, the later row would silently take the earlier one's place. */
    private void requireFirst(Property key, JsonNode value, long row) {
        if (Json.isAbsent(value)) return;
        Memory.take(Upsert.BYTES_PER_ROW);
        Long earlier = rowsByKeyHash.putIfAbsent(
                UUID.nameUUIDFromBytes(Json.bytes(List.of(key.name(), Filter.Test.plain(value)))), row);
        if (earlier != null) throw Upsert.repeated(key, value, earlier);
    }

    private List<NewObject> objectsOf(List<SheetRows.Row> rows) {
        for (ReferenceColumn column : requireNonNull(references.get(true)))
            column.withIds(
                    rows,
                    column.finder()
                            .findAsIfSaved(
                                    stored,
                                    column.textsIn(rows),
                                    rows.stream(),
                                    row -> idOf(row).toString()),
                    problems);
        problems.throwIfAny();
        return rows.stream()
                .map(row -> new NewObject(idOf(row.number()), row.values()))
                .toList();
    }

    private UUID idOf(long row) {
        return new UUID(firstId.getMostSignificantBits(), firstId.getLeastSignificantBits() ^ row);
    }
}
