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
    private long characters;
    private long bytes;
    private long taken;

    RowSize(Reader text, char separator) {
        super(text);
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
        if (characters > MAX_CHARACTERS || bytes - taken > memory.account().possible()) throw new TooLong();
        if (bytes > taken) memory.take(bytes - taken);
        taken = Math.max(taken, bytes);
        return count;
    }

    @Override
    public void close() throws IOException {
        memory.give(taken);
        taken = 0;
        super.close();
    }
}
