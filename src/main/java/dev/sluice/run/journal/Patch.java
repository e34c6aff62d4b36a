package dev.sluice.run.journal;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.memory.Memory;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * An entry's JSON as new bytes and copies from earlier entries. This is a stored format. Each piece is three numbers of four bytes: a
 * {@code seq}, a position in that entry's JSON and a length. With the {@code seq} -1 the bytes themselves follow.
 */
final class Patch {
    /** In the place of a {@code seq}: the chat's history, which is stored apart from the journal. */
    static final int HISTORY = 0;

    private static final int NEW = -1;

    sealed interface Piece {
        int length();
    }

    record New(byte[] bytes, int from, int length) implements Piece {}

    record Copy(int seq, int from, int length) implements Piece {}

    private Patch() {}

    static void write(List<Piece> pieces, OutputStream to) throws IOException {
        var head = ByteBuffer.allocate(3 * Integer.BYTES);
        for (Piece piece : pieces) {
            head.clear();
            if (piece instanceof Copy copy) head.putInt(copy.seq()).putInt(copy.from());
            else head.putInt(NEW).putInt(0);
            to.write(head.putInt(piece.length()).array());
            if (piece instanceof New fresh) to.write(fresh.bytes(), fresh.from(), fresh.length());
        }
    }

    /** One that is no patch is a single new piece. */
    static List<Piece> piecesOf(StoredEntry entry) {
        if (!entry.has(StoredEntry.PATCH)) return List.of(new New(entry.json().load(), 0, entry.length()));
        List<Piece> pieces = new ArrayList<>();
        try (var from = new DataInputStream(new java.io.BufferedInputStream(entry.open(), 512))) {
            for (int at = 0; at < entry.length(); at += pieces.getLast().length()) {
                int seq = from.readInt();
                int position = from.readInt();
                int length = from.readInt();
                if (seq == NEW) Memory.take(length);
                pieces.add(seq == NEW ? new New(from.readNBytes(length), 0, length) : new Copy(seq, position, length));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return pieces;
    }

    /** That stretch of an entry's JSON belongs at {@code to} in the result. */
    private record Wanted(int from, int length, int to) {}

    /**
     * An entry's JSON. Copies lead to copies, so this works backwards through the journal and opens each entry once, without building any of
     * those in between.
     *
     * @param earlier gives the pieces of an entry by its {@code seq}
     */
    static byte[] apply(StoredEntry entry, IntFunction<List<Piece>> earlier) {
        byte[] json = new byte[entry.length()];
        var wanted = new TreeMap<Integer, List<Wanted>>(Map.of(entry.seq(), List.of(new Wanted(0, json.length, 0))));
        for (Map.Entry<Integer, List<Wanted>> next; (next = wanted.pollLastEntry()) != null; ) {
            try (var _ = Memory.scope()) {
                List<Piece> pieces = next.getKey() == entry.seq() ? piecesOf(entry) : earlier.apply(next.getKey());
                var byStart = new TreeMap<Integer, Piece>();
                int start = 0;
                for (Piece piece : pieces) {
                    byStart.put(start, piece);
                    start += piece.length();
                }
                next.getValue().forEach(stretch -> fill(json, stretch, byStart, wanted));
            }
        }
        return json;
    }

    private static void fill(
            byte[] json, Wanted stretch, NavigableMap<Integer, Piece> byStart, Map<Integer, List<Wanted>> wanted) {
        for (int done = 0, length; done < stretch.length(); done += length) {
            Map.Entry<Integer, Piece> found = requireNonNull(byStart.floorEntry(stretch.from() + done));
            int skipped = stretch.from() + done - found.getKey();
            length = Math.min(stretch.length() - done, found.getValue().length() - skipped);
            if (length <= 0) throw JournalReader.erased();
            switch (found.getValue()) {
                case New fresh ->
                    System.arraycopy(fresh.bytes(), fresh.from() + skipped, json, stretch.to() + done, length);
                case Copy copy ->
                    wanted.computeIfAbsent(copy.seq(), _ -> new ArrayList<>())
                            .add(new Wanted(copy.from() + skipped, length, stretch.to() + done));
            }
        }
    }
}
