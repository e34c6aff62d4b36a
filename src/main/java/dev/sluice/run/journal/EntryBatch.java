package dev.sluice.run.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Json;
import java.util.List;

/** The entries of one commit, as they are stored: {@code {"format":1,"entries":[…]}}. */
public final class EntryBatch {
    static final byte[] OPENING = "{\"format\":1,\"entries\":[".getBytes(UTF_8);
    static final byte[] CLOSING = "]}".getBytes(UTF_8);

    private record Stored(int format, List<Entry> entries) {}

    private final int firstSeq;
    private final byte[] bytes;

    private final List<Entry> events;

    EntryBatch(int firstSeq, byte[] bytes, List<Entry> events) {
        this.events = events;
        this.firstSeq = firstSeq;
        this.bytes = bytes;
    }

    static byte[] bytesOf(Entry... entries) {
        return Json.bytes(new Stored(1, List.of(entries)));
    }

    public int firstSeq() {
        return firstSeq;
    }

    /** Of a commit that has just been made here: its entries that are events, at no cost for parsing. */
    public List<Entry> events() {
        return events;
    }

    byte[] bytes() {
        return bytes;
    }

    public List<Entry> entries() {
        return Json.MAPPER.readValue(bytes, Stored.class).entries();
    }
}
