package dev.sluice.chat;

import dev.sluice.flow.ErrorText;
import dev.sluice.flow.NoAnswerText;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.SchemaName;
import org.jspecify.annotations.Nullable;

/** How a turn ended, as far as whoever is chatting may know. */
@SchemaName("Ending")
public record TurnEnding(Run.Status status, @Nullable TurnError error) {
    @SchemaName("Trouble")
    public record TurnError(String code, String message) {}

    /**
     * A user gets the run's error, which they could read anyway. A guest may be anyone, and gets it only if a throw node gave it an HTTP
     * status. Of a budget, a guest is told only that it is used up.
     */
    static TurnEnding of(Run run, boolean forGuest) {
        Failure.Info error = run.error();
        if (error == null) return new TurnEnding(run.status(), null);
        if (forGuest && run.ranOutOfBudget())
            return new TurnEnding(run.status(), new TurnError(Failure.LIMIT, NoAnswerText.OUT_OF_BUDGET));
        return new TurnEnding(
                run.status(),
                !forGuest || error.status() != null
                        ? new TurnError(
                                error.code(),
                                error.status() == null ? ErrorText.plain(error.message()) : error.message())
                        : new TurnError("failed", "Something went wrong, and there is no answer."));
    }

    /** For a queued turn that could not be started. */
    static TurnEnding refused(Failure why) {
        return new TurnEnding(Run.Status.SKIPPED, new TurnError(why.code(), why.getMessage()));
    }

    /** Whether the queue is paused until the person sends another message. */
    boolean holdsTheQueue() {
        return status == Run.Status.SKIPPED;
    }
}
