package dev.sluice.chat;

import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.SchemaName;
import org.jspecify.annotations.Nullable;

/** How a turn ended, as far as whoever is chatting may know. */
@SchemaName("Ending")
public record TurnEnding(Run.Status status, @Nullable TurnError error) {
    @SchemaName("Trouble")
    public record TurnError(String code, String message) {}

    /** A user could read the run's error anyway. A guest may be anyone, and gets only what a throw meant for callers. */
    static TurnEnding of(Run run, boolean forGuest) {
        Failure.Info error = run.error();
        if (error == null) return new TurnEnding(run.status(), null);
        return new TurnEnding(
                run.status(),
                !forGuest || error.status() != null
                        ? new TurnError(error.code(), error.message())
                        : new TurnError("failed", "Something went wrong, and there is no answer."));
    }

    /** For a next turn that could not even start. */
    static TurnEnding refused(Failure why) {
        return new TurnEnding(Run.Status.SKIPPED, new TurnError(why.code(), why.getMessage()));
    }

    /** What is queued then stays so until the person sends again. */
    boolean holdsTheQueue() {
        return status == Run.Status.SKIPPED;
    }
}
