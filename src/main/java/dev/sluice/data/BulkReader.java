package dev.sluice.data;

import java.util.List;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/** Reads any number of objects under the caller's grants, without holding them all. */
@FunctionalInterface
public interface BulkReader {
    /**
     * The matches as they were at one moment, a page at a time, whatever the query's offset and limit. The reader can look up what they refer to as it was then.
     * No class that this reads can be changed meanwhile, so the reader must not wait for anyone.
     */
    void forEachPage(Query query, BiConsumer<List<JsonNode>, ValueReader> reader);
}
