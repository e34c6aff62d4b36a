package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.StoredDefinition;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.RunErrors;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.run.live.AutomationSupervisor;
import dev.sluice.run.live.LiveRun;
import dev.sluice.run.live.RunCompletion;
import dev.sluice.run.live.WorkerLauncher;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryBudget;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.MemoryScope;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes a stored run this server's, and carries on with it. */
@Component
record RunTakeover(Database database, Catalog catalog, Users users, Runner runner, SaveRecovery saves)
        implements WorkerLauncher {
    @JsonIgnoreProperties(ignoreUnknown = true)
    private record First(Instant at, Event.RunStarted result) {}

    /** A run's first entry without its values. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    private record Bare(Start result) {
        @JsonIgnoreProperties(ignoreUnknown = true)
        record Start(
                User account,
                @JsonIgnoreProperties("names") RunOrigin origin,
                @Nullable JsonNode draft,
                long library) {}
    }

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
        try {
            return take(id, free, true);
        } catch (MemoryRefusal refusal) {
            if (!refusal.isTooLarge()) throw refusal.failure();
            return take(id, free, false);
        }
    }

    /** @param fits false takes it up without its values, only to end it */
    private Optional<RunHandle.Here> take(UUID id, Condition free, boolean fits) {
        MemoryAccount taker = Memory.account();
        try (MemoryAccount memory = MemoryBudget.HEAP.forRun();
                var _ = memory.enter()) {
            memory.awaitedBy(taker);
            var journal = new JournalReader(new JournalRows(database.sql(), id), MemoryScope.of(memory));
            return RunRows.find(database.sql(), DSL.and(RUNS.ID.eq(id), RunRows.UNDER_WAY, free))
                    .flatMap(row -> take(row, free, journal, fits));
        }
    }

    private Optional<RunHandle.Here> take(RunsRecord row, Condition free, JournalReader journal, boolean fits) {
        Run head = RunRows.summary(row);
        if (head.status() == Run.Status.RUNNING && !saves.settle(head.id())) return Optional.empty();
        List<StoredEntry> opening = journal.read(1);
        if (opening.isEmpty()) return Optional.empty(); // it has ended since, and keeps no log
        Entry first = fits ? firstEntry(journal, opening.getFirst()) : null;
        Event.RunStarted started =
                first != null ? first.outcome(Event.RunStarted.class) : bare(journal, opening.getFirst());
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
        var stored = new StoredRun(head, start, first);
        Optional<StoredRun> renewed = verdict == AutomationSupervisor.Verdict.START_ANEW && version.isPresent()
                ? runner.services()
                        .supervisor()
                        .successor(requireNonNull(automation), context)
                        .flatMap(stored::on)
                : Optional.empty();
        LiveRun resumed = renewed.orElse(stored).resume(journal, runner.services());
        boolean isStuck = head.status() == Run.Status.RUNNING
                && FruitlessResumes.of(database.sql(), head.id()) >= FruitlessResumes.MOST;
        // Looked at after the journal: if anyone has claimed or ended the run since, this shows it or our claim fails.
        if (!database.sql().fetchExists(RUNS, RUNS.ID.eq(head.id()), RUNS.STATUS.eq(row.getStatus()), free))
            return Optional.empty();
        // In a restored copy, the run would repeat what the original goes on to do.
        Optional<String> off = Optional.of("It went no further, as this installation's automations are off.")
                .filter(_ -> !row.getCancelRequested()
                        && runner.services().supervisor().isTurnedOff(started.origin()));
        Optional<String> skipped =
                off.filter(_ -> head.status() == Run.Status.QUEUED).or(() -> whySkipped(verdict, started.origin()));
        Optional<Failure> failure = off.or(() -> outage)
                .map(Failure::configuration)
                .or(() -> whyItFails(version.isPresent(), fits, isStuck));
        // Storing the skip also claims the run. A claim before it would make the run look begun after a crash in
        // between.
        return Optional.of(runner.launch(
                resumed,
                skipped.isPresent() ? _ -> {} : run -> claim(run, renewed.map(anew -> anew.rewriting(journal))),
                run -> skipped.isPresent()
                        ? new RunCompletion(run).skip(skipped.get())
                        : failure.isPresent() ? new RunCompletion(run).fail(failure.get()) : run.run()));
    }

    /** Read straight into its event, as a copy of its values would double what they take. */
    private static Entry firstEntry(JournalReader journal, StoredEntry stored) {
        First first = journal.decode(stored, First.class);
        Memory.current()
                .handTo(
                        Memory.account(),
                        List.of(first.result().params(), first.result().origin().names()));
        return Entry.note(1, first.at(), first.result());
    }

    private static Event.RunStarted bare(JournalReader journal, StoredEntry stored) {
        Bare.Start start =
                Memory.uncounted(() -> journal.decode(stored, Bare.class)).result();
        return new Event.RunStarted(start.account(), Arguments.NOTHING, start.origin(), start.draft(), start.library());
    }

    private static Optional<Failure> whyItFails(boolean hasFlow, boolean fits, boolean isStuck) {
        if (!hasFlow)
            return Optional.of(Failure.configuration("The run could not be resumed, as its flow has been deleted."));
        if (!fits) return Optional.of(RunErrors.tooLargeToResume());
        return Optional.of(Failure.limit(
                        "The run was resumed %d times and got no further.".formatted(FruitlessResumes.MOST)))
                .filter(_ -> isStuck);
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
    private void claim(LiveRun run, Optional<Consumer<DSLContext>> rewrite) {
        rewrite.ifPresentOrElse(run::store, run::store);
        if (database.sql().fetchExists(RUNS, RUNS.ID.eq(run.id()), RUNS.CANCEL_REQUESTED.isTrue())) run.cancel();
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
}
