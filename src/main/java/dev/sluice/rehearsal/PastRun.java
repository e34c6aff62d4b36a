package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.data.Change;
import dev.sluice.data.NetChanges;
import dev.sluice.data.StandInIds;
import dev.sluice.flow.Event;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.team.Assignment;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.run.replay.Recording;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** A run's summary and journal, opened for someone who may work with it: an admin, or an editor of its flow whose own run it is. */
final class PastRun {
    private final Run run;
    private final RunsRecord row;
    private final JournalReader reader;
    private final Predicate<@Nullable UUID> mayOpen;

    private final Predicate<UUID> edits;
    private Event.@Nullable RunStarted started;

    /** Both predicates take a flow's id. */
    PastRun(Run run, RunsRecord row, JournalReader reader, Predicate<@Nullable UUID> mayOpen, Predicate<UUID> edits) {
        this.edits = edits;
        this.run = run;
        this.row = row;
        this.reader = reader;
        this.mayOpen = mayOpen;
    }

    Run run() {
        return run;
    }

    UUID flowId() {
        return row.getFlowId();
    }

    UUID account() {
        return row.getUserId();
    }

    /** Locks the run until the transaction ends, and returns whether it is unchanged since it was read. */
    boolean lockIfUnchanged(DSLContext transaction) {
        return transaction
                .select(RUNS.SUMMARY)
                .from(RUNS)
                .where(RUNS.ID.eq(run.id()))
                .forNoKeyUpdate()
                .fetchOptional(RUNS.SUMMARY)
                .filter(summary -> Arrays.equals(summary, row.getSummary()))
                .isPresent();
    }

    Stream<Entry> entries() {
        return reader.entries();
    }

    boolean isShown(Entry entry) {
        return mayOpen.test(entry.flow());
    }

    /** Someone who may only call a flow must get all of its effects or none. They can't, say, commit its writes without its payment. */
    void requireEditorOf(Stream<Entry> parts, String to) {
        if (parts.anyMatch(entry -> entry.flow() != null && !edits.test(entry.flow())))
            throw Failure.permission(
                    "This run called a flow that you don't edit. Only an admin, or an editor of both, may %s."
                            .formatted(to));
    }

    /** Its entries since it was forked, or all of them. */
    Stream<Entry> ownEntries() {
        int forked = reader.events(1)
                .filter(entry -> entry.is(Event.RunForked.class))
                .mapToInt(Entry::seq)
                .max()
                .orElse(0);
        return entries().filter(entry -> entry.seq() > forked);
    }

    /** The run's first event. Throws unless the run has ended and still has its log. */
    Event.RunStarted started() {
        if (!run.status().hasEnded()) throw Failure.conflict("The run has not ended yet.");
        if (started == null)
            started = reader.first()
                    .orElseThrow(
                            () -> Failure.conflict(
                                    "No log was kept of this run: it has been erased, or an action that it reached has its logs turned off."))
                    .outcome(Event.RunStarted.class);
        return started;
    }

    void requireOwnChanges() {
        RunOrigin origin = started().origin();
        Assignment.Work work = origin.work();
        // At depth 0 it is a worker that someone has run again by itself.
        if (work != null && work.isAwaited() && origin.depth() > 0)
            throw Failure.conflict(
                    "A worker's changes are part of its parent's. Commit or undo the run %s.".formatted(run.parent()));
    }

    /** For a replay or a fork. Throws if the caller may not see all of the journal. */
    void requireWhole() {
        started();
        if (!entries().allMatch(this::isShown))
            throw Failure.permission("This run went through a flow that you may not open.");
        if (run.status() == Run.Status.SKIPPED || reader.stored(1).allMatch(StoredEntry::isNote))
            throw Failure.conflict("This run ended before it did anything.");
    }

    List<Entry> whole() {
        requireWhole();
        return entries().map(Memory::kept).toList();
    }

    Recording recording() {
        requireWhole();
        return Recording.of(run, started(), entries());
    }

    /** Whether its changes are in the database. */
    boolean isApplied() {
        return run.rehearsal() ? run.changes() == Run.Fate.COMMITTED : run.changes() == null;
    }

    /** The net changes that the run itself made or staged, without those of a later commit or undo. */
    List<Change> changes() {
        return changesIn(entries());
    }

    static List<Change> changesIn(Stream<Entry> entries) {
        return NetChanges.of(
                entries.filter(entry -> !entry.isNote()).flatMap(entry -> Memory.kept(entry.allChanges()).stream()));
    }

    /** The changes that the caller may see. Those of a rehearsal that has been committed have the keys that were made then. */
    List<Change> shownChanges() {
        Map<String, String> ids = new HashMap<>();
        if (run.rehearsal() && run.changes() != null)
            entries()
                    .filter(entry -> entry.isNote() && !entry.allChanges().isEmpty())
                    .forEach(note ->
                            ids.putAll(note.outcome(ChangeSet.AppliedNote.class).ids()));
        return changesIn(entries().filter(this::isShown)).stream()
                .map(change -> StandInIds.replaced(change, ids))
                .map(change -> change.shown().withoutBytes())
                .toList();
    }

    /** Of the changes that the caller may see, those that would write a file's content. Once that is saved, its class's grants decide. */
    List<Change> rehearsedFiles() {
        if (!run.rehearsal() || run.changes() != null) return List.of();
        return changesIn(entries().filter(this::isShown)).stream()
                .filter(change -> change.bytes() != null && change.bytes().after() != null)
                .toList();
    }

    List<RunChanges.Call> calls(Predicate<Entry> wanted) {
        return ownEntries()
                .filter(wanted)
                .flatMap(entry -> entry.exchanges().stream()
                        .filter(Exchange::changesOutside)
                        .map(exchange ->
                                new RunChanges.Call(exchange.gate(), entry.node(), Memory.kept(exchange.request()))))
                .toList();
    }

    void requireEditorOfChanges() {
        requireEditorOf(
                entries().filter(entry -> !entry.allChanges().isEmpty()), "commit or undo what that one changed");
    }

    Entry lastEntry() {
        List<StoredEntry> end = reader.end();
        if (end.isEmpty()) throw Failure.conflict("Someone has just erased this run.");
        return reader.decode(end.getLast(), Entry.class);
    }
}
