package dev.sluice.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** A folder as one stream. It is only ever unpacked into a {@link Spool} or inside a sandbox, so no name in it can reach this machine's files. */
public final class Tar {
    private static final int MAX_FILES = 2_000;

    private Tar() {}

    public static Bytes pack(Map<String, Bytes> files) {
        var archive = new Spool();
        // It writes 512 bytes at a time.
        try (var tar = new TarArchiveOutputStream(new BufferedOutputStream(archive, 64 << 10), UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Map.Entry<String, Bytes> file : files.entrySet()) {
                var entry = new TarArchiveEntry(file.getKey());
                entry.setSize(file.getValue().size());
                entry.setMode(0755);
                tar.putArchiveEntry(entry);
                file.getValue().sendTo(tar);
                tar.closeArchiveEntry();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return archive;
    }

    /** Its plain files. Links and empty folders are left out. */
    public static Map<String, Bytes> unpack(Bytes archive, Spool into) {
        Map<String, Bytes> files = new TreeMap<>();
        try (var tar = new TarArchiveInputStream(new BufferedInputStream(archive.open()), UTF_8.name())) {
            for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
                if (entry.getLinkFlag() == TarConstants.LF_NORMAL && !entry.isSparse())
                    files.put(entry.getName(), into.add(tar));
                if (files.size() > MAX_FILES)
                    throw Failure.limit(
                            "The working folder can hold at most %s.".formatted(Texts.count(MAX_FILES, "file")));
            }
        } catch (IOException | UncheckedIOException _) {
            throw Failure.validation("The code broke its sandbox, so nothing of it was kept.");
        }
        return files;
    }
}
