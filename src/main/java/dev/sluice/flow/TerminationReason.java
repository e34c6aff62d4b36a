package dev.sluice.flow;

import dev.sluice.value.Texts;
import dev.sluice.value.shape.Labelled;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Why an agent stopped. */
public enum TerminationReason implements Labelled {
    COMPLETED,
    USER_INPUT,
    MAX_ITERATIONS,
    MAX_FAILURES,
    TIMEOUT,
    TIER_LIMIT,
    ABORTED,
    ERROR;

    /** Whether the agent ended its turn by itself. */
    public boolean isWhole() {
        return this == COMPLETED || this == USER_INPUT;
    }

    public boolean isLimit() {
        return this == MAX_ITERATIONS || this == MAX_FAILURES || this == TIMEOUT || this == TIER_LIMIT;
    }

    @Override
    public String label() {
        return switch (this) {
            case COMPLETED -> "Completed";
            case USER_INPUT -> "Asked a question";
            case MAX_ITERATIONS -> "Out of iterations";
            case MAX_FAILURES -> "Too many failed calls";
            case TIMEOUT -> "Out of time";
            case TIER_LIMIT -> "Out of budget";
            case ABORTED -> "Stopped";
            case ERROR -> "Error";
        };
    }

    /** @param word as the API and the journal have it */
    public static String labelOf(String word) {
        return of(word).map(TerminationReason::label).orElseGet(() -> Texts.label(word));
    }

    public static Optional<TerminationReason> of(@Nullable String word) {
        return Stream.of(values())
                .filter(reason -> reason.toString().equals(word))
                .findFirst();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
