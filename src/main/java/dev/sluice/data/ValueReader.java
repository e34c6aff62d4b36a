package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Page;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.memory.Memory;
import java.util.List;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/** Reads one property of any number of objects, under the caller's grants. */
@FunctionalInterface
public interface ValueReader {
    /** Gives the reader the id and that property of each match, without holding them all. */
    void forEachValue(DataClass from, Filter filter, Property property, BiConsumer<String, JsonNode> reader);

    /** By ordinary queries, a page at a time, so that a rehearsal finds what it has staged. */
    static ValueReader of(DataReader reads) {
        return (from, filter, property, reader) -> {
            JsonNode last = null;
            for (int found = Page.MAX_SIZE; found == Page.MAX_SIZE; )
                try (var _ = Memory.scope()) {
                    List<JsonNode> page = reads.find(new Query(from, filter, Sort.NONE, 0, Page.MAX_SIZE, last, true));
                    page.forEach(object -> reader.accept(ObjectClass.idOf(object), object.path(property.name())));
                    found = page.size();
                    if (found > 0) last = page.getLast();
                }
        };
    }
}
