package dev.sluice.value.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Bytes on their way in or out: in memory while they are few, and otherwise in a temporary file. So a slow sender or reader holds no memory,
 * and how much they need is known before any is taken. It is closed with the scope that it was made in.
 */
public final class Spool extends OutputStream implements Bytes {
    private static final int SMALL = 2 << 10;
    private static final int IN_MEMORY = 1 << 20;

    /** The database may be on the same disk. */
    private static final long LEFT_FREE = 64 << 20;

    private static final int CHECK_EVERY = 4 << 20;

    /** Those that may not go to disk are in pieces, so that growing copies little. */
    private final List<byte[]> fullPieces = new ArrayList<>(0);

    private CountedBuffer buffer = new CountedBuffer();
    private final MemoryScope scope = Memory.current();
    private final boolean mayUseDisk = scope.account().mayUseDisk();
    private final long most;
    private final Supplier<Failure> tooLarge;
    private @Nullable FileChannel file;
    private long size;
    private long checkAt;

    public Spool(long most, Supplier<Failure> tooLarge) {
        this.most = most;
        this.tooLarge = tooLarge;
        scope.closeWith(() -> org.apache.commons.io.IOUtils.closeQuietly(file));
    }

    public static Bytes of(InputStream content, long most, Supplier<Failure> tooLarge) throws IOException {
        // Most are a few bytes, for which transferTo would make a buffer of 16 kB.
        byte[] start = content.readNBytes(SMALL);
        if (start.length < SMALL && start.length <= most) return Bytes.of(start);
        var spool = new Spool(most, tooLarge);
        spool.write(start);
        content.transferTo(spool);
        return spool;
    }

    /** For a stream that has a limit of its own. */
    public static Bytes of(InputStream content) throws IOException {
        return of(content, Integer.MAX_VALUE, Spool::pastAnyLimit);
    }

    /** For what has a limit of its own. */
    public Spool() {
        this(Integer.MAX_VALUE, Spool::pastAnyLimit);
    }

    private static Failure pastAnyLimit() {
        return Failure.limit("A document can be at most 2,000 MB.");
    }

    /** Adds that, and gives it as bytes of its own, which can be read once all has been added. */
    public Bytes add(InputStream content) {
        long from = size;
        Uncheck.getAsLong(() -> content.transferTo(this));
        return since(from);
    }

    /** What has been added since it had that size. */
    public Bytes since(long from) {
        long length = size - from;
        return Bytes.of(
                length,
                () -> BoundedInputStream.builder()
                        .setInputStream(open(from))
                        .setMaxCount(length)
                        .get());
    }

    /** Adds a value as one line of JSON. */
    public void addLine(Object value) {
        byte[] json = Json.bytes(value);
        write(json, 0, json.length);
        write('\n');
    }

    /** The values that {@link #addLine} has added, read as they are used. */
    public <T> Stream<T> lines(Class<T> type) {
        return new BufferedReader(new InputStreamReader(open(), UTF_8))
                .lines()
                .map(line -> Json.MAPPER.readValue(line, type));
    }

    @Override
    public void write(int one) {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] more, int from, int length) {
        // Its writer may be in a scope that ends sooner.
        scope.runInside(() -> append(more, from, length));
    }

    private void append(byte[] more, int from, int length) {
        size += length;
        if (size > most) throw tooLarge.get();
        if (size <= IN_MEMORY || !mayUseDisk) {
            if (!mayUseDisk && buffer.size() >= IN_MEMORY) {
                fullPieces.add(buffer.finish());
                buffer = new CountedBuffer();
            }
            buffer.write(more, from, length);
            return;
        }
        if (size >= checkAt) {
            if (isDiskFull()) throw diskFull();
            checkAt = size + CHECK_EVERY;
        }
        try {
            Channels.newOutputStream(file == null ? moveToFile() : file).write(more, from, length);
        } catch (IOException e) {
            throw new Failure(
                    Failure.UNAVAILABLE,
                    "The server can't write to its temporary folder: %s.".formatted(e.getMessage()));
        }
    }

    public static boolean isDiskFull() {
        return org.apache.commons.io.FileUtils.getTempDirectory().getUsableSpace() < LEFT_FREE;
    }

    public static Failure diskFull() {
        return new Failure(Failure.UNAVAILABLE, "The disk of the server's temporary folder is full.");
    }

    private FileChannel moveToFile() throws IOException {
        // Where the system allows it, the file has no name from here on, so a crash leaves no data behind.
        file = FileChannel.open(
                Files.createTempFile("sluice", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        buffer.open().transferTo(Channels.newOutputStream(file));
        buffer.discard();
        return file;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public InputStream open() {
        try {
            return open(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private InputStream open(long from) throws IOException {
        if (file != null) return CloseShieldInputStream.wrap(Channels.newInputStream(file.position(from)));
        List<InputStream> pieces = Stream.concat(
                        fullPieces.stream().map(ByteArrayInputStream::new), Stream.of(buffer.open()))
                .toList();
        long left = from;
        for (InputStream piece : pieces) left -= piece.skip(left);
        return new SequenceInputStream(Collections.enumeration(pieces));
    }
}
