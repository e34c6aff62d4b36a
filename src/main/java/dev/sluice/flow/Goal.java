package dev.sluice.flow;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a chat's agent keeps working on, turn after turn. This is a stored format: add to it, and change nothing.
 *
 * @param turns how many the verifier has judged
 * @param maxTurns known once it has judged one
 * @param reason the verifier's, for its latest verdict
 */
public record Goal(
        String text,
        Status status,
        int turns,
        @Nullable Integer maxTurns,
        @Nullable String reason) {
    public enum Status {
        ACTIVE,
        PAUSED,
        MET,
        CAPPED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Goal of(String text) {
        return new Goal(text, Status.ACTIVE, 0, null, null);
    }

    public Goal now(Status other) {
        return new Goal(text, other, turns, maxTurns, reason);
    }

    /** A verifier may quote what the tools returned. */
    public Goal withoutReason() {
        return new Goal(text, status, turns, maxTurns, null);
    }

    public Goal judged(boolean met, String why, int most) {
        return new Goal(
                text, met ? Status.MET : turns + 1 >= most ? Status.CAPPED : Status.ACTIVE, turns + 1, most, why);
    }

    /** What the model is told of it. */
    public String briefing() {
        return "Your goal: %s\n\nKeep working until it is met. Each time you stop, a verifier checks what your tools have really done."
                .formatted(text);
    }
}
