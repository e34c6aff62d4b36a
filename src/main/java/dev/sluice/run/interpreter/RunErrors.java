package dev.sluice.run.interpreter;

import dev.sluice.flow.Event;
import dev.sluice.flow.Jump;
import dev.sluice.flow.Stop;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.memory.MemoryBudget;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what a flow, and then the run's caller, see of an exception. */
public record RunErrors(UUID run, RunLock lock) {
    private static final Logger LOG = LoggerFactory.getLogger(RunErrors.class);

    RuntimeException translate(Throwable thrown) {
        // An error of the JVM is for no flow to catch, unless it is a plug-in's, such as a class that its jar lacks.
        if (thrown instanceof Error error)
            return PluginFaults.blame(error, RunFrame.class).orElseThrow(() -> error);
        if (thrown instanceof MemoryRefusal refusal) return refusal.failure();
        if (!(thrown instanceof RuntimeException exception)) return bug(thrown);
        if (thrown instanceof Failure
                || thrown instanceof Stop
                || thrown instanceof Jump
                || thrown instanceof RunLock.Closed) return exception;
        return Database.resultTooLarge(exception)
                .<RuntimeException>map(failure -> failure)
                .orElseGet(() -> Database.isOutOfReach(exception) ? databaseFailed(exception) : bug(exception));
    }

    /** The database is away, or another server has appended to the journal. Either way this one must stop. */
    public RunLock.Closed databaseFailed(RuntimeException cause) {
        // Not its message, which quotes the statement with the run's data in it.
        LOG.warn("Let go of the run {}: {}", run, Database.describe(cause));
        return lock.close();
    }

    Failure bug(Throwable thrown) {
        return PluginFaults.blame(thrown, RunFrame.class).orElseGet(() -> {
            LOG.error("The run {} met a fault", run, thrown);
            return new Failure(
                    Failure.INTERNAL,
                    "Sluice met a fault of its own. The server's log has the cause, under this run's id.");
        });
    }

    /** How a run ends whose action has thrown that. */
    public Event.RunFinished ending(RuntimeException thrown) {
        return switch (translate(thrown)) {
            case Failure failure -> failed(failure);
            case Stop stop when stop.isCancel() -> new Event.RunFinished(Run.Status.CANCELLED.toString(), null, null);
            case Stop stop
            when stop.by().equals(Stop.DEACTIVATED) ->
                failed(Failure.permission("The run was stopped, as its user has been deactivated."));
            case Stop stop
            when stop.by().equals(Stop.STALLED) ->
                failed(new Failure(
                        Failure.STALLED,
                        "Nothing happened in the run for %d minutes.".formatted(Stop.STALL_TIME.toMinutes())));
            case Stop stop when stop.by().equals(Stop.MEMORY) -> failed(tooLargeToResume());
            case Stop _ ->
                failed(Failure.limit("A run's log can hold at most %d MB. Split the work over several runs."
                        .formatted(Journal.MAX_MB)));
            case RuntimeException other -> throw other;
        };
    }

    public static Failure tooLargeToResume() {
        return Failure.limit("To be resumed, this run needs more than the %,d MB of memory that this server allows it."
                .formatted(MemoryBudget.HEAP.mostForOne() >> 20));
    }

    public static Event.RunFinished failed(Failure failure) {
        return new Event.RunFinished(Run.Status.FAILED.toString(), null, failure.info());
    }
}
