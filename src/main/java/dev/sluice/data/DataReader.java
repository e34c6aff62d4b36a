package dev.sluice.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlResult;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * The data as one caller sees it. An object outside their grants is exactly like one that doesn't exist. With no grant to read a
 * class at all, a query throws {@code permission}, as an empty answer would be misleading.
 */
public interface DataReader {
    List<JsonNode> find(Query query);

    /** Ignores the query's sort, offset and limit. */
    long count(Query query);

    List<Aggregate.Group> aggregate(Query query, Aggregate aggregate);

    SqlResult query(SqlQuery query);

    /** The SQL of the database that has this class. */
    Dialect dialect(DataClass dataClass);

    /**
     * A copy that lasts until the present memory scope ends, and that is on disk if it is large.
     *
     * @param staged the file's unsaved bytes, if it has any; otherwise the caller must be able to read the object
     */
    FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged);

    /** Those that the caller may read, by id. */
    default Map<String, JsonNode> findByIds(DataClass dataClass, Collection<String> ids) {
        Map<String, JsonNode> found = new HashMap<>();
        if (!ids.isEmpty())
            find(Query.byIds(dataClass, ids)).forEach(object -> found.put(ObjectClass.idOf(object), object));
        return found;
    }

    /**
     * Loads what a filter or a sort needs in order to follow these paths in memory, with one query for each reference.
     *
     * @param unsaved finds a referenced object that the database doesn't have yet
     */
    default PropertyPath.Referenced referenced(
            Schema schema,
            List<PropertyPath> paths,
            Collection<JsonNode> objects,
            Function<String, Optional<JsonNode>> unsaved) {
        Map<ObjectKey, JsonNode> loaded = new HashMap<>();
        for (List<Typed> references : PropertyPath.referencesRead(paths.stream())) {
            Collection<JsonNode> level = objects;
            for (Typed reference : references) {
                String target = requireNonNull(reference.objectClass());
                Set<String> ids = level.stream()
                        .flatMap(object -> object.path(reference.name()).stringValueOpt().stream())
                        .collect(Collectors.toSet());
                if (!ids.isEmpty())
                    find(Query.of(schema.target(reference), Filter.Test.in(ObjectClass.ID, ids), ids.size()))
                            .forEach(object -> loaded.put(new ObjectKey(target, ObjectClass.idOf(object)), object));
                ids.forEach(id -> loaded.computeIfAbsent(
                        new ObjectKey(target, id), _ -> unsaved.apply(id).orElse(null)));
                level = ids.stream()
                        .flatMap(id -> Stream.ofNullable(loaded.get(new ObjectKey(target, id))))
                        .toList();
            }
        }
        return (reference, id) -> loaded.getOrDefault(
                new ObjectKey(requireNonNull(reference.objectClass()), id), MissingNode.getInstance());
    }
}
