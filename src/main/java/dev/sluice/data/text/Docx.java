package dev.sluice.data.text;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Failure;
import dev.sluice.value.memory.Spool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;

/** A Word document's text, page by page as Word last laid it out. */
final class Docx {
    private static final int MAX_XML_MB = 32;

    private Docx() {}

    static List<String> pages(byte[] content) throws IOException {
        byte[] xml = xml(content);
        PageText.takeForMarkup(xml);
        Element body = Jsoup.parse(new ByteArrayInputStream(xml), null, "", Parser.xmlParser());
        // Word marks where it broke each page. Other programs leave only the breaks that were typed.
        boolean isLaidOut = body.selectFirst("w|lastRenderedPageBreak") != null;
        body.select("w|pPr w|tabs, mc|Fallback").remove();
        List<StringBuilder> pages = new ArrayList<>(List.of(new StringBuilder()));
        for (Element part : body.getAllElements()) {
            StringBuilder page = pages.getLast();
            switch (part.tagName()) {
                case "w:t" -> page.append(part.wholeText());
                case "w:p" -> page.append(requireNonNull(part.parent()).nameIs("w:tc") ? " " : "\n\n");
                case "w:pStyle" -> page.append(part.attr("w:val").matches("Title|Heading\\d") ? "# " : "");
                case "w:tr" -> page.append('\n');
                case "w:tc" -> page.append(" |");
                case "w:tab" -> page.append(' ');
                case "w:lastRenderedPageBreak" -> pages.add(new StringBuilder());
                case "w:br" -> {
                    if (!isLaidOut && part.attr("w:type").equals("page")) pages.add(new StringBuilder());
                    else page.append('\n');
                }
                default -> {}
            }
        }
        return pages.stream().map(StringBuilder::toString).toList();
    }

    private static byte[] xml(byte[] content) throws IOException {
        try (var zip = new ZipInputStream(new ByteArrayInputStream(content))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                if (!entry.getName().matches("word/document\\d*\\.xml")) continue;
                return Spool.of(
                                zip,
                                MAX_XML_MB << 20,
                                () -> Failure.limit(
                                        "A Word document's text can take at most %d MB.".formatted(MAX_XML_MB)))
                        .load();
            }
        }
        throw Failure.validation("This is no .docx file, or it needs a password.");
    }
}
