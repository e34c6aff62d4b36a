package dev.sluice.run.journal;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryScope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.DSLContext;

/** Reads a run's journal a page at a time. It holds one page, and the latest entries that others may refer to. */
public final class JournalReader {
    private static final int CACHED_BYTES = 1 << 20;

    /** Where the commits are. Each method gives whole commits, in order. */
    public interface Source {
        /** From the one that has this entry. Past the end, none that has it. */
        List<StoredEntry> from(int seq);

        /** Up to the one that has this entry, or to the last. */
        List<StoredEntry> upTo(int seq);

        /** That of a chat's turn. */
        byte[] history();
    }

    private final Source source;

    /** What it holds counts here, as it outlasts the scopes in which it is read. */
    private final MemoryScope holder;

    /** By {@code seq}, the JSON of patches that have been applied. */
    private final SequencedMap<Integer, byte[]> applied = new LinkedHashMap<>();

    private List<StoredEntry> page = List.of();
    private long held;

    public JournalReader(Source source, MemoryScope holder) {
        this.source = source;
        this.holder = holder;
    }

    public static JournalReader of(DSLContext sql, UUID run) {
        return new JournalReader(new JournalRows(sql, run), Memory.current());
    }

    static Failure erased() {
        return Failure.conflict("The run's log has been erased or deleted while it was being read.");
    }

    /** Some of them, from this entry on. None, past the end. */
    public synchronized List<StoredEntry> read(int fromSeq) {
        if (onPage(fromSeq).isEmpty()) load(() -> source.from(fromSeq));
        return page.stream().filter(entry -> entry.seq() >= fromSeq).toList();
    }

    /** Whether only the run's summary was kept. */
    public synchronized boolean isErased() {
        load(() -> source.from(1));
        return page.isEmpty();
    }

    /** All of them from this entry on, read as they are asked for. */
    public Stream<StoredEntry> stored(int fromSeq) {
        return Stream.iterate(
                        read(fromSeq),
                        some -> !some.isEmpty(),
                        some -> read(some.getLast().seq() + 1))
                .flatMap(List::stream);
    }

    /** Each counts only until the next is read. Whoever keeps one must count it. */
    public Stream<Entry> entries() {
        return entries(1);
    }

    public Stream<Entry> entries(int fromSeq) {
        return decoded(stored(fromSeq));
    }

    /** Like {@link #entries}, and without the cost of those that are no events. */
    public Stream<Entry> events(int fromSeq) {
        return decoded(stored(fromSeq).filter(StoredEntry::isEvent));
    }

    private Stream<Entry> decoded(Stream<StoredEntry> entries) {
        return entries.mapMulti((stored, next) -> {
            MemoryScope reading = Memory.current();
            try (var _ = Memory.scope()) {
                Entry entry = decode(stored, Entry.class);
                reading.runInside(() -> next.accept(entry));
            }
        });
    }

    /** Counted in the current scope. Empty if it has been erased. */
    public Optional<Entry> first() {
        return read(1).stream().findFirst().map(stored -> decode(stored, Entry.class));
    }

    /** The last page. */
    public synchronized List<StoredEntry> end() {
        load(() -> source.upTo(Integer.MAX_VALUE));
        return page;
    }

    /** Takes its memory in the current scope. A type that has only some of an entry's keys skips the others. */
    public <T> T decode(StoredEntry entry, Class<T> type) {
        return Json.read(entry.has(StoredEntry.PATCH) ? Bytes.of(apply(entry)) : entry.json(), type);
    }

    /** What to hold on to for decoding it later. A large one is read again then. */
    public Supplier<StoredEntry> later(StoredEntry entry, int mostBytes) {
        int seq = entry.seq();
        return entry.weight() <= mostBytes ? () -> entry : () -> find(seq, source::from);
    }

    private synchronized byte[] apply(StoredEntry patch) {
        byte[] known = applied.get(patch.seq());
        if (known != null) return known;
        Memory.take(patch.length());
        byte[] json = Patch.apply(patch, seq -> {
            byte[] whole = seq == Patch.HISTORY ? source.history() : applied.get(seq);
            return whole != null
                    ? List.of(new Patch.New(whole, 0, whole.length))
                    : Patch.piecesOf(find(seq, source::upTo));
        });
        // A value that grows is copied from its last version, so that is all that a reader in order needs.
        // Small entries come between two of those.
        long largest =
                applied.values().stream().mapToLong(one -> one.length).max().orElse(0);
        long room = Math.max(CACHED_BYTES + largest, 3L * json.length) - json.length;
        for (long all = appliedBytes(); all > room; )
            all -= applied.pollFirstEntry().getValue().length;
        applied.put(patch.seq(), json);
        recount();
        return json;
    }

    private synchronized StoredEntry find(int seq, IntFunction<List<StoredEntry>> around) {
        if (onPage(seq).isEmpty()) load(() -> around.apply(seq));
        return onPage(seq).orElseThrow(JournalReader::erased);
    }

    private Optional<StoredEntry> onPage(int seq) {
        int index = page.isEmpty() ? -1 : seq - page.getFirst().seq();
        return index < 0 || index >= page.size() ? Optional.empty() : Optional.of(page.get(index));
    }

    private void load(Supplier<List<StoredEntry>> next) {
        page = List.of();
        recount();
        page = Memory.scoped(next);
        recount();
    }

    private long appliedBytes() {
        return applied.values().stream().mapToLong(json -> json.length).sum();
    }

    private void recount() {
        long now = appliedBytes() + page.stream().mapToLong(StoredEntry::weight).sum();
        holder.adjust(now - held);
        held = now;
    }
}
