package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.io.function.Uncheck;

/** Writes CSV that a spreadsheet opens right. */
final class CsvWriter {
    /** Only quotes keep every kind of space at a cell's ends, and keep a spreadsheet that is set to another separator from splitting it. */
    private static final Pattern NEEDS_QUOTES = Pattern.compile("^[\\s\\p{Z}]|[\\s\\p{Z}]$|[;\\t]");

    private final CSVPrinter plain;
    private final CSVPrinter quoting;

    CsvWriter(OutputStream out, char separator, boolean withByteOrderMark) throws IOException {
        var text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        // Without this mark, Excel takes the file for the local code page.
        if (withByteOrderMark) text.write('\uFEFF');
        CSVFormat.Builder format = CSVFormat.RFC4180.builder().setDelimiter(separator);
        plain = new CSVPrinter(text, format.get());
        quoting = new CSVPrinter(text, format.setQuoteMode(QuoteMode.ALL).get());
    }

    void add(List<String> cells) {
        CSVPrinter printer =
                cells.stream().anyMatch(cell -> NEEDS_QUOTES.matcher(cell).find()) ? quoting : plain;
        Uncheck.run(() -> printer.printRecord(cells));
    }

    void finish() throws IOException {
        plain.flush();
    }
}
