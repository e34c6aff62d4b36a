package dev.sluice.data.sheet;

import dev.sluice.data.FileContent;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Spool;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;

/** Gathers rows on disk, as JSON lists of so many rows each. */
public final class RowBatches {
    private static final int MAX_BATCHES = 10_000;
    private static final int MAX_MB = 512;

    private final int size;
    private final Spool spool = new Spool(
            MAX_MB << 20, () -> Failure.limit("As JSON, a file's rows can take at most %d MB.".formatted(MAX_MB)));
    private final OutputStream out = new BufferedOutputStream(spool);
    private final List<Bytes> all = new ArrayList<>();
    private long start;
    private int rows;

    private RowBatches(int size) {
        this.size = size;
    }

    /** @param reading is given what takes each row */
    public static List<Bytes> of(int size, IOConsumer<Consumer<Object>> reading) throws IOException {
        var batches = new RowBatches(size);
        reading.accept(row -> Uncheck.accept(batches::add, row));
        if (batches.rows > 0) batches.endBatch();
        return batches.all;
    }

    private void add(Object row) throws IOException {
        out.write(rows == 0 ? '[' : ',');
        out.write(Memory.scoped(() -> Json.bytes(row)));
        if (++rows == size) endBatch();
    }

    private void endBatch() throws IOException {
        if (all.size() == MAX_BATCHES)
            throw Failure.limit("A file can be taken in at most %,d batches. Raise batch.".formatted(MAX_BATCHES));
        out.write(']');
        out.flush();
        if (spool.size() - start > FileContent.MAX_MB << 20)
            throw Failure.limit(
                    "As JSON, one batch can take at most %d MB. Lower batch.".formatted(FileContent.MAX_MB));
        all.add(spool.since(start));
        start = spool.size();
        rows = 0;
    }
}
