package dev.sluice.run.journal;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.atomic.AtomicLong;

/** The journal of an ephemeral run, which is in this server's memory and nowhere else. */
public final class InMemoryJournal implements JournalReader {
    private final NavigableMap<Integer, byte[]> commits = new java.util.concurrent.ConcurrentSkipListMap<>();
    private final Journal.Owners owners;
    private final AtomicLong size = new AtomicLong();
    private volatile Run summary;

    public InMemoryJournal(Run start, Journal.Owners owners) {
        this.owners = owners;
        summary = start;
    }

    void add(EntryBatch batch, Run now) {
        commits.put(batch.firstSeq(), batch.bytes());
        size.addAndGet(batch.bytes().length);
        summary = now;
    }

    void erase() {
        commits.clear();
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
    public List<Entry> read(int fromSeq) {
        return commits.tailMap(requireNonNullElse(commits.floorKey(fromSeq), 0)).keySet().stream()
                .limit(2)
                .flatMap(first -> commit(first).stream())
                .filter(entry -> entry.seq() >= fromSeq)
                .toList();
    }

    @Override
    public List<Entry> commit(int firstSeq) {
        byte[] bytes = commits.get(firstSeq);
        return bytes == null ? List.of() : new EntryBatch(firstSeq, bytes, List.of()).entries();
    }
}
