package dev.sluice.server;

import dev.sluice.value.Failure;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.commons.io.function.IOConsumer;

/**
 * A download that is made whole before any of it is sent. So a failure is still an error answer, the reader is told its length, and a slow
 * reader holds nothing in the database.
 */
public final class BufferedDownload {
    private static final int MAX_MB = 2_000;

    private BufferedDownload() {}

    public static Bytes of(IOConsumer<OutputStream> content) {
        var whole = new Spool(
                MAX_MB << 20,
                () -> Failure.limit(
                        "A download can be at most %,d MB. Read the objects in pages instead.".formatted(MAX_MB)));
        try {
            content.accept(whole);
        } catch (IOException e) {
            // Unchecked, as a route takes an IOException to mean that the client has gone.
            throw new UncheckedIOException(e);
        }
        return whole;
    }
}
