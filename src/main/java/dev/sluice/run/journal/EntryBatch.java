package dev.sluice.run.journal;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * The entries of one commit, which are one row of the journal. This is a stored format: the byte 2, and for each entry its flags in a byte, the
 * lengths of its JSON and its payload in four each, and the payload. After the byte 3 come the length of such a row, and that row
 * compressed with zlib. A row of 0.1.0 is {@code {"format":1,"entries":[…]}}.
 */
public final class EntryBatch {
    private static final byte FORMAT = 2;
    private static final byte DEFLATED = 3;
    private static final int HEAD = 1 + 2 * Integer.BYTES;

    private final int firstSeq;
    private final List<StoredEntry> entries;
    private final List<Entry> events;
    private final @Nullable List<byte[]> eventsAsJson;

    EntryBatch(int firstSeq, List<StoredEntry> entries, List<Entry> events, @Nullable List<byte[]> eventsAsJson) {
        this.firstSeq = firstSeq;
        this.entries = entries;
        this.events = events;
        this.eventsAsJson = eventsAsJson;
    }

    static byte[] bytesOf(List<StoredEntry> entries) {
        ByteBuffer row = ByteBuffer.allocate(1
                + entries.stream()
                        .mapToInt(entry -> HEAD + entry.payload().length)
                        .sum());
        row.put(FORMAT);
        entries.forEach(entry -> row.put((byte) entry.flags())
                .putInt(entry.length())
                .putInt(entry.payload().length)
                .put(entry.payload()));
        int packed = entries.stream()
                .filter(entry -> entry.has(StoredEntry.DEFLATED))
                .mapToInt(StoredEntry::weight)
                .sum();
        // PostgreSQL compresses a row by itself, but gives up on one that is partly compressed already.
        if (packed == 0 || row.limit() - packed < packed / 20) return row.array();
        return EntryEncoder.deflated(
                ByteBuffer.allocate(1 + Integer.BYTES)
                        .put(DEFLATED)
                        .putInt(row.limit())
                        .array(),
                to -> to.write(row.array()));
    }

    /** With each entry whole, for a row that is not written by a run's own journal. */
    public static byte[] bytesOf(Entry... entries) {
        return bytesOf(Stream.of(entries)
                .map(entry -> new EntryEncoder().encode(entry).stored())
                .toList());
    }

    static List<StoredEntry> entriesOf(int firstSeq, byte[] bytes) {
        if (bytes[0] == DEFLATED) {
            var row = new ByteArrayInputStream(bytes, 1 + Integer.BYTES, bytes.length);
            return entriesOf(
                    firstSeq,
                    Bytes.of(ByteBuffer.wrap(bytes).getInt(1), () -> new java.util.zip.InflaterInputStream(row))
                            .load());
        }
        if (bytes[0] != FORMAT) return entriesOfJson(firstSeq, bytes);
        List<StoredEntry> entries = new ArrayList<>();
        for (ByteBuffer row = ByteBuffer.wrap(bytes).position(1); row.hasRemaining(); ) {
            var entry = new StoredEntry(firstSeq + entries.size(), row.get(), row.getInt(), new byte[row.getInt()]);
            row.get(entry.payload());
            entries.add(entry);
        }
        return entries;
    }

    private static List<StoredEntry> entriesOfJson(int firstSeq, byte[] bytes) {
        List<StoredEntry> entries = new ArrayList<>();
        try (JsonParser row = Json.MAPPER.createParser(bytes)) {
            while (row.nextToken() != JsonToken.START_ARRAY) requireNonNull(row.currentToken(), "a row has entries");
            while (row.nextToken() == JsonToken.START_OBJECT) {
                int from = (int) row.currentTokenLocation().getByteOffset();
                boolean isEvent = false;
                boolean isNote = false;
                for (String name; (name = row.nextName()) != null; row.skipChildren()) {
                    row.nextToken();
                    isEvent |= name.equals("event");
                    isNote |= name.equals("step") && row.getString().startsWith("#");
                }
                int to = (int) row.currentTokenLocation().getByteOffset() + 1;
                entries.add(new StoredEntry(
                        firstSeq + entries.size(),
                        StoredEntry.flagsOf(isEvent, isNote),
                        to - from,
                        Arrays.copyOfRange(bytes, from, to)));
            }
        }
        return entries;
    }

    public int firstSeq() {
        return firstSeq;
    }

    public int lastSeq() {
        return firstSeq + entries.size() - 1;
    }

    /** Whether the run has got further with it. */
    public boolean hasSteps() {
        return !entries.stream().allMatch(StoredEntry::isNote);
    }

    /** Those that are events, at no cost for parsing. They share the run's values, so they must not be kept. */
    public List<Entry> events() {
        return events;
    }

    /** The same for those who keep them. Null if they are large, and must then be read from the journal. */
    public @Nullable List<byte[]> eventsAsJson() {
        return eventsAsJson;
    }

    List<StoredEntry> entries() {
        return entries;
    }
}
