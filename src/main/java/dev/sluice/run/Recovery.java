package dev.sluice.run;

import static dev.sluice.store.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.run.engine.Execution;
import dev.sluice.run.engine.Gates;
import dev.sluice.run.engine.Start;
import dev.sluice.run.journal.Batch;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.store.Cluster;
import dev.sluice.store.Database;
import dev.sluice.store.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jooq.DSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Resumes the runs that nobody is running: their server is gone, or it is this one and had to let go of them. */
@Component
public class Recovery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final Duration INTERVAL = Duration.ofSeconds(3);
    private static final int MAX_FRUITLESS_CLAIMS = 5;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofVirtual().name("recovery").factory());
    private final Gates gates;
    private final Cluster cluster;
    private final Catalog catalog;
    private final Users users;
    private final Runner runner;

    Recovery(Gates gates, Cluster cluster, Catalog catalog, Users users, Runner runner) {
        this.gates = gates;
        this.cluster = cluster;
        this.catalog = catalog;
        this.users = users;
        this.runner = runner;
        var _ = timer.scheduleWithFixedDelay(
                () -> surviving("look for runs to resume", this::sweep), 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        var _ = timer.scheduleWithFixedDelay(
                () -> surviving("delete unsaved files", this::sweepFiles), 1, 60, TimeUnit.MINUTES);
    }

    /** A file that was made well before the oldest run under way began can't be in any data source. */
    private void sweepFiles() {
        Instant oldest = gates.database()
                .sql()
                .selectFrom(RUNS)
                .where(Runs.UNDER_WAY)
                .orderBy(RUNS.ID)
                .limit(1)
                .fetchOptional(Runs::summary)
                .map(Run::startedAt)
                .orElseGet(Instant::now);
        gates.data().sweepFiles(oldest.minus(Duration.ofDays(1)));
    }

    public synchronized void sweep() {
        List<UUID> orphans = gates.database()
                .sql()
                .select(RUNS.ID)
                .from(RUNS)
                .where(Runs.UNDER_WAY, isOrphan())
                .orderBy(RUNS.ID)
                .fetch(RUNS.ID);
        for (UUID id : orphans) if (runner.running(id).isEmpty()) surviving("resume the run " + id, () -> resume(id));
    }

    private org.jooq.Condition isOrphan() {
        return RUNS.OWNER.eq(cluster.serverId()).or(Cluster.isGone(RUNS.OWNER));
    }

    private static void surviving(String what, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            LOG.warn("Could not {}: {}", what, Database.trouble(e));
        }
    }

    private void resume(UUID id) {
        DSLContext sql = gates.database().sql();
        List<Entry> entries = Batch.stream(sql, id, 1).toList();
        // Looked at after the journal: if anyone has claimed or ended the run since, this shows it or our claim fails.
        RunsRecord row = sql.fetchOne(RUNS, RUNS.ID.eq(id), Runs.UNDER_WAY, isOrphan());
        if (row == null) return;
        Run head = Runs.summary(row);
        var started = entries.getFirst().outcome(Event.RunStarted.class);
        Library library = started.library() == 0 ? catalog.library() : catalog.library(started.library());
        Optional<Library.Version> version = version(row.getFlowId(), head, started);
        Library.Version usable = version.orElseGet(() -> standIn(row.getFlowId(), head));
        Context context = Context.of(
                library,
                usable,
                Named.find(usable.flow().actions(), head.action()).orElseThrow());
        var start = new Start(users.get(row.getUserId()), context, started.params(), head.trigger(), started.request());
        Execution run = Execution.resume(head, start, entries, runner.host());
        if (row.getCancelRequested()) run.cancel();

        long claims = entries.reversed().stream()
                .takeWhile(entry -> entry.step().startsWith("#"))
                .filter(entry -> "run.resumed".equals(entry.event()))
                .count();
        boolean onlyWaits = head.status() == Run.Status.WAITING
                || entries.stream()
                        .filter(entry -> !entry.step().startsWith("#"))
                        .reduce((_, last) -> last)
                        .filter(last -> last.step().endsWith(".until"))
                        .isPresent();
        runner.launch(run, Execution::store, _ -> {
            if (version.isEmpty())
                run.fail(new Failure(
                        Failure.CONFIGURATION, "The run could not be resumed, as its flow has been deleted."));
            else if (claims >= MAX_FRUITLESS_CLAIMS && !onlyWaits)
                run.fail(Failure.limit("The run was resumed %d times and got no further.".formatted(claims)));
            else run.run();
        });
        // A cancel may have come between the row and the claim.
        runner.obeyCancels();
    }

    private Optional<Library.Version> version(UUID flow, Run head, Event.RunStarted started) {
        JsonNode draft = started.draft();
        if (draft != null) return Optional.of(new Library.Version(flow, 0, Shapes.read(Flow.class, draft)));
        try {
            return Optional.of(catalog.version(flow, requireNonNull(head.version())));
        } catch (Failure _) {
            return Optional.empty();
        }
    }

    /** Enough of a deleted flow for its run to be ended. */
    private static Library.Version standIn(UUID flow, Run head) {
        ObjectNode json = Json.object().put("name", head.flow());
        json.putArray("actions").addObject().put("name", head.action());
        return new Library.Version(flow, 0, Shapes.read(Flow.class, json));
    }

    @Override
    public void close() {
        timer.shutdown();
    }
}
