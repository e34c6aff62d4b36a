package dev.sluice.run.journal;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.CountedBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.ThresholdingOutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;

/** Turns a run's entries into what is stored: what an entry repeats of recent ones becomes a reference, and a large one is compressed. */
final class EntryEncoder {
    private static final int MAX_ENTRY_MB = 128;

    /** A smaller one has little to repeat. */
    private static final int LEAST_COMPARED = 512;

    /** A larger one is compressed as it is written, and so is never in memory whole. */
    private static final int MOST_COMPARED = 8 << 20;

    private static final int LEAST_DEFLATED = 16 << 10;

    /**
     * @param json null if it is too large to have been kept
     * @param size what counts towards the journal's limit: all that it doesn't repeat
     */
    record Encoded(StoredEntry stored, byte @Nullable [] json, int size) {}

    private final int mostCompared;
    private final RecentEntries recent;

    EntryEncoder() {
        this(new byte[0]);
    }

    /** @param history of a chat, which its entries may refer to */
    EntryEncoder(byte[] history) {
        mostCompared = MOST_COMPARED + history.length;
        recent = new RecentEntries(2L * mostCompared);
        if (history.length > 0) recent.add(Patch.HISTORY, history, List.of());
    }

    /** The memory that it holds on to. */
    long weight() {
        return recent.weight();
    }

    /** Frees that, at the cost of storing a value once more. */
    void forget() {
        recent.clear();
    }

    /** Throws {@code limit} if the entry can't be stored. */
    Encoded encode(Entry entry) {
        int flags = StoredEntry.flagsOf(entry.event() != null, entry.isNote());
        var length = new AtomicInteger();
        CountedBuffer plain = CountedBuffer.of(to -> length.set(write(entry, to, mostCompared)));
        if (length.get() < 0) {
            plain.discard();
            byte[] payload = deflated(new byte[0], to -> length.set(write(entry, to, MAX_ENTRY_MB << 20)));
            if (length.get() < 0) throw Failure.limit("One step can produce at most %d MB.".formatted(MAX_ENTRY_MB));
            return new Encoded(
                    new StoredEntry(entry.seq(), flags | StoredEntry.DEFLATED, length.get(), payload),
                    null,
                    length.get());
        }
        byte[] json = plain.finish();
        if (json.length < LEAST_COMPARED)
            return new Encoded(new StoredEntry(entry.seq(), flags, json.length, json), json, json.length);
        List<Patch.Piece> pieces = recent.piecesOf(json);
        boolean isPatch = pieces.stream().anyMatch(Patch.Copy.class::isInstance);
        byte[] whole = isPatch ? CountedBuffer.of(to -> Patch.write(pieces, to)).finish() : json;
        boolean isDeflated = whole.length >= LEAST_DEFLATED;
        var stored = new StoredEntry(
                entry.seq(),
                flags | (isPatch ? StoredEntry.PATCH : 0) | (isDeflated ? StoredEntry.DEFLATED : 0),
                json.length,
                isDeflated ? deflated(new byte[0], to -> to.write(whole)) : whole);

        recent.add(entry.seq(), json, pieces);
        return new Encoded(stored, json, whole.length);
    }

    /**
     * Gives how many bytes it has written, or -1 if there are more. Values can share parts, so one that is small in memory may be vast when it
     * is written out.
     */
    private static int write(Entry entry, OutputStream to, int most) {
        var bounded = new ThresholdingOutputStream(
                most,
                _ -> {
                    throw new IOException();
                },
                _ -> org.apache.commons.io.output.CloseShieldOutputStream.wrap(to));
        try {
            Json.MAPPER.writeValue(bounded, entry);
            return (int) bounded.getByteCount();
        } catch (JacksonException e) {
            if (e instanceof StreamConstraintsException || e.getCause() instanceof StreamConstraintsException)
                throw Failure.limit("A value is nested too deeply to keep.");
            if (bounded.isThresholdExceeded() || e.getCause() instanceof IOException) return -1;
            throw e;
        }
    }

    /** @param head goes in front as it is */
    static byte[] deflated(byte[] head, IOConsumer<OutputStream> content) {
        return CountedBuffer.of(buffer -> {
                    buffer.write(head);
                    try (var deflater = new Deflater(Deflater.BEST_SPEED);
                            var to = new DeflaterOutputStream(buffer, deflater, 8 << 10)) {
                        content.accept(to);
                    }
                })
                .finish();
    }
}
