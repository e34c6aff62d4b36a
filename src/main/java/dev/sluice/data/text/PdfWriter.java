package dev.sluice.data.text;

import static java.util.Objects.requireNonNull;

import com.openhtmltopdf.bidi.support.ICUBidiReorderer;
import com.openhtmltopdf.bidi.support.ICUBidiSplitter;
import com.openhtmltopdf.outputdevice.helper.BaseRendererBuilder.FontStyle;
import com.openhtmltopdf.outputdevice.helper.ExternalResourceControlPriority;
import com.openhtmltopdf.pdfboxout.PdfRendererBuilder;
import com.openhtmltopdf.util.XRLog;
import dev.sluice.data.FileContent;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Bidi;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.fontbox.ttf.CmapLookup;
import org.apache.fontbox.ttf.TTFParser;
import org.apache.fontbox.ttf.TrueTypeFont;
import org.apache.pdfbox.io.RandomAccessReadBuffer;
import org.jsoup.helper.W3CDom;
import org.jsoup.nodes.DataNode;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.TextNode;
import org.jspecify.annotations.Nullable;

/** Sets Markdown as a PDF of A4 pages. */
public final class PdfWriter {
    private static final int MAX_CHARACTERS = 500_000;
    private static final int MAX_ELEMENTS = 50_000;
    private static final int MAX_DEPTH = 60;

    // What the layout takes.
    private static final int FOR_FONTS = 8 << 20;
    private static final int PER_ELEMENT = 3_000;
    private static final int PER_CHARACTER = 40;

    private static final String FONTS = "/net/sf/jasperreports/fonts/dejavu/DejaVuSans";
    private static final Pattern INVISIBLE =
            Pattern.compile("[\\p{Cc}\\p{Cf}\\uFE00-\\uFE0F&&[^\\n\\t\\u200C-\\u200F]]");
    private static final String STYLE = """
            @page { size: A4; margin: 20mm; @bottom-center { content: counter(page) " / " counter(pages); font: 8pt Text; color: #666 } }
            body { margin: 0; font: 10pt/1.45 Text, Regular, Extra; word-wrap: break-word }
            h1 { font-size: 19pt } h2 { font-size: 14pt } h3, h4, h5, h6 { font-size: 11pt }
            h1, h2, h3, h4, h5, h6 { margin: 1em 0 .4em; line-height: 1.2; page-break-after: avoid }
            p, ul, ol, pre, table, blockquote { margin: 0 0 .8em } li ul, li ol { margin: 0 } ul, ol { padding-left: 1.8em }
            code, pre { font: 9pt Code, Regular, Extra } pre { white-space: pre-wrap; padding: 6pt; background: #f3f3f3 }
            blockquote { padding-left: 10pt; border-left: 2pt solid #ccc; color: #444 }
            table { width: 100%; border-spacing: 0; -fs-table-paginate: paginate } tr { page-break-inside: avoid }
            table.wide { table-layout: fixed; font-size: 7pt } .wide th, .wide td { padding: 2pt }
            th, td { padding: 3pt 5pt; border-bottom: .5pt solid #ccc; text-align: left; vertical-align: top } th { background: #f3f3f3 }
            [align=right] { text-align: right } [align=center] { text-align: center }
            a[href] { color: #1a56b0 } hr { border: 0; border-top: .5pt solid #ccc }""";

    static {
        XRLog.setLoggingEnabled(false);
    }

    private PdfWriter() {}

    public static void requireLength(long characters) {
        if (characters > MAX_CHARACTERS)
            throw Failure.limit("A PDF can be made of at most %s.".formatted(Texts.count(MAX_CHARACTERS, "character")));
    }

    /** @param extraFont a TrueType file for the letters that the built-in font lacks */
    public static FileContent write(String name, Markdown markdown, @Nullable Path extraFont) throws IOException {
        requireLength(markdown.length());
        Memory.take(
                FOR_FONTS + PER_CHARACTER * markdown.length() + (extraFont == null ? 0 : 2 * Files.size(extraFont)));
        Document page = page(markdown);
        requireLetters(page.text(), extraFont);
        var builder = new PdfRendererBuilder();
        Map.of("", 400, "-Bold", 700).forEach((weight, number) -> {
            builder.useFont(() -> font(weight), "Text", number, FontStyle.NORMAL, true);
            builder.useFont(
                    () -> font(weight.isEmpty() ? "-Oblique" : "-BoldOblique"), "Text", number, FontStyle.ITALIC, true);
        });
        builder.useFont(() -> font(""), "Regular").useFont(() -> font("Mono"), "Code");
        if (extraFont != null) builder.useFont(extraFont.toFile(), "Extra");
        Spool content = FileContent.spool();
        builder.useUnicodeBidiSplitter(new ICUBidiSplitter.ICUBidiSplitterFactory())
                .useUnicodeBidiReorderer(new ICUBidiReorderer())
                .useReplacementText("\uFFFD")
                .useExternalResourceAccessControl(
                        (_, _) -> false, ExternalResourceControlPriority.RUN_BEFORE_RESOLVING_URI)
                .withProducer("Sluice")
                .withW3cDocument(new W3CDom().fromJsoup(page), null)
                .toStream(content)
                .run();
        return new FileContent(name, "application/pdf", content);
    }

    private static Document page(Markdown markdown) {
        Document page;
        try {
            page = markdown.html();
        } catch (StackOverflowError _) {
            throw tooDeep();
        }
        int elements = page.getAllElements().size();
        if (elements > MAX_ELEMENTS)
            throw Failure.limit(
                    "A PDF can have at most %,d lines, cells and other parts. A workbook takes a longer table."
                            .formatted(MAX_ELEMENTS));
        page.traverse((node, depth) -> {
            if (depth > MAX_DEPTH) throw tooDeep();
            if (node instanceof TextNode words)
                words.text(INVISIBLE.matcher(words.getWholeText()).replaceAll(""));
        });
        Memory.take((long) PER_ELEMENT * elements);
        page.select("table").stream().filter(PdfWriter::isWide).forEach(table -> table.addClass("wide"));
        page.select("p, li, td, th, h1, h2, h3, h4, h5, h6").stream()
                .filter(block -> !new Bidi(block.ownText(), Bidi.DIRECTION_DEFAULT_LEFT_TO_RIGHT).baseIsLeftToRight())
                .forEach(block -> block.attr("style", "direction: rtl; text-align: right"));
        page.title(page.select("h1").stream().findFirst().map(Element::text).orElse(""));
        page.head().appendElement("style").appendChild(new DataNode(STYLE));
        return page;
    }

    private static Failure tooDeep() {
        return Failure.limit("Its lists and quotes are nested too deeply for a PDF.");
    }

    /** Whether its columns' longest words are too many for the page. It would then run off the edge, unless words may be broken. */
    private static boolean isWide(Element table) {
        Map<Integer, Integer> longest = new HashMap<>();
        for (Element cell : table.select("th, td"))
            for (String word : cell.text().split(" ", -1))
                longest.merge(cell.elementSiblingIndex(), word.length() + 2, Math::max);
        return longest.values().stream().mapToInt(Integer::intValue).sum() > 60;
    }

    /** A symbol that no font has shows as a mark. A letter would make the document wrong. */
    private static void requireLetters(String text, @Nullable Path extraFont) throws IOException {
        Set<Integer> missing = text.codePoints()
                .filter(letter -> letter > 0xFF && Character.isLetterOrDigit(letter))
                .boxed()
                .collect(Collectors.toCollection(LinkedHashSet::new));
        if (!missing.isEmpty()) removeThoseIn(font(""), missing);
        if (!missing.isEmpty() && extraFont != null) removeThoseIn(Files.newInputStream(extraFont), missing);
        if (!missing.isEmpty())
            throw Failure.validation(
                    "No font here has the letter %s. The operator can name a TrueType font that has it in SLUICE_PDF_FONT."
                            .formatted(Json.quoted(
                                    Character.toString(missing.iterator().next()))));
    }

    private static void removeThoseIn(InputStream file, Set<Integer> letters) throws IOException {
        try (file;
                TrueTypeFont font = new TTFParser().parse(new RandomAccessReadBuffer(file))) {
            CmapLookup glyphs = font.getUnicodeCmapLookup();
            letters.removeIf(letter -> glyphs.getGlyphId(letter) != 0);
        }
    }

    private static InputStream font(String style) {
        return requireNonNull(PdfWriter.class.getResourceAsStream(FONTS + style + ".ttf"));
    }
}
