package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.StoredDefinition;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.live.AutomationSupervisor;
import dev.sluice.run.live.LiveRun;
import dev.sluice.run.live.LiveRuns;
import dev.sluice.run.live.RunCompletion;
import dev.sluice.run.live.WorkerLauncher;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes a stored run this server's, and carries on with it. */
@Component
record RunTakeover(Database database, Catalog catalog, Users users, Runner runner) implements WorkerLauncher {
    private static final int MAX_FRUITLESS_CLAIMS = 5;

    /** It bypasses the queue, whose threads might all be taken by the runs that wait for this one. */
    @Override
    public Optional<Future<?>> launch(UUID run) {
        try {
            return runner.here(run)
                    .or(() -> runner.isStopping()
                            ? Optional.empty()
                            : take(run, RUNS.STATUS.eq(Run.Status.QUEUED.toString())))
                    .map(RunHandle.Here::left);
        } catch (Failure _) {
            return Optional.empty(); // the queue was quicker
        }
    }

    @Override
    public void cancel(UUID run) {
        runner.cancel(run);
    }

    /** @param free what must hold of the run's row. Nothing is done unless it does */
    Optional<RunHandle.Here> take(UUID id, Condition free) {
        DSLContext sql = database.sql();
        if (!sql.fetchExists(RUNS, RUNS.ID.eq(id), RunRows.UNDER_WAY, free)) return Optional.empty();
        List<Entry> entries = new JournalReader.Stored(sql, id).stream(1).toList();
        // Looked at after the journal: if anyone has claimed or ended the run since, this shows it or our claim fails.
        RunsRecord row = sql.fetchOne(RUNS, RUNS.ID.eq(id), RunRows.UNDER_WAY, free);
        if (row == null) return Optional.empty();
        Run head = RunRows.summary(row);
        var started = entries.getFirst().outcome(Event.RunStarted.class);
        UUID automation = started.origin().automation();
        AutomationSupervisor.Verdict verdict =
                automation == null || head.status() != Run.Status.QUEUED || row.getCancelRequested()
                        ? AutomationSupervisor.Verdict.START
                        : runner.services().supervisor().verdict(automation, head.startedAt());
        if (verdict == AutomationSupervisor.Verdict.HOLD) return Optional.empty();

        CatalogSnapshot snapshot = catalog.snapshot(started.catalogRevision());
        Optional<CatalogSnapshot.FlowVersion> version = version(row.getFlowId(), head, started);
        Optional<String> outage = version.flatMap(snapshot::outage);
        // A missing jar may be put back, so the run is tried again later. One that was refused as it was queued fails.
        if (outage.isPresent()
                && started.origin().refusal() == null
                && !row.getCancelRequested()
                && mayRecover(version.orElseThrow())) throw new Failure(Failure.UNAVAILABLE, outage.get());
        CatalogSnapshot.FlowVersion usable =
                version.filter(_ -> outage.isEmpty()).orElseGet(() -> standIn(row.getFlowId(), head));
        FlowContext context = FlowContext.of(
                snapshot,
                usable,
                Named.find(usable.flow().actions(), head.action()).orElseThrow());
        var start = new RunInput(users.get(row.getUserId()), context, started.params(), started.origin());
        var stored = new StoredRun(head, start, entries);
        Optional<StoredRun> renewed = verdict == AutomationSupervisor.Verdict.START_ANEW && version.isPresent()
                ? runner.services()
                        .supervisor()
                        .successor(requireNonNull(automation), context)
                        .flatMap(stored::on)
                : Optional.empty();
        StoredRun taken = renewed.orElse(stored);
        Optional<String> skipped = whySkipped(verdict, started.origin());
        // Storing the skip also claims the run. A claim before it would make the run look begun after a crash in
        // between.
        return Optional.of(runner.launch(
                LiveRuns.resume(taken.head(), taken.start(), taken.entries(), runner.services()),
                skipped.isPresent() ? _ -> {} : run -> claim(run, renewed),
                run -> {
                    if (skipped.isPresent()) return new RunCompletion(run).skip(skipped.get());
                    if (outage.isPresent())
                        return new RunCompletion(run).fail(new Failure(Failure.CONFIGURATION, outage.get()));
                    if (version.isEmpty())
                        return new RunCompletion(run)
                                .fail(new Failure(
                                        Failure.CONFIGURATION,
                                        "The run could not be resumed, as its flow has been deleted."));
                    return isStuck(entries)
                            ? new RunCompletion(run)
                                    .fail(Failure.limit("The run was resumed %d times and got no further."
                                            .formatted(MAX_FRUITLESS_CLAIMS)))
                            : run.run();
                }));
    }

    /** Publishing a version that works gives up on the earlier ones. A draft has no later version. */
    private boolean mayRecover(CatalogSnapshot.FlowVersion version) {
        CatalogSnapshot now = catalog.snapshot();
        return (version.isDraft() && version.unreadable() != null)
                || now.flows().values().stream()
                        .anyMatch(live -> live.flowId().equals(version.flowId())
                                && now.outage(live).isPresent());
    }

    /** A queued run that can only fail is skipped, so that its failure doesn't count against an automation that has since been mended. */
    private static Optional<String> whySkipped(AutomationSupervisor.Verdict verdict, RunOrigin origin) {
        return switch (verdict) {
            case SKIP ->
                Optional.of(
                        "Before it began, its trigger was archived or removed, or someone skipped its queued runs.");
            case START_ANEW ->
                Optional.ofNullable(origin.refusal())
                        .map(why -> "It could not have run when it was queued. " + why.message());
            case START, HOLD -> Optional.empty();
        };
    }

    /** A cancel that comes after the claim finds this server as the owner. One that came before is seen here. */
    private void claim(LiveRun run, Optional<StoredRun> renewed) {
        renewed.ifPresentOrElse(anew -> run.store(anew::rewrite), run::store);
        if (database.sql().fetchExists(RUNS, RUNS.ID.eq(run.id()), RUNS.CANCEL_REQUESTED.isTrue())) run.cancel();
    }

    /** A run that is resumed again and again without progress may be what crashes its servers. Resumes during a sleep don't count. */
    private static boolean isStuck(List<Entry> entries) {
        Instant asleepUntil = entries.reversed().stream()
                .filter(entry -> !entry.isNote())
                .limit(1)
                .filter(last -> last.step().endsWith(".until"))
                .map(last -> last.outcome(Instant.class))
                .findFirst()
                .orElse(Instant.MIN);
        return entries.reversed().stream()
                        .takeWhile(entry -> entry.isNote() && !entry.is(Event.RunReleased.class))
                        .filter(entry ->
                                entry.is(Event.RunResumed.class) && entry.at().isAfter(asleepUntil))
                        .count()
                >= MAX_FRUITLESS_CLAIMS;
    }

    private Optional<CatalogSnapshot.FlowVersion> version(UUID flow, Run head, Event.RunStarted started) {
        JsonNode draft = started.draft();
        if (draft != null) return Optional.of(StoredDefinition.flowVersion(flow, 0, draft, head.flow()));
        try {
            return Optional.of(catalog.version(flow, requireNonNull(head.version())));
        } catch (Failure _) {
            return Optional.empty();
        }
    }

    /** Enough of a deleted or unreadable flow for its run to be ended. */
    private static CatalogSnapshot.FlowVersion standIn(UUID flow, Run head) {
        ObjectNode json = Json.object().put("name", head.flow());
        json.putArray("actions").addObject().put("name", head.action());
        return CatalogSnapshot.FlowVersion.draft(flow, json);
    }

    /** A stored run, as it is about to be taken up. */
    record StoredRun(Run head, RunInput start, List<Entry> entries) {
        /** For one that has not begun: the same call, on another version. Nothing if that wouldn't take its params. */
        Optional<StoredRun> on(FlowContext context) {
            Arguments params;
            try {
                params = start.params().fittedTo(context.action());
            } catch (Failure _) {
                return Optional.empty();
            }
            Entry first = entries.getFirst();
            var started = new Event.RunStarted(
                    first.outcome(Event.RunStarted.class).account(),
                    params,
                    start.origin(),
                    null,
                    context.catalog().revision());
            return Optional.of(new StoredRun(
                    head.on(context),
                    new RunInput(start.account(), context, params, start.origin()),
                    Stream.concat(
                                    Stream.of(first.giving(Json.of(started))),
                                    entries.stream().skip(1))
                            .toList()));
        }

        /** Stores what {@link #on} has changed, in the transaction of the claim. */
        void rewrite(DSLContext transaction) {
            Journal.replaceOnlyCommit(transaction, head.id(), entries);
            transaction
                    .update(RUNS)
                    .set(RUNS.ACTION, head.action())
                    .where(RUNS.ID.eq(head.id()))
                    .execute();
        }
    }
}
