package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Users;
import dev.sluice.notification.Notifications;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/**
 * Tells an automation's owners when it begins to fail, and when it works again. If it soon fails anew, they hear of that only after a pause, which
 * doubles for as long as it keeps doing so.
 */
@Component
final class FailureAlerts {
    private static final int LONGEST_PAUSE_HOURS = 24;
    private static final int NEWEST_RUNS = 200;

    private final Database database;
    private final Notifications notifications;
    private final TriggerRegistry registry;

    FailureAlerts(Database database, Notifications notifications, TriggerRegistry registry, PeriodicTasks tasks) {
        this.database = database;
        this.notifications = notifications;
        this.registry = registry;
        tasks.every(Duration.ofSeconds(5), "send automations' alerts", this::sweep);
    }

    /** It writes at most once a second, so that many runs which fail at once don't wait for each other. */
    void failed(DSLContext transaction, UUID automation, Run run) {
        OffsetDateTime now = requireNonNull(run.endedAt()).atOffset(ZoneOffset.UTC);
        transaction
                .update(AUTOMATIONS)
                .set(AUTOMATIONS.FAILED_AT, now)
                .set(AUTOMATIONS.UNTOLD_RUN, DSL.when(AUTOMATIONS.ALERTED.isFalse(), run.id()))
                .where(
                        AUTOMATIONS.ID.eq(automation),
                        AUTOMATIONS.FAILED_AT.isNull().or(AUTOMATIONS.FAILED_AT.lt(now.minusSeconds(1))))
                .returning()
                .fetchOptional()
                .ifPresent(row -> tellWhatIsDue(transaction, row));
    }

    void succeeded(DSLContext transaction, UUID automation) {
        recover(transaction, AUTOMATIONS.ID.eq(automation));
    }

    private int recover(DSLContext transaction, Condition which) {
        var recovered = transaction
                .update(AUTOMATIONS)
                .setNull(AUTOMATIONS.FAILED_AT)
                .where(which, AUTOMATIONS.FAILED_AT.isNotNull())
                .returning()
                .fetch();
        recovered.forEach(row -> tellWhatIsDue(transaction, row));
        return recovered.size();
    }

    /** A run that has a caller ends without a look at its automation if it succeeds, as that would slow every call. */
    void sweep() {
        var newest = DSL.select(RUNS.STATUS, RUNS.ENDED_AT)
                .from(RUNS)
                .where(RUNS.AUTOMATION.eq(AUTOMATIONS.ID))
                .orderBy(RUNS.ID.desc())
                .limit(NEWEST_RUNS)
                .asTable("newest");
        Condition hasSucceededSince = DSL.exists(DSL.selectOne()
                .from(newest)
                .where(
                        requireNonNull(newest.field(RUNS.STATUS)).eq(Run.Status.SUCCEEDED.toString()),
                        requireNonNull(newest.field(RUNS.ENDED_AT)).gt(AUTOMATIONS.FAILED_AT)));
        database
                .sql()
                .select(AUTOMATIONS.ID)
                .from(AUTOMATIONS)
                .where(AUTOMATIONS.FAILED_AT.isNotNull(), hasSucceededSince)
                .fetch(AUTOMATIONS.ID)
                .stream()
                .filter(id -> registry.find(id)
                        .filter(active -> active.trigger().hasCallers())
                        .isPresent())
                .forEach(id -> database.transaction(
                        sql -> recover(sql, AUTOMATIONS.ID.eq(id).and(hasSucceededSince))));
        Condition isDue =
                AUTOMATIONS.UNTOLD_RUN.isNotNull().and(AUTOMATIONS.QUIET_UNTIL.le(OffsetDateTime.now(ZoneOffset.UTC)));
        if (database.sql().fetchExists(AUTOMATIONS, isDue))
            database.transaction(sql -> {
                sql.selectFrom(AUTOMATIONS)
                        .where(isDue)
                        .forUpdate()
                        .skipLocked()
                        .fetch()
                        .forEach(row -> tellWhatIsDue(sql, row));
                return true;
            });
    }

    /** @param row is locked */
    private void tellWhatIsDue(DSLContext transaction, AutomationsRecord row) {
        OffsetDateTime now = OffsetDateTime.now(ZoneOffset.UTC);
        OffsetDateTime quietUntil = row.getQuietUntil();
        if (row.getAlerted() && row.getFailedAt() == null) {
            tellOwners(transaction, row.getId(), "works again", "Its latest run succeeded.", "automations");
            row.setAlerted(false);
        }
        if (row.getUntoldRun() != null && (quietUntil == null || !quietUntil.isAfter(now))) {
            tellOfFailure(transaction, row);
            boolean keepsFailing = quietUntil != null
                    && quietUntil.plusHours(LONGEST_PAUSE_HOURS).isAfter(now);
            row.setQuietHours(keepsFailing ? Math.min(LONGEST_PAUSE_HOURS, 2 * row.getQuietHours()) : 1);
            row.setQuietUntil(now.plusHours(row.getQuietHours()));
            row.setAlerted(row.getFailedAt() != null);
            row.setUntoldRun(null);
        }
        transaction.executeUpdate(row);
    }

    /** Not with the error's message: it can quote data, and this goes out by mail. */
    private void tellOfFailure(DSLContext transaction, AutomationsRecord row) {
        Optional<RunsRecord> run = RunRows.find(transaction, RUNS.ID.eq(row.getUntoldRun()));
        String what = run.map(RunRows::summary)
                .flatMap(Run::errorTitle)
                .map("One of its runs ended as “%s”."::formatted)
                .orElse("One of its runs failed.");
        tellOwners(
                transaction,
                row.getId(),
                row.getFailedAt() != null ? "has failed" : "has failed again",
                what
                        + (row.getFailedAt() != null
                                ? " You hear nothing of further failures in a row."
                                : " A later one succeeded."),
                run.filter(found -> !found.getPrivate())
                        .map(found -> "runs?run=" + found.getId())
                        .orElse("automations"));
    }

    /** @param text goes out by mail, so it must quote no data */
    void tellOwners(DSLContext transaction, UUID automation, String what, String text, String link) {
        transaction
                .select(FLOWS.NAME, FLOWS.OWNERS, AUTOMATIONS.ACTION)
                .from(AUTOMATIONS)
                .join(FLOWS)
                .on(FLOWS.ID.eq(AUTOMATIONS.FLOW_ID))
                .where(AUTOMATIONS.ID.eq(automation))
                .fetchOptional()
                .ifPresent(flow -> notifications.add(
                        transaction,
                        Users.ownersOrAdmins(transaction, flow.value2()),
                        "An automation of %s / %s %s".formatted(flow.value1(), flow.value3(), what),
                        text,
                        link));
    }
}
