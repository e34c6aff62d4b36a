package dev.sluice.run.engine;

import static dev.sluice.store.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.flow.Event;
import dev.sluice.flow.Stop;
import dev.sluice.flow.team.Finding;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Shelf;
import dev.sluice.value.Alarms;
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
final class Joining {
    private static final Duration LOOK_AGAIN = Duration.ofMillis(200);
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(5);

    private record Changed(UUID flow, List<Change> changes) {}

    private final List<UUID> workers;
    private List<Changed> changing = List.of();

    Joining(List<UUID> workers) {
        this.workers = workers;
    }

    Event.WorkersFinished await(Reach reach) {
        Execution run = reach.run();
        Foreman foreman = run.host().foreman().get();
        DSLContext sql = run.gates().database().sql();
        Supplier<List<Finding>> look = () -> new Workers(sql).findingsAround(workers.getFirst());
        Queue<Future<?>> here = new ArrayDeque<>();
        workers.forEach(worker -> foreman.putToWork(worker).ifPresent(here::add));
        try {
            while (!here.isEmpty() || look.get().isEmpty()) {
                run.checkpoint(reach.place());
                run.recorder().touch();
                reach.interruptibly(() -> pause(here));
            }
        } catch (Stop _) {
            // If the run is another server's by now, this throws, and the workers go on for that one.
            run.recorder().fenced(_ -> true);
            workers.forEach(foreman::cancel);
            Alarms.await(TIME_TO_STOP, () -> !look.get().isEmpty());
        }
        List<Finding> findings = look.get();
        // The tasks of one call all go to the same agent.
        UUID flow = flowOf(sql, workers.getFirst());
        changing = workers.stream()
                .flatMap(worker -> new Shelf.Stored(sql, worker)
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
    void adoptChanges(Reach reach) {
        for (Changed changed : changing) {
            reach.run().recorder().adopt(reach.place(), changed.flow(), changed.changes());
            reach.run().noteSaved(changed.changes());
        }
    }
}
