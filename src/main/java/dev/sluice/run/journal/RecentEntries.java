package dev.sluice.run.journal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The JSON of a run's recent large entries, in which it finds what a new one repeats. It works as rsync does, by the hashes of blocks. */
final class RecentEntries {
    /** Any repeat of twice this length is found. */
    private static final int BLOCK = 64;

    private static final int MULTIPLIER = 0x01000193;
    private static final int LEAVING = IntStream.range(0, BLOCK).reduce(1, (power, _) -> power * MULTIPLIER);

    /** About what an entry has around its values. */
    private static final int ENVELOPE = 1 << 10;

    private static final int MAX_ENTRIES = 256;

    /** @param until it is dropped once that many new bytes have been stored */
    private record Recent(int seq, byte[] json, long until) {}

    private final SequencedMap<Integer, Recent> bySeq = new LinkedHashMap<>();
    private final long mostBytes;

    /** By a block's hash, its {@code seq} and position. A stale or colliding one does no harm, as the bytes are compared. */
    private long[] blocks = new long[0];

    /** The hash of each of those. Most places of a new entry repeat nothing, and this tells so without a look at far-off bytes. */
    private int[] hashes = new int[0];

    private long bytes;
    private long storedAnew;

    RecentEntries(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** The memory that it takes. */
    long weight() {
        return bytes + (long) (Long.BYTES + Integer.BYTES) * blocks.length;
    }

    List<Patch.Piece> piecesOf(byte[] json) {
        List<Patch.Piece> pieces = new ArrayList<>();
        int covered = 0;
        for (int at = 0, hash = 0; !bySeq.isEmpty() && at + BLOCK <= json.length; ) {
            hash = at == covered ? hash(json, at) : hash * MULTIPLIER + json[at + BLOCK - 1] - LEAVING * json[at - 1];
            int slot = slot(hash);
            long block = hashes[slot] == hash ? blocks[slot] : 0;
            Recent earlier = block == 0 ? null : bySeq.get((int) (block >> 32) - 1);
            int from = (int) block;
            if (earlier == null || !Arrays.equals(json, at, at + BLOCK, earlier.json(), from, from + BLOCK)) {
                at++;
                continue;
            }
            for (; at > covered && from > 0 && json[at - 1] == earlier.json()[from - 1]; from--) at--;
            int differs = Arrays.mismatch(json, at, json.length, earlier.json(), from, earlier.json().length);
            int length = differs < 0 ? json.length - at : differs;
            if (at > covered) pieces.add(new Patch.New(json, covered, at - covered));
            pieces.add(new Patch.Copy(earlier.seq(), from, length));
            at += length;
            covered = at;
        }
        if (covered < json.length) pieces.add(new Patch.New(json, covered, json.length - covered));
        return pieces;
    }

    /**
     * An entry stays until four times its size has been stored anew. So storing a value again adds at most a quarter to what the run stored
     * meanwhile, and a run that repeats nothing keeps little.
     */
    void add(int seq, byte[] json, List<Patch.Piece> pieces) {
        Map<Integer, Integer> copied = new HashMap<>();
        for (Patch.Piece piece : pieces) {
            if (piece instanceof Patch.Copy copy) copied.merge(copy.seq(), copy.length(), Integer::sum);
            else storedAnew += piece.length();
        }
        // One that the new entry repeats nearly whole is found there.
        dropIf(one -> one.until() < storedAnew
                || copied.getOrDefault(one.seq(), 0) > Math.max(one.json().length - ENVELOPE, one.json().length / 2));
        while (!bySeq.isEmpty() && (bySeq.size() == MAX_ENTRIES || bytes + json.length > mostBytes))
            bytes -= bySeq.pollFirstEntry().getValue().json().length;
        var added = new Recent(seq, json, storedAnew + Math.max(16 << 10, 4L * json.length));
        bySeq.put(seq, added);
        bytes += json.length;
        long needed = 2 * bytes / BLOCK;
        if (needed <= blocks.length && 8 * needed > blocks.length) {
            index(added);
            return;
        }
        emptyIndex(Integer.highestOneBit((int) Math.max(needed, 16)) * 2);
        bySeq.values().forEach(this::index);
    }

    private void dropIf(Predicate<Recent> isDropped) {
        bySeq.values().removeIf(isDropped);
        bytes = bySeq.values().stream().mapToLong(one -> one.json().length).sum();
    }

    void clear() {
        dropIf(_ -> true);
        emptyIndex(0);
    }

    private void emptyIndex(int slots) {
        blocks = new long[slots];
        hashes = new int[slots];
    }

    /** Backwards, so that of equal blocks the first is found, which leads to the longest copy. */
    private void index(Recent entry) {
        for (int at = (entry.json().length / BLOCK - 1) * BLOCK; at >= 0; at -= BLOCK) {
            int hash = hash(entry.json(), at);
            hashes[slot(hash)] = hash;
            blocks[slot(hash)] = (entry.seq() + 1L) << 32 | at;
        }
    }

    private int slot(int hash) {
        return (hash * 0x9E3779B1) >>> (Integer.numberOfLeadingZeros(blocks.length) + 1);
    }

    private static int hash(byte[] json, int at) {
        int hash = 0;
        for (int i = at; i < at + BLOCK; i++) hash = hash * MULTIPLIER + json[i];
        return hash;
    }
}
