package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.server.jooq.Tables.POLL_STATES;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import dev.sluice.server.jooq.tables.records.PollStatesRecord;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * A poll's two transactions. The first writes a claim and reads the state. The second stores the new state and queues the
 * runs, if that claim is still the latest. So of all the polls that begin with one state, at most one is stored.
 */
@Component
record PollStore(Database database, Runner runner, AutomationSupervision supervision) {
    /** How long after a poll's time-out its server is taken for dead, and the poll is due again. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    /** With this many runs queued, further events are better left in the other system. */
    private static final int MAX_QUEUED = 1_000;

    private static final Duration PAUSE_WHILE_FULL = Duration.ofSeconds(10);

    /** @param failures of the polls before it, in a row */
    record Claim(
            ActiveTrigger active,
            UUID token,
            int failures,
            @Nullable PollStatesRecord saved) {
        JsonNode stateFor(JsonNode source) {
            return saved != null && Json.same(Json.parse(saved.getSource()), source)
                    ? Json.parse(saved.getState())
                    : MissingNode.getInstance();
        }
    }

    /** Its row, unless it has been turned off or published again since this server loaded it. */
    private static Condition unchanged(ActiveTrigger active) {
        return DSL.and(
                AUTOMATIONS.ID.eq(active.id()),
                AUTOMATIONS.VERSION.eq(active.context().version().number()),
                AUTOMATIONS.STATE.eq(AutomationState.IDLE.toString()));
    }

    Optional<Claim> claim(ActiveTrigger active, Instant now, Duration timeout) {
        return database.transaction(sql -> {
            AutomationsRecord row = sql.selectFrom(AUTOMATIONS)
                    .where(unchanged(active), AUTOMATIONS.NEXT_AT.le(now.atOffset(ZoneOffset.UTC)))
                    .forUpdate()
                    .skipLocked()
                    .fetchOne();
            if (row == null) return Optional.empty();
            if (isFull(sql, active)) {
                row.setNextAt(after(PAUSE_WHILE_FULL));
                row.store();
                return Optional.empty();
            }
            UUID token = UUID.randomUUID();
            row.setPollClaim(token);
            row.setNextAt(after(timeout.plus(GRACE)));
            row.store();
            return Optional.of(new Claim(
                    active,
                    token,
                    row.getPollFailures(),
                    sql.fetchOne(POLL_STATES, POLL_STATES.AUTOMATION.eq(active.id()))));
        });
    }

    private static boolean isFull(DSLContext sql, ActiveTrigger active) {
        return sql.fetchCount(
                        RUNS,
                        RUNS.AUTOMATION.eq(active.id()),
                        RunRows.UNDER_WAY,
                        RUNS.STATUS.eq(Run.Status.QUEUED.toString()))
                >= MAX_QUEUED;
    }

    void succeeded(Claim claim, Poll poll, JsonNode source, Poll.Found found, Duration pause) {
        UUID id = claim.active().id();
        JsonNode state = found.state();
        database.transaction(sql -> {
            if (!release(sql, claim, null, pause)) return false;
            if (state.isMissingNode())
                sql.deleteFrom(POLL_STATES).where(POLL_STATES.AUTOMATION.eq(id)).execute();
            else {
                var row = new PollStatesRecord(id, Json.text(source), Json.text(state));
                sql.insertInto(POLL_STATES)
                        .set(row)
                        .onDuplicateKeyUpdate()
                        .set(row)
                        .execute();
            }
            PollKeys.keep(sql, poll, found.keys());
            if (sql.fetchExists(AUTOMATIONS, MissedEvents.isSkipping(id))) {
                found.starts()
                        .forEach(start -> runner.skip(
                                sql, start.run(), "It came while this installation's automations were off."));
                if (!found.hasMore()) MissedEvents.stopSkipping(sql, id);
            } else start(sql, found.starts());
            found.problems()
                    .forEach(problem -> supervision
                            .alerts()
                            .tellOwners(sql, claim.active().id(), "has left something out", problem, "automations"));
            supervision.pollSucceeded(sql, claim.active(), claim.failures());
            return true;
        });
    }

    private void start(DSLContext transaction, List<Poll.Start> starts) {
        List<Poll.Start> queued =
                starts.stream().filter(start -> start.whySkipped() == null).toList();
        List<Run> runs =
                runner.queue(transaction, queued.stream().map(Poll.Start::run).toList());
        for (int i = 0; i < runs.size(); i++) {
            List<UUID> files = queued.get(i).stagedFiles();
            if (!files.isEmpty())
                transaction
                        .update(FILES)
                        .set(FILES.RUN_ID, runs.get(i).id())
                        .where(FILES.ID.in(files))
                        .execute();
        }
        for (Poll.Start start : starts)
            if (start.whySkipped() != null) runner.skip(transaction, start.run(), start.whySkipped());
    }

    void failed(Claim claim, String why, Duration pause) {
        database.transaction(sql -> {
            if (!release(sql, claim, why, pause)) return false;
            MissedEvents.stopSkipping(sql, claim.active().id());
            supervision.pollFailed(sql, claim.active(), claim.failures() + 1);
            return true;
        });
    }

    /** Whether the claim still held. If so, the row stays locked until the transaction ends. */
    private static boolean release(DSLContext sql, Claim claim, @Nullable String error, Duration pause) {
        // A frozen server may hold the row, and waiting for it would keep a connection from everyone else.
        sql.execute("set local lock_timeout = '5s'");
        return sql.update(AUTOMATIONS)
                        .setNull(AUTOMATIONS.POLL_CLAIM)
                        .set(AUTOMATIONS.POLL_FAILURES, error == null ? 0 : claim.failures() + 1)
                        .set(AUTOMATIONS.POLL_ERROR, error)
                        .set(AUTOMATIONS.NEXT_AT, after(pause))
                        .where(unchanged(claim.active()), AUTOMATIONS.POLL_CLAIM.eq(claim.token()))
                        .execute()
                == 1;
    }

    private static OffsetDateTime after(Duration pause) {
        return OffsetDateTime.now(ZoneOffset.UTC).plus(pause);
    }
}
