package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.RUNS;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Rehearsal;
import dev.sluice.knowledge.MemoryVersions;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.Run;
import dev.sluice.server.Database;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Commits a rehearsal's changes, and undoes a run's. */
@Service
public class RunChanges {
    /** An effect outside the data, such as an HTTP request or a started run. A rehearsal holds all but runs back, and no undo reverts one. */
    public record Call(String kind, @Nullable String node, JsonNode request) {}

    public record Committed(int committed) {}

    /** @param stays what can't be taken back */
    public record Undone(int undone, List<AppliedChanges.Conflict> conflicts, List<Call> stays) {}

    /** The result of the entry that a commit or an undo adds to the journal. This is a stored format. */
    private record AppliedNote(
            @JsonProperty("library") long catalogRevision, List<AppliedChanges.Conflict> conflicts) {}

    /**
     * Changes to apply, which use the class and property names of that catalog revision.
     *
     * @param backTo set if they restore the data to how it was at that time
     */
    private record ChangeSet(
            List<Change> changes, long revision, @Nullable Instant backTo) {
        List<Change> in(DSLContext transaction) {
            return backTo == null
                    ? changes
                    : changes.stream()
                            .map(change -> MemoryVersions.withoutRedacted(transaction, change, backTo))
                            .toList();
        }
    }

    private final Database database;
    private final PastRuns pastRuns;
    private final Catalog catalog;
    private final DataGate data;

    RunChanges(Database database, PastRuns pastRuns, Catalog catalog, DataGate data) {
        this.database = database;
        this.pastRuns = pastRuns;
        this.catalog = catalog;
        this.data = data;
    }

    public boolean mayWorkWith(User caller, UUID run) {
        return pastRuns.mayWorkWith(caller, run);
    }

    public Committed commit(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "commit a rehearsal");
        return new Committed(
                apply(caller, past, toCommit(past), Run.Fate.COMMITTED).made().size());
    }

    public Run discard(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "discard a rehearsal");
        toCommit(past);
        return database.transaction(sql -> {
            requireUnchanged(sql, past);
            return mark(sql, past, Run.Fate.DISCARDED);
        });
    }

    public Undone undo(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "undo a run");
        past.requireOwnChanges();
        AppliedChanges applied = apply(caller, past, toUndo(past), Run.Fate.UNDONE);
        return new Undone(
                applied.made().size(),
                applied.conflicts(),
                past.run().rehearsal() ? List.of() : past.calls(past::isShown));
    }

    /** The conflicts that a commit, or else an undo, would meet now. Throws if the caller could do neither. */
    List<AppliedChanges.Conflict> conflictsNow(User caller, PastRun past) {
        past.requireOwnChanges();
        past.requireEditorOfChanges();
        return dryRun(
                        caller,
                        past,
                        past.isApplied() ? toUndo(past) : toCommit(past),
                        catalog.snapshot().schema())
                .conflicts();
    }

    static List<AppliedChanges.Conflict> conflictsOfUndo(PastRun undone) {
        return undone.lastEntry().outcome(AppliedNote.class).conflicts();
    }

    /** The changes that make the data look as if that run had not happened, using the names of this schema. */
    List<Change> baseline(User caller, PastRun past, Schema schema) {
        if (past.isApplied())
            return dryRun(caller.unrestricted(), past, toUndo(past), schema).made();
        Rehearsal own = past.started().origin().rehearsal();
        return own == null || own.baseline().isEmpty()
                ? List.of()
                : dryRun(
                                caller.unrestricted(),
                                past,
                                new ChangeSet(
                                        own.baseline(),
                                        past.started().catalogRevision(),
                                        past.run().startedAt()),
                                schema)
                        .made();
    }

    private static ChangeSet toCommit(PastRun past) {
        past.requireOwnChanges();
        if (!past.run().rehearsal())
            throw Failure.conflict("This run is no rehearsal, so it has saved its changes itself.");
        if (past.run().changes() != null)
            throw Failure.conflict(
                    "This rehearsal has been %s already.".formatted(past.run().changes()));
        long revision = past.started().catalogRevision();
        return new ChangeSet(past.changes(), revision, null);
    }

    private static ChangeSet toUndo(PastRun past) {
        long revision = past.started().catalogRevision();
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

    private Schema schema(long revision) {
        return catalog.snapshot(revision).schema();
    }

    private AppliedChanges dryRun(User caller, PastRun past, ChangeSet wanted, Schema now) {
        Schema then = schema(wanted.revision());
        return Database.rolledBack(
                database.sql(),
                sql -> data.apply(
                        new SqlSession(sql),
                        caller,
                        then,
                        now,
                        wanted.in(sql),
                        past.run().id()));
    }

    private AppliedChanges apply(User caller, PastRun past, ChangeSet wanted, Run.Fate fate) {
        past.requireEditorOfChanges();
        CatalogSnapshot snapshot = catalog.snapshot();
        Schema then = schema(wanted.revision());
        UUID id = past.run().id();
        int seq = past.lastEntry().seq() + 1;
        return database.transaction(sql -> {
            requireUnchanged(sql, past);
            if (fate == Run.Fate.COMMITTED) new RunWithForks(sql).requireNoOtherIsApplied(id);
            AppliedChanges applied =
                    data.apply(new SqlSession(sql), caller, then, snapshot.schema(), wanted.in(sql), id);
            if (fate == Run.Fate.COMMITTED && !applied.conflicts().isEmpty())
                throw new Failure(
                        Failure.CONFLICT,
                        applied.conflicts().stream()
                                .limit(100)
                                .map(one -> new Problem(
                                        "",
                                        "Nothing was saved, because of the %s %s. %s"
                                                .formatted(one.objectClass(), one.id(), one.reason())))
                                .toList());
            // An undo that could revert nothing is not recorded, so it can be tried again.
            if (applied.made().isEmpty() && !applied.conflicts().isEmpty()) return applied;
            mark(sql, past, fate);
            data.announce(
                    new SqlSession(sql),
                    snapshot.schema(),
                    applied.made(),
                    new ChangeListener.Cause(id, 0, List.of(past.flowId())));
            // Stored without their values, which this caller may read but a later one may not.
            List<AppliedChanges.Conflict> spared = applied.conflicts().stream()
                    .map(one -> new AppliedChanges.Conflict(one.objectClass(), one.id(), one.reason(), Json.object()))
                    .toList();
            new JournalRows(sql, id)
                    .add(Entry.note(
                            seq, Instant.now(), Json.of(new AppliedNote(snapshot.revision(), spared)), applied.made()));
            Audit.add(
                    sql,
                    caller.name(),
                    fate == Run.Fate.COMMITTED ? Audit.Action.RUN_COMMITTED : Audit.Action.RUN_UNDONE,
                    id,
                    "%s / %s: %s, %s"
                            .formatted(
                                    past.run().flow(),
                                    past.run().action(),
                                    Texts.count(applied.made().size(), "object"),
                                    Texts.count(applied.conflicts().size(), "conflict")));
            return applied;
        });
    }

    private static void requireUnchanged(DSLContext transaction, PastRun past) {
        if (!past.lockIfUnchanged(transaction))
            throw Failure.conflict("Someone has just committed, discarded, undone or erased this run.");
    }

    private static Run mark(DSLContext transaction, PastRun past, Run.Fate fate) {
        Run marked = past.run().with(fate);
        transaction
                .update(RUNS)
                .set(RUNS.SUMMARY, Json.bytes(marked))
                .where(RUNS.ID.eq(marked.id()))
                .execute();
        return marked;
    }
}
