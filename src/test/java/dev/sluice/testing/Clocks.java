package dev.sluice.testing;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.JOURNAL;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.server.Database;
import dev.sluice.trigger.TriggerTimer;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Set;
import java.util.UUID;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** Brings forward what a test would otherwise wait for. */
public final class Clocks {
    private Clocks() {}

    /** As if the schedule's next time had come that long ago. */
    public static void makeDue(TestFlow flow, Duration ago) {
        App.bean(Database.class)
                .sql()
                .update(AUTOMATIONS)
                .set(AUTOMATIONS.NEXT_AT, OffsetDateTime.now(ZoneOffset.UTC).minus(ago))
                .where(AUTOMATIONS.ID.eq(
                        UUID.fromString(flow.automation().path("id").stringValue())))
                .execute();
    }

    public static void tick(TestFlow flow) {
        makeDue(flow, Duration.ofSeconds(1));
        App.bean(TriggerTimer.class).fireDue(Instant.now());
    }

    /** Has the flow's first trigger poll now, and waits until that is stored. */
    public static void poll(TestFlow flow) {
        tick(flow);
        untilPolled(flow);
    }

    /** Waits until none of the flow's polls is due or under way. */
    public static void untilPolled(TestFlow flow) {
        Awaitility.await().pollInterval(Duration.ofMillis(30)).until(() -> {
            App.bean(TriggerTimer.class).fireDue(Instant.now());
            return !App.bean(Database.class)
                    .sql()
                    .fetchExists(
                            AUTOMATIONS.join(FLOWS).on(FLOWS.ID.eq(AUTOMATIONS.FLOW_ID)),
                            FLOWS.NAME.eq(flow.name()),
                            AUTOMATIONS
                                    .POLL_CLAIM
                                    .isNotNull()
                                    .or(AUTOMATIONS.NEXT_AT.le(OffsetDateTime.now(ZoneOffset.UTC))));
        });
    }

    private static Entry earlier(JsonNode entry, Duration time) {
        if (entry.path("step").stringValue().endsWith(".until"))
            entry.asObject()
                    .put(
                            "result",
                            Instant.parse(entry.path("result").stringValue())
                                    .minus(time)
                                    .toString());
        return Json.MAPPER.treeToValue(entry, Entry.class);
    }

    /** Rewrites a waiting run as if it had reached its waits that much earlier, and has the queue look at it. */
    public static void skip(Duration time, JsonNode run) {
        UUID id = UUID.fromString(run.path("id").stringValue());
        App.bean(Database.class).transaction(sql -> {
            var rows = sql.fetch(JOURNAL, JOURNAL.RUN_ID.eq(id)).sortDesc(JOURNAL.SEQ);
            Set<Integer> starts = rows.intoSet(JOURNAL.SEQ);
            // The last first, so that none refers to an entry that has been rewritten.
            for (var row : rows) {
                JournalReader journal = JournalReader.of(sql, id);
                row.setEntries(EntryBatch.bytesOf(journal.stored(row.getSeq())
                        .takeWhile(entry -> entry.seq() == row.getSeq() || !starts.contains(entry.seq()))
                        .map(entry -> earlier(journal.decode(entry, JsonNode.class), time))
                        .toArray(Entry[]::new)));
                row.store();
            }
            RunTasks.add(sql, RUNS.ID.eq(id), Instant.now(), RunTasks.Lane.NORMAL);
            return true;
        });
    }
}
