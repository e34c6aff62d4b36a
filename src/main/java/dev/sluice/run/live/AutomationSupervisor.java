package dev.sluice.run.live;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** Decides whether an automation's queued run may start, and is told how each one ends. */
public interface AutomationSupervisor {
    enum Verdict {
        START,
        /** It has been held back, and its flow may have been mended meanwhile. */
        START_ANEW,
        /** The run stays queued, and gets another task when that changes. */
        HOLD,
        SKIP
    }

    /** Whether the run goes no further, as a trigger started it and the installation's automations are off. */
    boolean isTurnedOff(RunOrigin origin);

    /** On a queued run that has not begun. */
    Verdict verdict(UUID automation, Instant queuedAt);

    /** The automation's action as it is published now, if that is a later version whose trigger would have queued the same run. */
    Optional<FlowContext> successor(UUID automation, FlowContext queuedWith);

    /** In the transaction that ends a form's run that had to wait, and whose sender may have left its page. */
    void formEnded(DSLContext transaction, RunInput input, Run run);

    /**
     * In the transaction that ends a run that has an automation and no caller, or any real run of a published flow that has failed.
     *
     * @param error with the details, which the run's summary lacks
     * @return the runs that its failure starts, to be queued in that transaction
     */
    List<RunInput> ended(DSLContext transaction, RunInput input, Run run, Failure.@Nullable Info error);
}
