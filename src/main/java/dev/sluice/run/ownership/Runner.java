package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.live.LiveRun;
import dev.sluice.run.live.LiveRuns;
import dev.sluice.run.live.RunCompletion;
import dev.sluice.run.live.RunServices;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Starts runs, and knows those that this server is running. */
@Service
public class Runner {
    private static final Duration COME_BACK = Duration.ofSeconds(2);

    private final Map<UUID, RunHandle.Here> active = new ConcurrentHashMap<>();
    private final Semaphore room;
    private final int maxRuns;
    private final Database database;
    private final Cluster cluster;
    private final RunServices services;
    private volatile boolean stopping;

    Runner(RunServices services, Settings settings) {
        this.services = services;
        cluster = services.cluster();
        database = services.database();
        maxRuns = settings.maxRuns();
        room = new Semaphore(maxRuns);
        cluster.onChange(Cluster.Topic.CANCELS, this::obeyCancels);
        cluster.onChange(
                Cluster.Topic.ANSWERS,
                () -> active.values().forEach(here -> here.run().answerSignal().fire()));
    }

    /** Without a key, a run that does nothing outside is first stored when it has ended. */
    public RunHandle start(RunInput start, @Nullable IdempotencyKey key) {
        return key == null ? admit(start, _ -> {}) : startStored(start, key, _ -> {});
    }

    /**
     * The run is stored when this returns. If the key has been used, the handle is for that run.
     *
     * @param first is given a new run before its first commit, to watch it
     */
    public RunHandle startStored(RunInput start, @Nullable IdempotencyKey key, Consumer<LiveRun> first) {
        if (key == null) return admit(start, first.andThen(LiveRun::store));
        try {
            return earlier(key)
                    .orElseGet(() -> admit(start, first.andThen(run -> run.store(sql -> key.take(sql, run.id())))));
        } catch (Failure failure) {
            if (!failure.code().equals(Failure.CONFLICT)) throw failure;
            return earlier(key).orElseThrow(() -> failure);
        }
    }

    private Optional<RunHandle> earlier(IdempotencyKey key) {
        return key.run(database.sql()).map(run -> new RunHandle(run, null, database.sql(), this::isStopping));
    }

    /** Starts it here and now, or refuses it: what is not accepted leaves no trace. */
    private RunHandle admit(RunInput start, Consumer<LiveRun> first) {
        if (stopping) throw new Failure(Failure.UNAVAILABLE, "This server is stopping. Try again.");
        if (!room.tryAcquire())
            throw Failure.busy(
                    "This server is at its limit of %s at once. Try again shortly."
                            .formatted(Texts.count(maxRuns, "run")),
                    COME_BACK);
        try (MemoryAccount memory = MemoryBudget.HEAP.forRun()) {
            if (!start.origin().mode().isStored()) memory.keepOffDisk();
            LiveRun run = LiveRuns.begin(start, services, memory);
            // The caller's request holds on to the run, and so to its params and its result, until it has been
            // answered.
            Memory.current()
                    .handTo(memory, List.of(start.params(), start.origin().names()));
            RunHandle.Here here = launch(run, first, LiveRun::run);
            Memory.account().waitFromNowOn();
            var _ = here.left().whenComplete((_, _) -> room.release());
            return new RunHandle(run.head(), here, database.sql(), this::isStopping);
        } catch (RuntimeException e) {
            room.release();
            throw e;
        }
    }

    /** For whichever server has room. They exist if and only if the transaction commits. */
    public List<Run> queue(DSLContext transaction, List<RunInput> starts) {
        List<LiveRun> runs =
                starts.stream().map(start -> LiveRuns.begin(start, services)).toList();
        LiveRuns.queue(transaction, runs);
        return runs.stream().map(LiveRun::head).toList();
    }

    /** Queues a run that goes on from those entries of another's journal. */
    public RunHandle fork(DSLContext transaction, RunInput start, List<Entry> entries, Event.RunForked fork) {
        LiveRun run = LiveRuns.fork(start, entries, fork, services);
        LiveRuns.queue(transaction, List.of(run));
        return new RunHandle(run.head(), null, database.sql(), this::isStopping);
    }

    public void skip(DSLContext transaction, RunInput start, String why) {
        new RunCompletion(LiveRuns.begin(start, services)).skip(transaction, why);
    }

    /** On a thread of its own, so that it outlives its caller's connection. */
    RunHandle.Here launch(LiveRun run, Consumer<LiveRun> first, Function<LiveRun, Optional<Run>> work) {
        var here = new RunHandle.Here(run, new CompletableFuture<>());
        // Known before it is stored, or recovery could take it for one that was let go of.
        if (active.putIfAbsent(run.id(), here) != null) throw Failure.conflict("This server has that run already.");
        run.memory().shared();
        try {
            first.accept(run);
        } catch (RuntimeException e) {
            leave(here, Optional.empty());
            throw e;
        }
        Thread.startVirtualThread(() -> {
            Optional<Run> left = Optional.empty();
            try {
                left = work.apply(run);
            } finally {
                leave(here, left);
            }
            // It may have started a run after the cancel had looked for those.
            if (left.filter(ended -> ended.status() == Run.Status.CANCELLED).isPresent())
                PeriodicTasks.runLoggingFailure(
                        "cancel what the run %s started".formatted(run.id()), () -> cancel(run.id()));
        });
        return here;
    }

    private void leave(RunHandle.Here here, Optional<Run> run) {
        here.run().close();
        here.run().memory().close();
        active.remove(here.run().id());
        here.left().complete(run);
    }

    /** Stops a run and all that it has started, wherever they are. */
    public void cancel(UUID id) {
        here(id).ifPresent(here -> here.run().cancel());
        database.transaction(sql -> {
            UUID[] marked = sql.resultQuery("""
                    with recursive family(id) as (select {0} union select r.id from runs r join family on r.parent = family.id)
                    update runs set cancel_requested = true
                    where id in (select id from family) and {1} and not cancel_requested returning id""", DSL.val(id), RunRows.UNDER_WAY).fetchArray(0, UUID.class);
            if (marked.length == 0) return false;
            RunTasks.add(sql, RUNS.ID.eq(DSL.any(marked)), Instant.now(), RunTasks.Lane.NORMAL);
            Cluster.announce(sql, Cluster.Topic.CANCELS);
            return true;
        });
    }

    private void obeyCancels() {
        database.sql()
                .select(RUNS.ID)
                .from(RUNS)
                .where(RunRows.UNDER_WAY, RUNS.OWNER.eq(cluster.serverId()), RUNS.CANCEL_REQUESTED.isTrue())
                .forEach(row -> here(row.value1()).ifPresent(here -> here.run().cancel()));
    }

    RunServices services() {
        return services;
    }

    public Optional<RunHandle.Here> here(UUID id) {
        return Optional.ofNullable(active.get(id));
    }

    public List<LiveRun> active() {
        return active.values().stream().map(RunHandle.Here::run).toList();
    }

    /** How many more it should take over from servers that are gone. */
    int room() {
        return stopping ? 0 : Math.max(0, maxRuns - active.size());
    }

    public boolean isStopping() {
        return stopping;
    }

    void takeNoMore() {
        stopping = true;
    }
}
