package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import java.util.Collection;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Which objects of a class to read, and in what order.
 *
 * @param sort where it leaves a tie, the best match for a full-text search comes first
 * @param after without a sort, only objects after this one, which needs its {@code id} and any {@code createdAt}
 * @param isLookUp for objects that the caller names. Without a grant to read the class, it finds nothing, while any other query is refused
 */
public record Query(
        DataClass from,
        Filter filter,
        Sort sort,
        long offset,
        int limit,
        @Nullable JsonNode after,
        boolean isLookUp) {
    public Query(DataClass from, Filter filter, Sort sort, long offset, int limit, @Nullable JsonNode after) {
        this(from, filter, sort, offset, limit, after, false);
    }

    public static Query of(DataClass from, Filter filter, int limit) {
        return new Query(from, filter, Sort.NONE, 0, limit, null);
    }

    public static Query byIds(DataClass from, Collection<String> ids) {
        return lookUp(from, Filter.Test.in(ObjectClass.ID, ids), ids.size());
    }

    public static Query lookUp(DataClass from, Filter filter, int limit) {
        return new Query(from, filter, Sort.NONE, 0, limit, null, true);
    }

    Stream<PropertyPath> sortPaths() {
        return sort.keys().stream().map(Sort.By::property);
    }
}
