package dev.sluice.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** A folder as one stream. It is only ever unpacked into memory or inside a sandbox, so no name in it can reach this machine's files. */
public final class Tar {
    private static final int MAX_FILES = 2_000;

    private Tar() {}

    public static byte[] pack(Map<String, byte[]> files) {
        return CountedBuffer.of(to -> pack(files, to)).finish();
    }

    private static void pack(Map<String, byte[]> files, OutputStream bytes) throws IOException {
        try (var tar = new TarArchiveOutputStream(bytes, UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                var entry = new TarArchiveEntry(file.getKey());
                entry.setSize(file.getValue().length);
                entry.setMode(0755);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
    }

    /** Its plain files. Links and empty folders are left out. */
    public static Map<String, byte[]> unpack(Bytes archive) {
        Memory.take(archive.size());
        Map<String, byte[]> files = new TreeMap<>();
        try (var tar = new TarArchiveInputStream(new java.io.BufferedInputStream(archive.open()), UTF_8.name())) {
            for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
                if (entry.getLinkFlag() == TarConstants.LF_NORMAL && !entry.isSparse())
                    files.put(entry.getName(), read(tar, entry.getSize(), archive.size()));
                if (files.size() > MAX_FILES)
                    throw Failure.limit(
                            "The working folder can hold at most %s.".formatted(Texts.count(MAX_FILES, "file")));
            }
        } catch (IOException _) {
            throw Failure.validation("The code broke its sandbox, so nothing of it was kept.");
        }
        return files;
    }

    /** Into one array of its size, where readAllBytes would have it twice. */
    private static byte[] read(InputStream content, long size, long most) throws IOException {
        if (size > most) throw new java.io.EOFException();
        byte[] bytes = new byte[(int) size];
        org.apache.commons.io.IOUtils.readFully(content, bytes);
        return bytes;
    }
}
