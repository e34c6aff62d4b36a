package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.DataReader;
import dev.sluice.data.NewValues;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** The new objects of one save whose keys are taken, and which update the objects that have them. */
final class Upserts {
    /** For each such object, the id of the existing one. */
    private final Map<String, String> mergedInto = new HashMap<>();

    /** For each such object, the existing one if the run has read it. */
    private final Map<String, TrackedObject> existingRead = new HashMap<>();

    private final Map<DataSourceAccess, List<TrackedObject>> upserted = new LinkedHashMap<>();

    /** @param inScope the data sources where the run may have read an existing object */
    void find(
            DataSourceAccess source,
            List<TrackedObject> objects,
            Property key,
            List<DataSourceAccess> inScope,
            DataReader database) {
        Function<JsonNode, JsonNode> keyOf = object -> Filter.Test.plain(object.path(key.name()));
        Map<Boolean, List<TrackedObject>> byStored =
                objects.stream().collect(Collectors.partitioningBy(source::isStored));
        List<TrackedObject> unstored = requireNonNull(byStored.get(false)).stream()
                .filter(tracked -> !keyOf.apply(tracked.object()).isNull())
                .toList();
        Set<JsonNode> keys =
                unstored.stream().map(TrackedObject::object).map(keyOf).collect(Collectors.toSet());

        Map<String, JsonNode> keyById = new HashMap<>();
        database.find(Query.lookUp(source.dataClass(), new Filter.Test(PropertyPath.of(key), Op.IN, keys), keys.size()))
                .forEach(object -> keyById.put(ObjectClass.idOf(object), keyOf.apply(object)));
        requireNonNull(byStored.get(true)).stream()
                .filter(tracked -> tracked.changed().contains(key.name()))
                .forEach(tracked -> keyById.put(tracked.id(), keyOf.apply(tracked.object())));
        Map<JsonNode, String> idByKey = new HashMap<>();
        keyById.forEach((id, value) -> idByKey.put(value, id));
        for (TrackedObject tracked : unstored) {
            String existing = idByKey.putIfAbsent(keyOf.apply(tracked.object()), tracked.id());
            if (existing == null) continue;
            mergedInto.put(tracked.id(), existing);
            lastRead(
                            existing,
                            inScope.stream()
                                    .filter(other -> other.dataClass().equals(source.dataClass()))
                                    .toList())
                    .ifPresent(read -> existingRead.put(tracked.id(), read));
        }
        upserted.put(source, unstored);
    }

    /** The newest state that the run has of a stored object, unless it has that only from its own upsert. */
    private static Optional<TrackedObject> lastRead(String id, List<DataSourceAccess> sources) {
        record Seen(TrackedObject tracked, boolean isRead) {
            Instant updatedAt() {
                return tracked.object()
                        .path("updatedAt")
                        .stringValueOpt()
                        .map(Instant::parse)
                        .orElse(Instant.EPOCH);
            }
        }
        return sources.stream()
                .flatMap(source -> source.find(id).filter(source::isStored).stream()
                        .map(tracked -> new Seen(tracked, !source.isUpserted(id))))
                .max(Comparator.comparing(Seen::updatedAt).thenComparing(Seen::isRead))
                .filter(Seen::isRead)
                .map(Seen::tracked);
    }

    boolean isEmpty() {
        return mergedInto.isEmpty();
    }

    boolean isMerged(TrackedObject tracked) {
        return mergedInto.containsKey(tracked.id());
    }

    /** That of the existing object, for one that is merged into it. */
    String idOf(String id) {
        return mergedInto.getOrDefault(id, id);
    }

    /** For one that is merged. */
    Write update(DataClass dataClass, TrackedObject tracked, OnConflict onConflict) {
        JsonNode given = tracked.values(requireNonNull(tracked.given())).without(tracked.changed());
        NewValues values = NewValues.setting(given).then(tracked.newValues());
        TrackedObject read = existingRead.get(tracked.id());
        JsonNode expected = read == null
                ? Json.object()
                : onConflict.expected(read, values.set().propertyNames());
        return new Write.Update(dataClass, idOf(tracked.id()), values, expected, tracked.content());
    }

    /** @param savedId gives the id that an object has after the save */
    void mark(BiFunction<DataSourceAccess, TrackedObject, String> savedId) {
        upserted.forEach((source, objects) -> source.markUpserted(
                objects.stream().map(tracked -> savedId.apply(source, tracked)).toList()));
    }
}
