package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.value.Charsets;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

record CsvSheet(Bytes file, char separator, Charset encoding) implements Sheet {
    /** Stands in for bytes that are not of the encoding, so that the error can name their cell. No real text has it. */
    private static final String UNREADABLE = "\uFFFF";

    static List<Sheet> readingsOf(Bytes file, ImportHints hints) {
        Charset encoding = Texts.charset(requireNonNullElse(hints.encoding(), "UTF-8"));
        return ",;\t|"
                .chars()
                .<Sheet>mapToObj(separator -> new CsvSheet(file, (char) separator, encoding))
                .toList();
    }

    @Override
    public String name() {
        return "";
    }

    @Override
    public boolean usesDecimalPoint() {
        return separator == ',';
    }

    @Override
    public Stream<Line> lines() throws IOException {
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(file.open())
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        CharsetDecoder decoder = (bytes.hasBOM()
                        ? Charset.forName(bytes.getBOMCharsetName())
                        : Charsets.meant(encoding, file))
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(UNREADABLE);
        var size = new RowSize(new InputStreamReader(bytes, decoder), separator, file.size());
        CSVParser parser = CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(true)
                .get()
                .parse(size);
        return parser.stream()
                .map(record -> {
                    size.nextRow();
                    return new Line(
                            record.getRecordNumber(),
                            record.stream().map(this::cell).toList());
                })
                .onClose(() -> org.apache.commons.io.IOUtils.closeQuietly(parser));
    }

    @Override
    public Failure refusal(String message) {
        return ImportHints.needed(Problem.Code.NEEDS_ENCODING, message, "An example is encoding=windows-1252.");
    }

    private Cell cell(String text) {
        if (!text.contains(UNREADABLE)) return new Cell(text, CellType.TEXT);
        return new Cell(
                "The file is not %s. Save it as CSV UTF-8, or say which encoding it has.".formatted(encoding),
                CellType.BROKEN);
    }
}
