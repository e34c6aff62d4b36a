package dev.sluice.value.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/** Bytes that need not be in memory. */
public interface Bytes {
    long size();

    /** One reader at a time. */
    InputStream open();

    static Bytes of(byte[] bytes) {
        return new Bytes() {
            @Override
            public long size() {
                return bytes.length;
            }

            @Override
            public InputStream open() {
                return new ByteArrayInputStream(bytes);
            }

            @Override
            public byte[] load() {
                return bytes;
            }
        };
    }

    /** As UTF-8. */
    static Bytes of(String text) {
        return of(text.getBytes(UTF_8));
    }

    static Bytes of(long size, org.apache.commons.io.function.IOSupplier<InputStream> opening) {
        return new Bytes() {
            @Override
            public long size() {
                return size;
            }

            @Override
            public InputStream open() {
                return opening.asSupplier().get();
            }
        };
    }

    /** Each is opened only when the one before it has been read. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes an Enumeration
    static Bytes joined(List<Bytes> parts) {
        return of(parts.stream().mapToLong(Bytes::size).sum(), () -> {
            Iterator<Bytes> left = parts.iterator();
            return new SequenceInputStream(new Enumeration<InputStream>() {
                @Override
                public boolean hasMoreElements() {
                    return left.hasNext();
                }

                @Override
                public InputStream nextElement() {
                    return left.next().open();
                }
            });
        });
    }

    default String sha256() {
        try (InputStream content = open()) {
            return DigestUtils.sha256Hex(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first few, or all if there are fewer. */
    default byte[] head(int count) {
        try (InputStream content = open()) {
            return content.readNBytes(count);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes the memory for them. */
    default byte[] load() {
        Memory.take(size());
        byte[] all = new byte[Math.toIntExact(size())];
        try (InputStream content = open()) {
            org.apache.commons.io.IOUtils.readFully(content, all);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return all;
    }

    /** Takes the memory for it, and for decoding it, in one go. */
    default String text(Charset charset) {
        Memory.take(4 * size());
        String text = new String(Memory.uncounted(this::load), charset);
        Memory.give(4 * size() - Sizes.characters(text));
        return text;
    }

    default void sendTo(OutputStream out) throws IOException {
        try (InputStream content = open()) {
            content.transferTo(out);
        }
    }
}
