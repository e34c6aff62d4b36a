package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.RUNS;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.ChangesToApply;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Rehearsal;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.journal.UnconfirmedSaves;
import dev.sluice.server.Database;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    /** Is told in the transaction that commits, discards or undoes a run. */
    public interface Listener {
        /** @param spared the objects that an undo has left alone */
        void marked(DSLContext transaction, UUID run, Run.Fate fate, List<AppliedChanges.Conflict> spared);
    }

    /**
     * @param stays what can't be taken back
     * @param notes what an undo can't know of
     */
    public record Undone(
            int undone,
            List<AppliedChanges.Conflict> conflicts,
            List<Call> stays,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> notes) {}

    private final Database database;
    private final PastRuns pastRuns;
    private final Catalog catalog;
    private final DataGate data;
    private final List<Listener> listeners;

    RunChanges(Database database, PastRuns pastRuns, Catalog catalog, DataGate data, List<Listener> listeners) {
        this.listeners = listeners;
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
        past.requireWholeCall("committed");
        return new Committed(apply(caller, past, ChangeSet.toCommit(past), Run.Fate.COMMITTED)
                .made()
                .size());
    }

    public Run discard(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "discard a rehearsal");
        ChangeSet.toCommit(past);
        if (new UnconfirmedSaves(database.sql(), id)
                .all().stream().anyMatch(save -> data.outcome(save.receipt()) == ExternalTransaction.Outcome.COMMITTED))
            throw Failure.conflict(
                    "A commit of this rehearsal was cut short after it had saved to a connected database. Commit it again, which saves only the rest.");
        return database.transaction(sql -> {
            requireUnchanged(sql, past);
            return mark(sql, past.run(), Run.Fate.DISCARDED, List.of());
        });
    }

    /** For an ended rehearsal that another takes the place of. The transaction must have locked it. */
    public void discardReplaced(DSLContext transaction, UUID id) {
        if (!new UnconfirmedSaves(transaction, id).all().isEmpty())
            throw Failure.conflict(
                    "A commit of its earlier rehearsal is under way, or was cut short. Finish that on the rehearsal's page.");
        RunRows.find(transaction, RUNS.ID.eq(id))
                .map(RunRows::summary)
                .filter(run -> run.changes() == null)
                .ifPresent(run -> mark(transaction, run, Run.Fate.DISCARDED, List.of()));
    }

    /** Its changes are another run's from now on. */
    public void markContinued(DSLContext transaction, PastRun past) {
        requireUnchanged(transaction, past);
        mark(transaction, past.run(), Run.Fate.CONTINUED, List.of());
    }

    public Undone undo(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "undo a run");
        past.requireOwnChanges();
        AppliedChanges applied = apply(caller, past, ChangeSet.toUndo(past), Run.Fate.UNDONE);
        return new Undone(
                applied.made().size(),
                applied.conflicts(),
                past.run().rehearsal() ? List.of() : past.calls(past::isShown),
                DatabaseNotes.ofUndo(catalog.snapshot().schema(), applied.made()));
    }

    /** The conflicts that a commit, or else an undo, would meet now. Throws if the caller could do neither. */
    List<AppliedChanges.Conflict> conflictsNow(User caller, PastRun past) {
        past.requireOwnChanges();
        past.requireWholeCall("committed");
        past.requireNotContinued();
        past.requireEditorOfChanges();
        return dryRun(
                        caller,
                        past,
                        past.isApplied() ? ChangeSet.toUndo(past) : ChangeSet.toCommit(past),
                        catalog.snapshot().schema())
                .conflicts();
    }

    static List<AppliedChanges.Conflict> conflictsOfUndo(PastRun undone) {
        return undone.lastEntry().outcome(ChangeSet.AppliedNote.class).conflicts();
    }

    /** The changes that make the data look as if that run had not happened, using the names of this schema. */
    public List<Change> baseline(User caller, PastRun past, Schema schema) {
        past.requireNotContinued();
        if (past.isApplied())
            return dryRun(caller.unrestricted(), past, ChangeSet.toUndo(past), schema)
                    .made();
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

    private ChangesToApply toApply(User caller, PastRun past, ChangeSet wanted, Schema now) {
        return new ChangesToApply(
                        caller,
                        catalog.snapshot(wanted.revision()).schema(),
                        now,
                        wanted.changes(),
                        past.run().id(),
                        wanted.undoes())
                .following(wanted.undoes() ? Map.of() : idsMadeAbove(caller, past));
    }

    /** A rehearsal that another has started may use that one's new objects, whose keys were made when that was committed. */
    private Map<String, String> idsMadeAbove(User caller, PastRun past) {
        UUID parentId = past.run().parent();
        if (parentId == null || past.started().origin().depth() == 0) return Map.of();
        return Failure.attempt(() -> {
                    PastRun parent = pastRuns.open(caller.unrestricted(), parentId, "commit a rehearsal");
                    Map<String, String> ids = new HashMap<>(idsMadeAbove(caller, parent));
                    if (parent.run().changes() == Run.Fate.COMMITTED)
                        ids.putAll(parent.lastEntry()
                                .outcome(ChangeSet.AppliedNote.class)
                                .ids());
                    return ids;
                })
                .orElse(Map.of());
    }

    private AppliedChanges dryRun(User caller, PastRun past, ChangeSet wanted, Schema now) {
        ChangesToApply all = toApply(caller, past, wanted, now);
        try (var external = new ExternalChanges(database, data, all.run(), all.undoes())) {
            return external.tryOut(all)
                    .and(Database.rolledBack(
                            database.sql(), sql -> data.apply(new SqlSession(sql), wanted.ownPart(all, sql))));
        }
    }

    private AppliedChanges apply(User caller, PastRun past, ChangeSet wanted, Run.Fate fate) {
        past.requireEditorOfChanges();
        CatalogSnapshot snapshot = catalog.snapshot();
        ChangesToApply all = toApply(caller, past, wanted, snapshot.schema());
        int seq = past.lastEntry().seq() + 1;
        try (var external = new ExternalChanges(database, data, all.run(), all.undoes())) {
            var cause = new ChangeListener.Cause(all.run(), 0, List.of(past.flowId()));
            AppliedChanges elsewhere = external.apply(all, cause);
            return database.transaction(sql -> {
                requireUnchanged(sql, past);
                if (fate == Run.Fate.COMMITTED) new RunWithForks(sql).requireNoOtherIsApplied(all.run());
                AppliedChanges own =
                        data.apply(new SqlSession(sql), wanted.ownPart(all, sql).following(elsewhere.ids()));
                AppliedChanges applied = elsewhere.and(own);
                if (fate == Run.Fate.COMMITTED) requireNoConflict(applied);
                // An undo that could revert nothing is not recorded, so it can be tried again.
                if (applied.made().isEmpty() && !applied.conflicts().isEmpty()) return applied;
                mark(sql, past.run(), fate, applied.conflicts());
                data.announce(new SqlSession(sql), snapshot.schema(), own.made(), cause);
                new JournalRows(sql, all.run()).add(note(seq, snapshot, applied));
                audit(sql, caller, past.run(), fate, applied);
                external.commit(sql);
                return applied;
            });
        }
    }

    private static void requireNoConflict(AppliedChanges applied) {
        if (applied.conflicts().isEmpty()) return;
        throw new Failure(
                Failure.CONFLICT,
                applied.conflicts().stream()
                        .limit(100)
                        .map(one -> new Problem(
                                "",
                                "Nothing was saved, because of the %s %s. %s"
                                        .formatted(one.objectClass(), one.id(), one.reason())))
                        .toList());
    }

    private static Entry note(int seq, CatalogSnapshot snapshot, AppliedChanges applied) {
        // Stored without their values, which this caller may read but a later one may not.
        List<AppliedChanges.Conflict> spared = applied.conflicts().stream()
                .map(one -> new AppliedChanges.Conflict(one.objectClass(), one.id(), one.reason(), Json.object()))
                .toList();
        return Entry.note(
                seq,
                Instant.now(),
                Json.of(new ChangeSet.AppliedNote(snapshot.revision(), spared, applied.ids())),
                applied.made());
    }

    private static void audit(DSLContext sql, User caller, Run run, Run.Fate fate, AppliedChanges applied) {
        Audit.add(
                sql,
                caller.name(),
                fate == Run.Fate.COMMITTED ? Audit.Action.RUN_COMMITTED : Audit.Action.RUN_UNDONE,
                run.id(),
                "%s / %s: %s, %s"
                        .formatted(
                                run.flow(),
                                run.action(),
                                Texts.count(applied.made().size(), "object"),
                                Texts.count(applied.conflicts().size(), "conflict")));
    }

    private static void requireUnchanged(DSLContext transaction, PastRun past) {
        if (!past.lockIfUnchanged(transaction))
            throw Failure.conflict("Someone has just committed, discarded, undone, continued or erased this run.");
    }

    private Run mark(DSLContext transaction, Run run, Run.Fate fate, List<AppliedChanges.Conflict> spared) {
        Run marked = run.with(fate);
        transaction
                .update(RUNS)
                .set(RUNS.SUMMARY, Json.bytes(marked))
                .where(RUNS.ID.eq(marked.id()))
                .execute();
        if (fate != Run.Fate.CONTINUED)
            listeners.forEach(listener -> listener.marked(transaction, marked.id(), fate, spared));
        return marked;
    }
}
