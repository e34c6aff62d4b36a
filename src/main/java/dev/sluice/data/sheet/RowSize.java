package dev.sluice.data.sheet;

import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.memory.Sizes;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Takes the memory for the longest row of a CSV file while it is being read. After a quote that is not closed, that is the rest of the file. */
final class RowSize extends FilterReader {
    private static final int MAX_CHARACTERS = 32_000_000;

    /** The parser's buffer doubles, and a cell is copied as it is converted. */
    private static final int PER_CHARACTER = 8;

    /** A row that takes more is given all that it may come to. Two that grew bit by bit would each wait for the other. */
    private static final int VERY_LONG = 8 << 20;

    private static final int PER_CELL = 2 * Sizes.TEXT;

    static final class TooLong extends IOException {
        private static final long serialVersionUID = 1;

        TooLong() {
            super("A row can be at most %,d characters, and fewer on a server with little memory."
                    .formatted(MAX_CHARACTERS));
        }
    }

    private final MemoryScope memory = Memory.current();
    private final char separator;
    private final long fileSize;

    /** The rest is for another import, which waits meanwhile. */
    private final long most = memory.account().possible() / 4 * 3;

    private long characters;
    private long bytes;
    private long taken;

    RowSize(Reader text, char separator, long fileSize) {
        super(text);
        this.fileSize = fileSize;
        this.separator = separator;
    }

    void nextRow() {
        characters = 0;
        bytes = 0;
    }

    @Override
    public int read(char[] into, int from, int length) throws IOException {
        int count = super.read(into, from, length);
        for (int i = from; i < from + count; i++) bytes += into[i] == separator ? PER_CELL : PER_CHARACTER;
        characters += Math.max(0, count);
        if (characters > MAX_CHARACTERS || bytes > most) throw new TooLong();
        if (bytes <= taken) return count;
        long wanted =
                bytes < VERY_LONG ? bytes : Math.clamp(PER_CHARACTER * Math.min(fileSize, MAX_CHARACTERS), bytes, most);
        memory.take(wanted - taken);
        taken = wanted;
        return count;
    }

    @Override
    public void close() throws IOException {
        memory.give(taken);
        taken = 0;
        super.close();
    }
}
