package dev.sluice.rehearsal;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.data.NetChanges;
import dev.sluice.data.StandInIds;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.team.Assignment;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.RecordedEffects;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.run.replay.Recording;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.memory.Memory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** A run's summary and journal, opened for someone who may work with it: an admin, or an editor of its flow whose own run it is. */
public final class PastRun {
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

    public Run run() {
        return run;
    }

    public UUID flowId() {
        return row.getFlowId();
    }

    public UUID account() {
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

    public JournalReader journal() {
        return reader;
    }

    public boolean edits(UUID flow) {
        return edits.test(flow);
    }

    /** The run whose ids it made. */
    public UUID seed() {
        return started().origin().seed().orElse(run.id());
    }

    /** Its action in that version. */
    public FlowContext on(CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version) {
        return FlowContext.of(
                snapshot,
                version,
                Named.find(version.flow().actions(), run.action())
                        .orElseThrow(() -> Failure.conflict("The %s no longer has the action %s."
                                .formatted(version.isDraft() ? "draft" : "flow", run.action()))));
    }

    /** The event that follows a copy of these entries in another run. */
    public Event.RunForked forkAfter(List<Entry> copied, int iteration) {
        long activeMs = copied.reversed().stream()
                .flatMap(entry -> Optional.ofNullable(entry.effects()).map(RecordedEffects::activeMs).stream())
                .findFirst()
                .orElse(0L);
        return new Event.RunForked(run.id(), iteration, activeMs);
    }

    /** For something that is done as its caller. */
    public void audit(DSLContext sql, User by, Audit.Action action) {
        Audit.add(sql, by.name(), action, run.id(), "%s / %s, as %s".formatted(run.flow(), run.action(), run.user()));
    }

    /** Throws if it was only part of a call, or had made-up values, so that it can't stand for a real run. */
    void requireWholeCall(String to) {
        started().origin().whyNotWholeCall().ifPresent(why -> {
            throw Failure.conflict(
                    "This rehearsal can't be %s, as it %s. Rehearse the draft from its start.".formatted(to, why));
        });
    }

    public boolean hasPins() {
        Rehearsal rehearsal = started().origin().rehearsal();
        return rehearsal != null && rehearsal.hasPins();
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

    /** A rehearsal's entries since it was forked. A run that continues another answers for that one's too. */
    Stream<Entry> ownEntries() {
        if (!run.rehearsal()) return entries();
        int forked = reader.events(1)
                .filter(entry -> entry.is(Event.RunForked.class))
                .mapToInt(Entry::seq)
                .max()
                .orElse(0);
        return entries().filter(entry -> entry.seq() > forked);
    }

    /** The run's first event. Throws unless the run has ended and still has its log. */
    public Event.RunStarted started() {
        if (!run.status().hasEnded()) throw Failure.conflict("The run has not ended yet.");
        return beginning();
    }

    /** Like {@link #started}, also for a run that is under way. */
    public Event.RunStarted beginning() {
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

    public List<Entry> whole() {
        requireWhole();
        return entries().map(Memory::kept).toList();
    }

    Recording recording() {
        requireWhole();
        requireWholeCall("replayed or kept as a test");
        return Recording.of(run, started(), entries());
    }

    void requireNotContinued() {
        if (run.changes() == Run.Fate.CONTINUED)
            throw Failure.conflict(
                    "This run has been continued. Use the run that continues it, which has this one's steps and changes too.");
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
