package dev.sluice.data.sheet;

import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.ReferenceFinder.Match;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Checks ahead, by the rules for a whole file, that each reference into a sheet's own class names one stored object, or one row that is there by the
 * end of its batch.
 */
final class BatchReferences {
    private static final int BYTES_PER_KEY = 250;

    private record KeyOfRow(long number, String key, JsonNode value) {
        SheetRows.Row row() {
            return new SheetRows.Row(number, Json.object().set(key, value));
        }
    }

    private final List<ReferenceColumn> columns;
    private final List<Property> keys;
    private final int size;
    private final ValueReader stored;
    private final RowProblems problems;
    private final Consumer<Object> reader;
    private final Map<String, List<KeyOfRow>> byForm = new HashMap<>();
    private final List<SheetRows.Row> batch = new ArrayList<>();

    /** @param reader gets each row once it has been checked */
    BatchReferences(
            List<ReferenceColumn> columns,
            List<Property> keys,
            int size,
            ValueReader stored,
            RowProblems problems,
            Consumer<Object> reader) {
        this.columns = columns;
        this.keys = keys;
        this.size = size;
        this.stored = stored;
        this.problems = problems;
        this.reader = reader;
    }

    void add(SheetRows.Row row) {
        if (columns.isEmpty()) {
            reader.accept(row);
            return;
        }
        for (Property key : keys) {
            if (!row.values().hasNonNull(key.name())) continue;
            JsonNode value = key.accept(row.values().get(key.name()), ValueType.Spelling.EXACT);
            String form = LooseIndex.formOf(Json.spliced(Filter.Test.plain(value)));
            Memory.take(BYTES_PER_KEY + 2 * Sizes.characters(form));
            byForm.computeIfAbsent(form, _ -> new ArrayList<>(1)).add(new KeyOfRow(row.number(), key.name(), value));
        }
        batch.add(row);
        if (batch.size() == size) endBatch();
    }

    void endBatch() {
        for (ReferenceColumn column : columns) {
            Set<String> texts = column.textsIn(batch);
            Stream<SheetRows.Row> named = texts.stream()
                    .flatMap(column.finder()::formsOf)
                    .distinct()
                    .flatMap(form -> byForm.getOrDefault(form, List.of()).stream())
                    .map(KeyOfRow::row);
            Map<String, List<Match>> found = column.finder().findAsIfSaved(stored, texts, named, Long::toString);
            column.withReplaced(batch, text -> exactly(text, column, found), problems);
        }
        batch.forEach(reader);
        batch.clear();
    }

    /** The text as its object spells it, so that its batch finds that by an index. */
    private static String exactly(String text, ReferenceColumn column, Map<String, List<Match>> found) {
        List<Match> matches = found.get(text);
        if (matches == null && !column.isId(text) && column.hasKeys())
            throw Failure.validation(
                    "%s is no stored object, and no row of this batch or an earlier one.".formatted(Json.quoted(text)));
        var _ = column.idOf(text, found);
        return matches == null ? text : matches.getFirst().value();
    }
}
