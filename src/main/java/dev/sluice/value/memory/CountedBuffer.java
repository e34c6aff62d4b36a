package dev.sluice.value.memory;

import dev.sluice.value.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A buffer that takes its memory before it grows. */
public final class CountedBuffer extends OutputStream {
    /** Smaller ones are part of what every request and run is counted as. */
    public static final int FREE = 32 << 10;

    private static final int MAX = Integer.MAX_VALUE - 8;

    private byte[] bytes = new byte[0];
    private int size;
    private @Nullable RuntimeException refusal;

    /** A refusal is thrown as it is, however a library has wrapped it. */
    public static CountedBuffer of(org.apache.commons.io.function.IOConsumer<OutputStream> content) {
        var buffer = new CountedBuffer();
        try {
            content.accept(buffer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            buffer.throwIfRefused();
        }
        return buffer;
    }

    @Override
    public void write(int one) {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] more, int from, int length) {
        throwIfRefused();
        if (length > MAX - size) throw Failure.limit("A document can be at most 2,000 MB.");
        if (size + length > bytes.length) resize((int) Math.clamp(bytes.length * 3L / 2, size + length, MAX));
        System.arraycopy(more, from, bytes, size, length);
        size += length;
    }

    private void resize(int length) {
        try {
            if (length > FREE) Memory.take(length);
        } catch (RuntimeException e) {
            refusal = e;
            throw e;
        }
        int before = bytes.length;
        bytes = Arrays.copyOf(bytes, length);
        if (before > FREE) Memory.give(before);
    }

    private void throwIfRefused() {
        if (refusal != null) throw refusal;
    }

    public int size() {
        return size;
    }

    /** Its own array, which stays counted. Nothing more may be written. */
    public byte[] finish() {
        if (size < bytes.length) resize(size);
        return bytes;
    }

    public InputStream open() {
        return new ByteArrayInputStream(bytes, 0, size);
    }

    /** Gives its memory back. */
    public void discard() {
        size = 0;
        resize(0);
    }
}
