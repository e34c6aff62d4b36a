package dev.sluice.run.journal;

import dev.sluice.flow.Event;
import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A run's journal, as its server appends to it. Entries gather in a buffer, and a commit stores them with the run's summary in
 * one statement. The primary key fences: once another server has appended, our next commit fails. Its user must
 * hold the run's lock.
 */
public final class Journal {
    public static final int MAX_MB = 512;

    private static final int BUFFER_ENTRIES = 1_000;
    private static final int BUFFER_BYTES = 256 << 10;
    /** Followers read larger events from the journal, so that one who has stalled holds little. */
    private static final int HANDED_OVER_BYTES = 64 << 10;

    /** How often the buffer is in memory on its way to the database. */
    private static final int COPIES = 2;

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
    private final MemoryAccount memory;
    private final EntryEncoder encoder;
    private @Nullable ChatHistory unstoredHistory;
    private @Nullable String input;

    private List<StoredEntry> buffer = new ArrayList<>();
    private List<Entry> events = new ArrayList<>();
    private List<byte[]> eventsAsJson = new ArrayList<>();
    private long bufferBytes;
    private long eventBytes;
    private long counted;

    /** The objects that the buffer's entries have changed. */
    private final Set<String> changed = new HashSet<>();

    private int committed;
    private int appended;
    private long size;
    private Run.@Nullable Status storedStatus;
    private long summarisedAt;

    private final @Nullable InMemoryJournal inMemory;

    /**
     * @param inMemory takes the commits in place of the database
     * @param history for a turn of a chat that has just begun
     */
    public Journal(
            Run start,
            Owners owners,
            MemoryAccount memory,
            @Nullable InMemoryJournal inMemory,
            @Nullable ChatHistory history) {
        this.inMemory = inMemory;
        this.memory = memory;
        this.runId = start.id();
        this.owners = owners;
        summary = new RunSummaryBuilder(start);
        encoder = history == null ? new EntryEncoder() : new EntryEncoder(Memory.scoped(history::json));
        if (history != null && inMemory != null) inMemory.keep(history);
        else unstoredHistory = history;
    }

    /** What lists show of the run's params. It is stored once, with the first commit. */
    public void describeInput(String snippet) {
        input = snippet;
    }

    /** Takes note of an entry that an earlier owner committed. */
    public void restore(StoredEntry stored, Entry entry) {
        entry.asEvent().ifPresent(event -> summary.add(entry, event));
        size += stored.has(StoredEntry.PATCH) ? stored.payload().length : stored.length();
        skipTo(entry.seq());
    }

    /** The next entry comes after that one, which an earlier owner committed. */
    public void skipTo(int seq) {
        appended = seq;
        committed = seq;
    }

    public int nextSeq() {
        return appended + 1;
    }

    /** Throws {@code limit}, and appends nothing, if the entry can't be stored. */
    public void append(Entry entry, @Nullable Event event) {
        EntryEncoder.Encoded encoded;
        long weight;
        try (var _ = Memory.scope()) {
            encoded = encoder.encode(entry);
            // The run's row has these two once more.
            boolean isInRow = event instanceof Event.RunFinished || event instanceof Event.Responded;
            weight = encoded.stored().weight() + (isInRow ? encoded.stored().length() : 0L);
            if (weight > CountedBuffer.FREE)
                Memory.take(COPIES * weight - encoded.stored().weight());
        } catch (RuntimeException e) {
            // No later entry may refer to this one.
            encoder.forget();
            throw e;
        }
        buffer.add(encoded.stored());
        bufferBytes += weight;
        size += encoded.size();
        appended++;
        byte[] json = encoded.json();
        if (event != null) eventBytes += encoded.stored().length();
        if (event != null && json != null && eventBytes <= HANDED_OVER_BYTES) eventsAsJson.add(json);
        recount();
        if (!summary.isRehearsal())
            entry.allChanges()
                    .forEach(change -> changed.add(change.key().indexed().toString()));
        if (event == null) return;
        summary.add(entry, event);
        events.add(entry);
        if (event instanceof Event.AgentStarted
                || event instanceof Event.AgentFinished
                || event instanceof Event.Responded) storedStatus = null;
    }

    /** What the encoder holds can be done without. */
    private void recount() {
        long needed = COPIES * bufferBytes;
        long more = needed + encoder.weight() - counted;
        if (more > 0 && memory.tryTake(more)) {
            counted += more;
            return;
        }
        if (more > 0) encoder.forget();
        long change = needed + encoder.weight() - counted;
        memory.add(change);
        counted += change;
    }

    public boolean isStored() {
        return committed > 0;
    }

    public boolean hasUncommitted() {
        return appended > committed;
    }

    public boolean needsCommit() {
        return appended - committed >= BUFFER_ENTRIES || Math.max(bufferBytes, eventBytes / 4) >= BUFFER_BYTES;
    }

    public boolean isFull() {
        return size > (long) MAX_MB << 20;
    }

    public EntryBatch commit(DSLContext transaction) {
        return commit(commit -> {
            if (unstoredHistory != null) unstoredHistory.store(transaction, runId);
            unstoredHistory = null;
            commit.store(transaction);
        });
    }

    public EntryBatch commit(GroupCommit group) {
        if (unstoredHistory != null) throw new IllegalStateException("A chat's turn is stored in a transaction");
        return commit(group::store);
    }

    /** For a run that is in memory. */
    public EntryBatch commit() {
        return commit(_ -> {
            throw new IllegalStateException("This run is not in memory");
        });
    }

    private EntryBatch commit(Consumer<JournalCommit> store) {
        var batch =
                new EntryBatch(committed + 1, buffer, events, eventBytes <= HANDED_OVER_BYTES ? eventsAsJson : null);
        // Rewriting the row is the dearer half of a commit, and only lists look at it in between.
        boolean isSummarised =
                summary.status() != storedStatus || System.nanoTime() - summarisedAt >= SUMMARY_LAG.toNanos();
        if (inMemory != null) inMemory.add(batch, summary());
        else
            store.accept(new JournalCommit(
                    runId,
                    batch.firstSeq(),
                    EntryBatch.bytesOf(buffer),
                    changed,
                    isSummarised ? summary.row(owners, isStored() ? null : input) : null));
        if (isSummarised) {
            storedStatus = summary.status();
            summarisedAt = System.nanoTime();
        }
        changed.clear();
        buffer = new ArrayList<>();
        events = new ArrayList<>();
        eventsAsJson = new ArrayList<>();
        bufferBytes = 0;
        eventBytes = 0;
        committed = appended;
        recount();
        return batch;
    }

    public void erase(DSLContext transaction) {
        if (inMemory != null) inMemory.erase();
        JournalRows.erase(transaction, List.of(runId));
    }

    /** For a run that this server is done with. */
    public void close() {
        encoder.forget();
        memory.add(-counted);
        counted = 0;
    }

    public Run summary() {
        return summary.summary();
    }

    /** The one that finished last, and so no agent that another called. */
    public Event.@Nullable AgentFinished lastAgent() {
        return summary.lastAgent();
    }
}
