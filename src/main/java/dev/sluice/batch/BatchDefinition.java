package dev.sluice.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import java.util.List;
import org.jooq.JSON;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a batch runs. This is a stored format: add to it, and change nothing.
 *
 * @param flow its name at the start, for when it has been deleted
 * @param version null for the draft
 * @param catalogRevision what the flow was checked against
 * @param objects set if the rows are a class's objects
 * @param results the names that the action returns
 * @param params those that are the same for every row
 */
record BatchDefinition(
        String flow,
        String action,
        @Nullable Integer version,
        long catalogRevision,
        String source,
        @Nullable ObjectSource objects,
        List<Column> columns,
        List<Column> results,
        JsonNode params,
        int atOnce) {
    /** @param param the param or input data source that gets each object */
    record ObjectSource(String classId, String param) {}

    record Column(String name, boolean isDate) {
        static Column of(Typed declared) {
            return new Column(declared.name(), declared.type() == Type.DATE);
        }
    }

    /**
     * What is stored of a row before it runs.
     *
     * @param params for an object, only its id, as it is read when its turn comes
     */
    record Input(int number, List<JsonNode> cells, JsonNode params) {
        static Input of(JSON stored) {
            return Json.read(stored.data().getBytes(UTF_8), Input.class);
        }
    }

    static BatchDefinition of(BatchesRecord batch) {
        return Json.read(batch.getDefinition().data().getBytes(UTF_8), BatchDefinition.class);
    }
}
