package dev.sluice.run.journal;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The journal of an ephemeral run, which is in this server's memory and nowhere else. */
public final class InMemoryJournal implements JournalReader.Source {
    /** A turn shares its history's messages with its conversation, and has only a list of them. */
    private static final int BYTES_PER_MESSAGE = 48;

    private final NavigableMap<Integer, List<StoredEntry>> commits = new java.util.concurrent.ConcurrentSkipListMap<>();
    private final Journal.Owners owners;
    private final AtomicLong size = new AtomicLong();
    private volatile @Nullable ChatHistory history;
    private volatile Run summary;

    public InMemoryJournal(Run start, Journal.Owners owners) {
        this.owners = owners;
        summary = start;
    }

    void keep(ChatHistory given) {
        history = given;
        size.addAndGet((long) BYTES_PER_MESSAGE * given.messages().size());
    }

    void add(EntryBatch batch, Run now) {
        commits.put(batch.firstSeq(), batch.entries());
        size.addAndGet(batch.entries().stream().mapToLong(StoredEntry::weight).sum());
        summary = now;
    }

    public void erase() {
        commits.clear();
        history = null;
        size.set(0);
    }

    public Run summary() {
        return summary;
    }

    public Journal.Owners owners() {
        return owners;
    }

    public long size() {
        return size.get();
    }

    @Override
    public List<StoredEntry> from(int seq) {
        return commits.tailMap(requireNonNullElse(commits.floorKey(seq), 0)).values().stream()
                .limit(2)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<StoredEntry> upTo(int seq) {
        return Optional.ofNullable(commits.floorEntry(seq))
                .map(Map.Entry::getValue)
                .orElse(List.of());
    }

    @Override
    public byte[] history() {
        return Optional.ofNullable(history).orElseThrow(JournalReader::erased).json();
    }
}
