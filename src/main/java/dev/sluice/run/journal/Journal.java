package dev.sluice.run.journal;

import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.server.jooq.Tables.JOURNAL;

import dev.sluice.data.Change;
import dev.sluice.flow.Event;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.io.output.ThresholdingOutputStream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;

/**
 * A run's journal, as its server appends to it. Entries gather in a buffer, and a commit stores them with the run's summary in
 * one statement. The primary key fences: once another server has appended, our next commit fails. Its user must
 * hold the run's lock.
 */
public final class Journal {
    public static final int MAX_MB = 512;
    private static final int MAX_ENTRY_MB = 128;
    private static final int BUFFER_ENTRIES = 1_000;
    private static final int BUFFER_BYTES = 4 << 20;
    private static final Duration SUMMARY_LAG = Duration.ofMillis(500);

    /** Whose run it is. */
    public record Owners(
            UUID flow,
            UUID user,
            @Nullable UUID automation,
            @Nullable UUID conversation,
            boolean isPrivate,
            long server) {}

    private final UUID runId;
    private final Owners owners;
    private final RunSummaryBuilder summary;
    private ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private List<Entry> events = new ArrayList<>();
    /** The objects that the buffer's entries have changed. */
    private final Set<String> changed = new HashSet<>();

    private int committed;
    private int appended;
    private long size;
    private Run.@Nullable Status storedStatus;
    private long summarisedAt;

    private final @Nullable InMemoryJournal inMemory;

    /** @param inMemory takes the commits in place of the database */
    public Journal(Run start, Owners owners, @Nullable InMemoryJournal inMemory) {
        this.inMemory = inMemory;
        this.runId = start.id();
        this.owners = owners;
        summary = new RunSummaryBuilder(start);
    }

    /** Takes note of an entry that an earlier owner committed. */
    public void restore(Entry entry) {
        entry.asEvent().ifPresent(event -> summary.add(entry, event));
        size += Json.bytes(entry).length;
        appended = entry.seq();
        committed = appended;
    }

    public int nextSeq() {
        return appended + 1;
    }

    /** Throws {@code limit}, and appends nothing, if the entry can't be stored. */
    public void append(Entry entry, @Nullable Event event) {
        var bytes = new ByteArrayOutputStream();
        try {
            // Values can share parts, so one that is small in memory may be vast when it is written out.
            Json.MAPPER.writeValue(
                    new ThresholdingOutputStream(
                            MAX_ENTRY_MB << 20,
                            _ -> {
                                throw new IOException();
                            },
                            _ -> bytes),
                    entry);
        } catch (JacksonException e) {
            boolean deep =
                    e instanceof StreamConstraintsException || e.getCause() instanceof StreamConstraintsException;
            if (!deep && !(e.getCause() instanceof IOException)) throw e;
            throw Failure.limit(
                    deep
                            ? "A value is nested too deeply to keep."
                            : "One step can produce at most %d MB.".formatted(MAX_ENTRY_MB));
        }
        buffer.writeBytes(appended == committed ? EntryBatch.OPENING : new byte[] {','});
        buffer.writeBytes(bytes.toByteArray());
        size += bytes.size();
        appended++;
        if (!summary.isRehearsal()) entry.allChanges().forEach(change -> changed.add(change.id()));
        if (event == null) return;
        summary.add(entry, event);
        events.add(entry);
        if (event instanceof Event.AgentStarted
                || event instanceof Event.AgentFinished
                || event instanceof Event.Responded) storedStatus = null;
    }

    public boolean isStored() {
        return committed > 0;
    }

    public boolean hasUncommitted() {
        return appended > committed;
    }

    public boolean needsCommit() {
        return appended - committed >= BUFFER_ENTRIES || buffer.size() >= BUFFER_BYTES;
    }

    public boolean isFull() {
        return size > (long) MAX_MB << 20;
    }

    public EntryBatch commit(DSLContext transaction) {
        return commit(commit -> commit.store(transaction));
    }

    public EntryBatch commit(GroupCommit group) {
        return commit(group::store);
    }

    /** For a run that is in memory. */
    public EntryBatch commit() {
        return commit(_ -> {
            throw new IllegalStateException("This run is not in memory");
        });
    }

    private EntryBatch commit(Consumer<JournalCommit> store) {
        buffer.writeBytes(EntryBatch.CLOSING);
        var batch = new EntryBatch(committed + 1, buffer.toByteArray(), events);
        // Rewriting the row is the dearer half of a commit, and only lists look at it in between.
        boolean isSummarised =
                summary.status() != storedStatus || System.nanoTime() - summarisedAt >= SUMMARY_LAG.toNanos();
        if (inMemory != null) inMemory.add(batch, summary());
        else
            store.accept(new JournalCommit(
                    runId, batch.firstSeq(), batch.bytes(), changed, isSummarised ? summary.row(owners) : null));
        if (isSummarised) {
            storedStatus = summary.status();
            summarisedAt = System.nanoTime();
        }
        changed.clear();
        buffer = new ByteArrayOutputStream();
        events = new ArrayList<>();
        committed = appended;
        return batch;
    }

    public void erase(DSLContext transaction) {
        if (inMemory != null) inMemory.erase();
        erase(transaction, List.of(runId));
    }

    /** For what is done with a run after it has ended. The primary key refuses a second entry of the same {@code seq}. */
    public static void add(DSLContext transaction, UUID run, Entry entry) {
        new JournalCommit(
                        run,
                        entry.seq(),
                        EntryBatch.bytesOf(entry),
                        entry.allChanges().stream().map(Change::id).collect(Collectors.toSet()),
                        null)
                .store(transaction);
    }

    /** For a run that has only been queued. */
    public static void replaceOnlyCommit(DSLContext transaction, UUID run, List<Entry> entries) {
        transaction
                .update(JOURNAL)
                .set(JOURNAL.ENTRIES, EntryBatch.bytesOf(entries.toArray(Entry[]::new)))
                .where(JOURNAL.RUN_ID.eq(run), JOURNAL.SEQ.eq(1))
                .execute();
    }

    /** Empties every commit, and drops what people were asked and the files that were kept for an undo. The rows stay, as they are what keeps an earlier owner from appending. */
    public static void erase(DSLContext transaction, List<UUID> runs) {
        transaction.deleteFrom(APPROVALS).where(APPROVALS.RUN_ID.in(runs)).execute();
        transaction
                .deleteFrom(FILES)
                .where(FILES.RUN_ID.in(runs), FILES.KEPT.isTrue())
                .execute();
        transaction
                .update(JOURNAL)
                .set(JOURNAL.ENTRIES, EntryBatch.bytesOf())
                .setNull(JOURNAL.OBJECTS)
                .where(JOURNAL.RUN_ID.in(runs))
                .execute();
    }

    public Run summary() {
        return summary.summary();
    }

    /** The one that finished last, and so no agent that another called. */
    public Event.@Nullable AgentFinished lastAgent() {
        return summary.lastAgent();
    }
}
