package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.data.text.CellFormat;
import dev.sluice.data.text.XlsxEscape;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.dhatim.fastexcel.reader.ExcelReaderException;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.jspecify.annotations.Nullable;

record XlsxSheet(Upload file, String name) implements Sheet {
    private static final int MAX_SHEET_MB = 2_048;
    /** The texts and styles are held in memory, while a sheet is streamed. */
    private static final int MAX_OTHER_PART_MB = 128;
    // How much memory a byte of XML takes, in the texts and in the row that is being read.
    private static final int TEXT_FACTOR = 3;
    private static final int ROW_FACTOR = 12;

    /** The library gives a formula's error as its text. */
    private static final Pattern ERROR = Pattern.compile("#(N/A|NAME\\?|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!)");

    static List<Sheet> readingsOf(Upload file, ImportHints hints) throws IOException {
        Memory.take(memoryFor(file));
        try (var workbook = file.workbook(ReadingOptions.DEFAULT_READING_OPTIONS)) {
            List<String> names = workbook.getSheets()
                    .map(org.dhatim.fastexcel.reader.Sheet::getName)
                    .toList();
            List<Sheet> sheets = names.stream()
                    .filter(name -> hints.sheet() == null || name.equalsIgnoreCase(hints.sheet()))
                    .<Sheet>map(name -> new XlsxSheet(file, name))
                    .toList();
            if (sheets.isEmpty())
                throw Failure.validation(
                        "The workbook has no sheet %s. %s".formatted(Json.quoted(hints.sheet()), Texts.choices(names)));
            return sheets;
        }
    }

    /** What reading it takes. Found by unpacking, as the sizes that a zip file states may be false. */
    private static long memoryFor(Upload file) throws IOException {
        try (var zip = file.zip()) {
            long forSheets = (long) MAX_SHEET_MB << 20;
            long forOthers = (long) MAX_OTHER_PART_MB << 20;
            var longestRow = new LongestRow();
            for (ZipArchiveEntry part : Collections.list(zip.getEntries())) {
                try (InputStream content = zip.getInputStream(part)) {
                    if (part.getName().contains("worksheets/"))
                        forSheets -= IOUtils.copyLarge(content, longestRow, 0, forSheets + 1);
                    else if (!part.getName().contains("media/")) forOthers -= IOUtils.skip(content, forOthers + 1);
                }
                if (forSheets < 0 || forOthers < 0) {
                    throw new Failure(
                            Failure.TOO_LARGE,
                            "Unpacked, a workbook can have at most %d MB of sheets and %d MB of texts. Save it as CSV."
                                    .formatted(MAX_SHEET_MB, MAX_OTHER_PART_MB));
                }
            }
            return TEXT_FACTOR * (((long) MAX_OTHER_PART_MB << 20) - forOthers) + ROW_FACTOR * longestRow.longest;
        }
    }

    /** The most bytes of a sheet's XML between two tags of rows. An empty row has no end tag. */
    private static final class LongestRow extends OutputStream {
        private static final int ROW = 'r' << 16 | 'o' << 8 | 'w';

        private static final int ADDRESS = ' ' << 16 | 'r' << 8 | '=';

        long longest;
        private long length;
        private int last;
        private boolean isInTag;

        /** How many letters a cell's address has so far, or -1 outside of one. */
        private int letters = -1;

        @Override
        public void write(int one) {
            length = isInTag && last == ROW && (one == ' ' || one == '/' || one == '>') ? 0 : length + 1;
            // The library would make room for every column before it.
            if (letters >= 0 && (one == '/' || one == '>' || Character.isDigit(one))) letters = -1;
            else if (letters >= 0 && one != '$' && ++letters > 3)
                throw Failure.validation("This workbook is damaged: it has a cell beyond the last column, XFD.");
            if (isInTag && last == ADDRESS) letters = 0;
            last = (last << 8 | (one & 0xFF)) & 0xFFFFFF;
            longest = Math.max(longest, length);
            if (one == '<' || one == '>') isInTag = one == '<';
        }
    }

    @Override
    public boolean usesDecimalPoint() {
        return false;
    }

    @Override
    public Stream<Line> lines() throws IOException {
        ReadableWorkbook workbook = open();
        Iterator<Row> rows = workbook.findSheet(name).orElseThrow().openStream().iterator();
        // The first is read when it is asked for, so that the workbook is closed if that fails.
        return Stream.iterate(Optional.<Row>empty(), _ -> next(rows))
                .skip(1)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .map(row -> new Line(
                        row.getRowNum(),
                        row.stream()
                                .map(cell -> cell(cell, workbook.isDate1904()))
                                .toList()))
                .onClose(() -> IOUtils.closeQuietly(workbook));
    }

    /** The library throws whatever comes of a cell that it doesn't expect. */
    private static Optional<Row> next(Iterator<Row> rows) {
        try {
            return rows.hasNext() ? Optional.of(rows.next()) : Optional.empty();
        } catch (RuntimeException e) {
            throw new ExcelReaderException(e);
        }
    }

    private static Cell cell(org.dhatim.fastexcel.reader.@Nullable Cell cell, boolean isFrom1904) {
        if (cell == null) return Cell.EMPTY;
        if (cell.getType() == org.dhatim.fastexcel.reader.CellType.ERROR
                || (cell.getFormula() != null
                        && ERROR.matcher(requireNonNullElse(cell.getRawValue(), ""))
                                .matches()))
            return new Cell("The cell has the error %s.".formatted(cell.getRawValue()), CellType.BROKEN);
        return switch (cell.getValue()) {
            case null ->
                cell.getFormula() == null
                        ? Cell.EMPTY
                        : new Cell(
                                "The cell's formula has no stored result. Open the workbook and save it again.",
                                CellType.BROKEN);
            case BigDecimal number ->
                new CellFormat(
                                requireNonNullElse(cell.getDataFormatId(), 0),
                                requireNonNullElse(cell.getDataFormatString(), ""),
                                isFrom1904)
                        .cell(number);
            case Boolean flag -> new Cell(flag.toString(), CellType.BOOLEAN);
            case Object other -> new Cell(XlsxEscape.remove(other.toString()).strip(), CellType.TEXT);
        };
    }

    /** The library fails on a workbook without styles if it is asked for the cells' formats. */
    private ReadableWorkbook open() throws IOException {
        try (var zip = file.zip()) {
            ZipArchiveEntry types = zip.getEntry("[Content_Types].xml");
            boolean hasStyles = types == null
                    || Memory.scoped(() -> Uncheck.get(() -> Spool.of(zip.getInputStream(types)))
                            .text(ISO_8859_1)
                            .contains("spreadsheetml.styles+xml"));
            return file.workbook(new ReadingOptions(hasStyles, true));
        }
    }
}
