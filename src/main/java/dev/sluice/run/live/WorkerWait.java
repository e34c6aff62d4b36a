package dev.sluice.run.live;

import static dev.sluice.store.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.flow.Event;
import dev.sluice.flow.Stop;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.value.Timeouts;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** A branch's wait for its workers. It keeps its thread, so that a caller who waits for the run gets its answer. */
public final class WorkerWait {
    private static final Duration LOOK_AGAIN = Duration.ofMillis(200);
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(5);

    private record Changed(UUID flow, List<Change> changes) {}

    private final List<UUID> workers;
    private List<Changed> changing = List.of();

    public WorkerWait(List<UUID> workers) {
        this.workers = workers;
    }

    public Event.WorkersFinished await(LiveEffectContext reach) {
        LiveRun run = reach.run();
        WorkerLauncher launcher = run.host().workers().get();
        DSLContext sql = run.gates().database().sql();
        Supplier<List<WorkerResult>> look = () -> new WorkerStore(sql).findingsAround(workers.getFirst());
        Queue<Future<?>> here = new ArrayDeque<>();
        workers.forEach(worker -> launcher.putToWork(worker).ifPresent(here::add));
        try {
            while (!here.isEmpty() || look.get().isEmpty()) {
                run.checkpoint(reach.position());
                run.writer().touch();
                reach.interruptibly(() -> pause(here));
            }
        } catch (Stop _) {
            // If the run is another server's by now, this throws, and the workers go on for that one.
            run.writer().fenced(_ -> true);
            workers.forEach(launcher::cancel);
            Timeouts.await(TIME_TO_STOP, () -> !look.get().isEmpty());
        }
        List<WorkerResult> findings = look.get();
        // The tasks of one call all go to the same agent.
        UUID flow = flowOf(sql, workers.getFirst());
        changing = workers.stream()
                .flatMap(worker -> new JournalReader.Stored(sql, worker)
                        .stream(1)
                                .filter(entry ->
                                        !entry.isNote() && !entry.allChanges().isEmpty()))
                .sorted(Comparator.comparing(Entry::at))
                .map(entry -> new Changed(requireNonNullElse(entry.flow(), flow), entry.allChanges()))
                .toList();
        return new Event.WorkersFinished(findings);
    }

    private static boolean pause(Queue<Future<?>> here) throws InterruptedException {
        Future<?> next = here.peek();
        if (next == null) Thread.sleep(LOOK_AGAIN);
        else {
            try {
                next.get(1, TimeUnit.SECONDS);
            } catch (ExecutionException | TimeoutException _) {
                return false;
            }
            here.remove();
        }
        return true;
    }

    private static UUID flowOf(DSLContext sql, UUID run) {
        return sql.fetchSingle(DSL.select(RUNS.FLOW_ID).from(RUNS).where(RUNS.ID.eq(run)))
                .value1();
    }

    /** Under the run's lock. So an undo or a commit of the run takes in its workers', and a rehearsal reads what they staged. */
    public void adoptChanges(LiveEffectContext reach) {
        for (Changed changed : changing) {
            reach.run().writer().adopt(reach.position(), changed.flow(), changed.changes());
            reach.run().noteSaved(changed.changes());
        }
    }
}
