package dev.sluice.batch;

import dev.sluice.value.Failure;
import java.time.Duration;
import java.time.Instant;

/** Puts off a row whose failure may pass, such as a deadlock or a connected database that is away. The rows after it wait too. */
final class RowTries {
    /** The pauses double, and add up to about half a minute. */
    private static final int MAX_PAUSES = 8;

    private static final Duration FIRST_PAUSE = Duration.ofMillis(125);

    private int row;
    private int pauses;
    private Instant due = Instant.MIN;

    boolean isDue() {
        return !Instant.now().isBefore(due);
    }

    /** Gives false if the failure is final. */
    boolean putOff(int number, RuntimeException thrown) {
        if (number != row) pauses = 0;
        row = number;
        if (!(thrown instanceof Failure failure) || failure.info().passingMs() == null || pauses == MAX_PAUSES) {
            pauses = 0;
            return false;
        }
        due = Instant.now().plus(FIRST_PAUSE.multipliedBy(1L << pauses++));
        return true;
    }
}
