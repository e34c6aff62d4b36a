package dev.sluice.rehearsal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.data.ChangesToApply;
import dev.sluice.knowledge.MemoryVersions;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/**
 * What a commit or an undo of a run would change, with the class and property names of that catalog revision.
 *
 * @param backTo set if they restore the data to how it was at that time
 */
record ChangeSet(
        List<Change> changes, long revision, @Nullable Instant backTo) {
    /** The result of the entry that a commit or an undo adds to the journal. This is a stored format. */
    record AppliedNote(
            @JsonProperty("library") long catalogRevision,
            List<AppliedChanges.Conflict> conflicts,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> ids) {
        AppliedNote {
            ids = requireNonNullElse(ids, Map.of());
        }
    }

    static ChangeSet toCommit(PastRun past) {
        past.requireOwnChanges();
        if (!past.run().rehearsal())
            throw Failure.conflict("This run is no rehearsal, so it has saved its changes itself.");
        if (past.run().changes() != null)
            throw Failure.conflict(
                    "This rehearsal has been %s already.".formatted(past.run().changes()));
        long revision = past.started().catalogRevision();
        return new ChangeSet(past.changes(), revision, null);
    }

    static ChangeSet toUndo(PastRun past) {
        long revision = past.started().catalogRevision();
        past.requireNotContinued();
        if (past.run().changes() == Run.Fate.UNDONE) throw Failure.conflict("This run has been undone already.");
        if (!past.isApplied())
            throw Failure.conflict("This rehearsal has not been committed, so there is nothing to undo.");
        if (!past.run().rehearsal())
            return new ChangeSet(inverse(past.changes()), revision, past.run().startedAt());
        Entry commit = past.lastEntry();
        return new ChangeSet(
                inverse(commit.allChanges()), commit.outcome(AppliedNote.class).catalogRevision(), commit.at());
    }

    private static List<Change> inverse(List<Change> changes) {
        return changes.reversed().stream().map(Change::inverse).toList();
    }

    boolean undoes() {
        return backTo != null;
    }

    /** The part in Sluice's own database. */
    ChangesToApply ownPart(ChangesToApply all, DSLContext transaction) {
        ChangesToApply own = all.in(Optional.empty());
        return backTo == null
                ? own
                : own.with(own.changes().stream()
                        .map(change -> MemoryVersions.withoutRedacted(transaction, change, backTo))
                        .toList());
    }
}
