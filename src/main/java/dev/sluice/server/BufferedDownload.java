package dev.sluice.server;

import dev.sluice.value.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.ThresholdingOutputStream;

/**
 * A download that is written to a temporary file before any of it is sent. So a failure is still an error answer, the reader
 * is told its length, and a slow reader holds nothing in the database.
 */
public final class BufferedDownload implements AutoCloseable {
    private static final int MAX_MB = 2_000;
    /** Limits the downloads being written, as each may hold a database connection that other work needs. */
    private static final Semaphore WRITERS = new Semaphore(4, true);

    private final FileChannel file;

    public BufferedDownload(IOConsumer<OutputStream> content) throws IOException {
        // Where the system allows it, the file has no name from here on, so a crash leaves no data behind.
        file = FileChannel.open(
                Files.createTempFile("sluice-download", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        OutputStream out = Channels.newOutputStream(file);
        WRITERS.acquireUninterruptibly();
        try {
            content.accept(new ThresholdingOutputStream(
                    MAX_MB << 20,
                    _ -> {
                        throw Failure.limit("A download can be at most %,d MB. Read the objects in pages instead."
                                .formatted(MAX_MB));
                    },
                    _ -> out));
        } catch (IOException e) {
            close();
            // Unchecked, as a route takes an IOException to mean that the client has gone.
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            close();
            throw e;
        } finally {
            WRITERS.release();
        }
    }

    public long length() throws IOException {
        return file.size();
    }

    public void sendTo(OutputStream out) throws IOException {
        Channels.newInputStream(file.position(0)).transferTo(out);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
