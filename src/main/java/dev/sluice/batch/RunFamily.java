package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.model.Usage;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;

/**
 * A rehearsal together with all that it has started, at any depth.
 *
 * @param underWay those that have not ended
 */
record RunFamily(Usage usage, List<UUID> underWay) {
    /** Each run is read before its children are, so one that has ended has no more of them. */
    static RunFamily of(DSLContext sql, UUID run) {
        Usage usage = Usage.NONE;
        List<UUID> underWay = new ArrayList<>();
        Map<UUID, Instant> ends = new HashMap<>();
        for (Condition level = RUNS.ID.eq(run); ; ) {
            List<UUID> found = new ArrayList<>();
            for (var one : sql.select(RUNS.ID, RUNS.PARENT, RUNS.ENDED_AT, RUNS.USAGE)
                    .from(RUNS)
                    .where(level)
                    .fetch()) {
                UUID id = one.value1();
                // A fork or a repeat is a child too, but begins after its parent has ended.
                if (Ids.timeOf(id).isAfter(ends.getOrDefault(one.value2(), Instant.MAX))) continue;
                found.add(id);
                if (one.value3() == null) underWay.add(id);
                else ends.put(id, one.value3().toInstant());
                // Unlike its summary, this leaves out its workers, so nothing counts twice.
                if (one.value4() != null)
                    for (JsonNode ofModel : Json.read(one.value4().data()))
                        usage = usage.plus(Json.MAPPER.treeToValue(ofModel, Usage.class));
            }
            if (found.isEmpty()) return new RunFamily(usage, underWay);
            level = RUNS.PARENT.eq(DSL.any(found.toArray(UUID[]::new))).and(RUNS.AUTOMATION.isNull());
        }
    }
}
