package dev.sluice.run.journal;

import dev.sluice.value.memory.Bytes;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.zip.InflaterInputStream;

/**
 * An entry as a row of the journal holds it. This is a stored format.
 *
 * @param flags a sum of the constants here
 * @param length that of the entry's JSON
 * @param payload the JSON, unless the flags say otherwise
 */
public record StoredEntry(int seq, int flags, int length, byte[] payload) {
    static final int EVENT = 1;
    static final int NOTE = 2;
    /** The payload is a {@link Patch}. */
    static final int PATCH = 4;
    /** The payload has been compressed with zlib, after all else. */
    static final int DEFLATED = 8;

    /** What one takes in memory, besides its payload. */
    private static final int OVERHEAD = 48;

    static int flagsOf(boolean isEvent, boolean isNote) {
        return (isEvent ? EVENT : 0) | (isNote ? NOTE : 0);
    }

    public boolean isEvent() {
        return has(EVENT);
    }

    public boolean isNote() {
        return has(NOTE);
    }

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    public int weight() {
        return OVERHEAD + payload.length;
    }

    /** The payload before it was compressed. */
    InputStream open() {
        var stored = new ByteArrayInputStream(payload);
        return has(DEFLATED) ? new InflaterInputStream(stored) : stored;
    }

    /** For one that is no patch. */
    Bytes json() {
        return Bytes.of(length, this::open);
    }
}
