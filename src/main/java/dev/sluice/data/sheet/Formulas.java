package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts an apostrophe before each cell of a CSV or TSV file that a spreadsheet would run as a formula, and changes nothing else.
 * The text is scanned and not parsed and printed again, as that would change its quotes and line ends.
 */
public final class Formulas {
    private static final Pattern NAME = Pattern.compile("(?is).*\\.(csv|tsv|tab)[.\\s\\p{Z}\\p{Cf}]*");
    private static final Pattern MEDIA_TYPE =
            Pattern.compile("(?i).*/(x-)?(csv|tsv|(comma|tab)-separated-values|vnd\\.ms-excel)");
    private static final String SEPARATORS = ",;\t|";
    private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=(.)\"?\\R");
    private static final Pattern FORMULA = Pattern.compile("[\\s\\p{Z}\"]*+" + CellEscape.FORMULA_START);
    private static final Pattern NUMBER =
            Pattern.compile("[\\s\"]*+[-+][$€£]?(?=[.,]?\\d)[\\d.,\\p{Zs}]++([eE][-+]?\\d++)?[%€]?[\\s\"]*+");
    /** What a spreadsheet that is set to another separator would run. It is narrower, as "a, -b" is mostly just text. */
    private static final Pattern INSIDE = Pattern.compile("[,;\\t](?=\"?(=|[-+@][^,;\\t]{0,200}[(|!]))\"?");

    private Formulas() {}

    public static boolean isSheetName(String name) {
        return NAME.matcher(name).matches();
    }

    public static boolean isSheetType(String mediaType) {
        return MEDIA_TYPE.matcher(mediaType.split(";", 2)[0].strip()).matches();
    }

    static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches();
    }

    /** As it is, unless that name would open it in a spreadsheet. */
    public static byte[] escape(String name, byte[] content) {
        if (!isSheetName(name)) return content;
        Charset charset = charsetOf(content);
        String text = new String(content, charset);
        String escaped = escape(text, !name.toLowerCase(Locale.ROOT).matches("(?s).*\\.csv\\W*"));
        return escaped.length() == text.length() ? content : escaped.getBytes(charset);
    }

    /** Latin-1 gives any bytes back unchanged. */
    private static Charset charsetOf(byte[] content) {
        String start = new String(content, 0, Math.min(2, content.length), ISO_8859_1);
        if (start.equals("ÿþ")) return UTF_16LE;
        if (start.equals("þÿ")) return UTF_16BE;
        return Arrays.equals(new String(content, UTF_8).getBytes(UTF_8), content) ? UTF_8 : ISO_8859_1;
    }

    public static String escape(String text, boolean hasTabs) {
        int at = text.startsWith("\uFEFF") ? 1 : text.startsWith("ï»¿") ? 3 : 0;
        String separators = hasTabs ? "\t" : separators(text, at);
        var escaped = new StringBuilder(text.length()).append(text, 0, at);
        while (at < text.length()) {
            int unquoted = afterQuotes(text, at);
            int end = unquoted;
            while (end < text.length() && !isLineEnd(text.charAt(end)) && separators.indexOf(text.charAt(end)) < 0)
                end++;
            String cell = text.substring(at, end);
            int rest = unquoted - at;
            if (FORMULA.matcher(cell).lookingAt() && !NUMBER.matcher(cell).matches()) {
                int mark = cell.stripLeading().startsWith("\"") ? cell.indexOf('"') + 1 : 0;
                cell = cell.substring(0, mark) + "'" + cell.substring(mark);
                if (rest > 0) rest++;
            }
            while (rest < cell.length() && "' \t".indexOf(cell.charAt(rest)) >= 0 && unquoted == at) rest++;
            escaped.append(cell, 0, rest)
                    .append(
                            hasTabs
                                    ? cell.substring(rest)
                                    : INSIDE.matcher(cell.substring(rest)).replaceAll("$0'"));
            if (end < text.length()) escaped.append(text.charAt(end));
            at = end + 1;
        }
        return escaped.toString();
    }

    /** The one that the file declares, or those in its first line, or else the usual ones. */
    private static String separators(String text, int start) {
        Matcher declared = DECLARED.matcher(text).region(start, text.length());
        if (declared.lookingAt()) return declared.group(1);
        var found = new StringBuilder();
        for (int at = afterQuotes(text, start); at < text.length() && !isLineEnd(text.charAt(at)); ) {
            char next = text.charAt(at++);
            if (SEPARATORS.indexOf(next) < 0) continue;
            if (found.indexOf(String.valueOf(next)) < 0) found.append(next);
            at = afterQuotes(text, at);
        }
        return found.isEmpty() ? ",;\t" : found.toString();
    }

    /** Where the quoted part of the cell that begins there ends. A quote that is never closed opens none. */
    private static int afterQuotes(String text, int start) {
        if (!text.startsWith("\"", start)) return start;
        int quote = text.indexOf('"', start + 1);
        while (quote >= 0 && text.startsWith("\"\"", quote)) quote = text.indexOf('"', quote + 2);
        return quote < 0 ? start : quote + 1;
    }

    private static boolean isLineEnd(char character) {
        return character == '\n' || character == '\r';
    }
}
