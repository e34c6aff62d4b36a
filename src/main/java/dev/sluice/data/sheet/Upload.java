package dev.sluice.data.sheet;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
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
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.jspecify.annotations.Nullable;

/** A file whose rows are to be read. It is kept on disk, as it is read more than once. */
public final class Upload implements AutoCloseable {
    public static final int MAX_MB = 256;
    private static final String PREFIX = "sluice-import";

    /** Null for what must stay off the disk, such as a file of an incognito chat. */
    private final @Nullable Path file;

    private final Bytes content;

    public Upload(InputStream sent) throws IOException {
        file = Memory.account().mayUseDisk() ? Files.createTempFile(PREFIX, null) : null;
        content = file == null
                ? Bytes.of(Spool.of(sent, MAX_MB << 20, Upload::tooLarge).load())
                : written(sent, file);
    }

    private static Bytes written(InputStream content, Path file) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            deleteAbandoned();
            for (int mb = 0; mb < MAX_MB && IOUtils.copyLarge(content, out, 0, 1 << 20) > 0; mb++)
                if (mb > 0 && Spool.isDiskFull()) throw Spool.diskFull();
            if (content.read() >= 0) throw tooLarge();
        } catch (IOException | RuntimeException e) {
            Files.delete(file);
            throw e;
        }
        return Bytes.of(Files.size(file), () -> Files.newInputStream(file));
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
        String signature = HexFormat.of().formatHex(content.head(4));
        if (signature.equals("d0cf11e0"))
            throw Failure.validation("This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.");
        if (signature.matches("25504446|89504e47|ffd8ff.."))
            throw Failure.validation(
                    "This is a PDF or a picture, and has no rows. Give a CSV file or an xlsx workbook.");
        if (!signature.equals("504b0304")) return work.apply(CsvSheet.readingsOf(content, hints));
        try {
            return work.apply(XlsxSheet.readingsOf(this, hints));
        } catch (IOException | org.dhatim.fastexcel.reader.ExcelReaderException _) {
            throw Failure.validation(
                    "This is a zip file, but not an xlsx workbook that can be read. Save it again as an Excel workbook (.xlsx), or as CSV.");
        }
    }

    ZipFile zip() throws IOException {
        ZipFile.Builder zip = ZipFile.builder();
        return (file == null
                        ? zip.setSeekableByteChannel(new SeekableInMemoryByteChannel(content.load()))
                        : zip.setPath(file))
                .get();
    }

    ReadableWorkbook workbook(ReadingOptions options) throws IOException {
        return file == null
                ? new ReadableWorkbook(content.open(), options)
                : new ReadableWorkbook(file.toFile(), options);
    }

    @Override
    public void close() throws IOException {
        if (file != null) Files.delete(file);
    }
}
