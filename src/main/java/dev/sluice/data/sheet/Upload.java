package dev.sluice.data.sheet;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Spool;
import dev.sluice.value.shape.Shapes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;

/** A file that was sent to be imported. It is kept on disk, as it is read more than once. */
public final class Upload implements AutoCloseable {
    public static final int MAX_MB = 256;

    private static final String PREFIX = "sluice-import";

    private final Path file = Files.createTempFile(PREFIX, null);

    public Upload(InputStream content) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            deleteAbandoned();
            for (int mb = 0; mb < MAX_MB && IOUtils.copyLarge(content, out, 0, 1 << 20) > 0; mb++)
                if (mb > 0 && Spool.isDiskFull()) throw Spool.diskFull();
            if (content.read() >= 0) throw tooLarge();
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Those of a server that was killed. Another server may have this folder too, so only old ones. */
    private static void deleteAbandoned() throws IOException {
        Instant old = Instant.now().minus(Duration.ofDays(1));
        try (var files = Files.newDirectoryStream(FileUtils.getTempDirectory().toPath(), PREFIX + "*")) {
            for (Path left : files)
                if (left.toFile().lastModified() < old.toEpochMilli()) FileUtils.deleteQuietly(left.toFile());
        }
    }

    public static Failure tooLarge() {
        return new Failure(Failure.TOO_LARGE, "A file to import can be at most %d MB.".formatted(MAX_MB));
    }

    /** Empty for CSV. */
    public List<String> sheetNames() throws IOException {
        return read(
                Shapes.read(ImportHints.class, Json.object()),
                sheets -> sheets.stream()
                        .map(Sheet::name)
                        .filter(name -> !name.isEmpty())
                        .toList());
    }

    /** Does the work with every way in which the file could be read as rows. */
    <T> T read(ImportHints hints, IOFunction<List<Sheet>, T> work) throws IOException {
        String signature;
        try (InputStream in = Files.newInputStream(file)) {
            signature = HexFormat.of().formatHex(in.readNBytes(4));
        }
        if (signature.equals("d0cf11e0"))
            throw Failure.validation("This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.");
        if (!signature.equals("504b0304")) return work.apply(CsvSheet.readingsOf(file, hints));
        try {
            return work.apply(XlsxSheet.readingsOf(file, hints));
        } catch (IOException | org.dhatim.fastexcel.reader.ExcelReaderException _) {
            throw Failure.validation(
                    "This is a zip file, but not an xlsx workbook that can be read. Save it again as an Excel workbook (.xlsx), or as CSV.");
        }
    }

    @Override
    public void close() throws IOException {
        Files.delete(file);
    }
}
