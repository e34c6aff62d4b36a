package dev.sluice.batch;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One row of a batch, with what its rehearsal did.
 *
 * @param number its row in the sheet, or its place among the class's objects
 * @param cells one for each of the batch's columns. None once its run has been erased
 * @param error why its rehearsal failed, or can't be committed at all
 * @param conflict why its last commit was refused, or what its undo had to leave alone
 * @param changed how many objects it changes
 * @param changes the first of those that the caller may see
 * @param conflicts those that a commit would meet now. They are looked for only while the batch is not under way
 */
public record BatchRow(
        int number,
        List<JsonNode> cells,
        Status status,
        @Nullable UUID run,
        @Nullable JsonNode result,
        @Nullable String error,
        @Nullable String conflict,
        boolean ticked,
        int changed,
        List<Change> changes,
        List<AppliedChanges.Conflict> conflicts,
        int heldBack,
        int startedRuns,
        Usage usage) {
    public enum Status {
        PENDING,
        RUNNING,
        /** For a time, or for its turn. */
        WAITING,
        /** It waits for someone's answer. */
        APPROVAL,
        SUCCEEDED,
        FAILED,
        CANCELLED,
        COMMITTED,
        DISCARDED,
        UNDONE;

        static Status of(String word) {
            return valueOf(word.toUpperCase(Locale.ROOT));
        }

        static Status of(Run.Fate fate) {
            return of(fate.toString());
        }

        public boolean hasEnded() {
            return compareTo(APPROVAL) > 0;
        }

        /** Whether its rehearsal has ended, and nothing has been done with its changes. */
        public boolean isOpen() {
            return this == SUCCEEDED || this == FAILED || this == CANCELLED;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Which rows to list, or to tick. */
    public enum Selection {
        ALL,
        TICKED,
        CHANGING,
        FAILED,
        CONFLICT,
        APPROVAL,
        COMMITTED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public boolean canBeTicked() {
        return status.isOpen() && changed > 0 && !cells.isEmpty();
    }
}
