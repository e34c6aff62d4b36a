package dev.sluice.batch;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.model.Usage;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A batch, and how far it has come.
 *
 * @param version null if it runs the draft
 * @param source where its rows come from, in words
 * @param columns the names of each row's cells
 * @param stopped why it has stopped by itself, if it has
 * @param done the rows whose rehearsal has ended, or that were cancelled before it began
 * @param rows how many have each status
 * @param conflicts the rows whose last commit or undo met one
 * @param retryable the rows that a retry would rehearse again
 * @param heldBack the calls, such as mail, that its rehearsals held back. No commit sends them
 * @param startedRuns the rehearsals that its rows started, which are committed each by itself
 * @param applying set while it is committing or undoing
 */
public record Batch(
        UUID id,
        String flow,
        String action,
        @Nullable Integer version,
        String user,
        String source,
        List<String> columns,
        Instant createdAt,
        Status status,
        @Nullable String stopped,
        int total,
        int done,
        Map<String, Integer> rows,
        int ticked,
        int conflicts,
        int retryable,
        int heldBack,
        int startedRuns,
        Usage usage,
        @Nullable Progress applying) {
    public enum Status {
        REHEARSING,
        COMMITTING,
        UNDOING,
        CANCELLED,
        DONE;

        public boolean isUnderWay() {
            return this != CANCELLED && this != DONE;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** In rows. */
    public record Progress(int done, int total) {}

    public int count(BatchRow.Status wanted) {
        return rows.getOrDefault(wanted.toString(), 0);
    }
}
