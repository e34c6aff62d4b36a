package dev.sluice.data.sheet;

import dev.sluice.data.BulkAccess;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds the stored objects that rows update, by a unique property. */
final class Upsert {
    /** What is kept for each row, to tell when its key comes again. */
    static final int BYTES_PER_ROW = 100;

    private final DataClass dataClass;
    private final Property key;
    private final List<Property> columns;
    private final Map<UUID, Long> rowsByKeyHash = new HashMap<>();

    Upsert(DataClass dataClass, String by, List<Property> columns) {
        this.dataClass = dataClass;
        this.columns = columns;
        List<Property> unique = dataClass.definition().properties().stream()
                .filter(Property::unique)
                .toList();
        key = Named.find(unique, by)
                .orElseThrow(() -> Failure.validation(
                        "%s is not a unique property of %s, so it can't tell which object a row updates. %s"
                                .formatted(Json.quoted(by), dataClass.name(), Texts.choices(Named.names(unique)))));
    }

    /** Or two imports could both take a row for new. */
    void lock(BulkAccess data) {
        data.lockValuesOf(dataClass, key);
    }

    /** Of the objects that the caller may read, those that have these rows' keys. */
    Map<JsonNode, JsonNode> findStored(BulkAccess data, List<SheetRows.Row> rows) {
        Set<JsonNode> keys = rows.stream()
                .flatMap(row -> Failure.attempt(() -> keyOf(row.values())).stream())
                .collect(Collectors.toSet());
        return data
                .find(Query.lookUp(dataClass, new Filter.Test(PropertyPath.of(key), Op.IN, keys), keys.size()))
                .stream()
                .collect(Collectors.toMap(object -> Filter.Test.plain(object.path(key.name())), object -> object));
    }

    /** The one among those that the row updates. Throws if the row has no key, or the same as an earlier row. */
    Optional<JsonNode> match(SheetRows.Row row, Map<JsonNode, JsonNode> stored) {
        JsonNode value = keyOf(row.values());
        Long earlier = rowsByKeyHash.putIfAbsent(UUID.nameUUIDFromBytes(Json.bytes(value)), row.number());
        if (earlier != null) throw repeated(key, row.values().get(key.name()), earlier);
        return Optional.ofNullable(stored.get(value));
    }

    /** The values that the row changes. An empty cell means what it does in a new row: the default, or unset. */
    ObjectNode changes(SheetRows.Row row, JsonNode stored, Set<String> leftAlone) {
        ObjectNode given = Json.object();
        columns.forEach(column ->
                given.set(column.name(), row.values().path(column.name()).missingAs(column.initialValue())));
        ObjectNode values = dataClass.accept(given.without(leftAlone), ValueType.Spelling.EXACT);
        values.properties().removeIf(value -> Json.same(value.getValue(), stored.path(value.getKey())));
        return values;
    }

    private JsonNode keyOf(JsonNode values) {
        if (!values.hasNonNull(key.name()))
            throw wrongKey(key, "It is empty, but each row needs a %s to be matched by.".formatted(key.name()));
        return Filter.Test.plain(dataClass
                .accept(Json.copy(values).retain(key.name()), ValueType.Spelling.EXACT)
                .get(key.name()));
    }

    static Failure repeated(Property key, JsonNode value, long earlierRow) {
        return wrongKey(
                key,
                "Row %d has the %s %s too. Keep one of the two.".formatted(earlierRow, key.name(), Json.quoted(value)));
    }

    private static Failure wrongKey(Property key, String message) {
        return Failure.validationAt(Json.pointer("", key.name()), message);
    }
}
