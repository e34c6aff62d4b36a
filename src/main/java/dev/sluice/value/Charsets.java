package dev.sluice.value;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What the name of a charset means in text from outside: what it does to a browser. */
public final class Charsets {
    /** Names that browsers know and Java doesn't, or takes otherwise, as patterns with their replacements. */
    private static final Map<String, String> ALIASES = Map.ofEntries(
            Map.entry("(x-)?unicode(11|20)utf8", "UTF-8"),
            Map.entry("csunicode|(iso-10646-)?ucs-2|unicodefeff", "UTF-16LE"),
            Map.entry("unicodefffe", "UTF-16BE"),
            Map.entry("(?:cs)?iso[-_]?8859[-_]?(\\d{1,2})(?:-?[ei])?", "ISO-8859-$1"),
            Map.entry("logical|visual", "ISO-8859-8"),
            Map.entry("csisolatin9", "ISO-8859-15"),
            Map.entry("x-cp(125\\d)", "windows-$1"),
            Map.entry("dos-874", "x-windows-874"),
            Map.entry("koi", "KOI8-R"),
            Map.entry("koi8-ru", "KOI8-U"),
            Map.entry("mac|(cs)?macintosh|x-mac-roman", "x-MacRoman"),
            Map.entry("x-mac-(cyrillic|ukrainian)", "x-MacCyrillic"),
            Map.entry("chinese|csgb2312|csiso58gb231280|gb_2312(-80)?|iso-ir-58|x-gbk", "GBK"),
            Map.entry("(cn-|x-x-)big5", "Big5"),
            Map.entry("korean|csksc56011987|iso-ir-149|ks_c_5601-1989", "EUC-KR"));

    /** What browsers take these to mean, and so what is published under them: Latin-1 with a euro sign, say. */
    private static final Map<String, String> MEANT = Map.ofEntries(
            Map.entry("US-ASCII", "windows-1252"),
            Map.entry("ISO-8859-1", "windows-1252"),
            Map.entry("ISO-8859-9", "windows-1254"),
            Map.entry("TIS-620", "x-windows-874"),
            Map.entry("x-iso-8859-11", "x-windows-874"),
            Map.entry("GB2312", "GB18030"),
            Map.entry("GBK", "GB18030"),
            Map.entry("Big5", "x-MS950-HKSCS"),
            Map.entry("Shift_JIS", "windows-31j"),
            Map.entry("EUC-KR", "x-windows-949"),
            Map.entry("UTF-16", "UTF-16LE"));

    private Charsets() {}

    /** Empty if there is none of that name. */
    public static Optional<Charset> named(String name) {
        String label = name.strip().toLowerCase(Locale.ROOT);
        try {
            return Optional.of(Charset.forName(ALIASES.entrySet().stream()
                    .filter(alias -> label.matches(alias.getKey()))
                    .map(alias -> label.replaceFirst("^(?:%s)$".formatted(alias.getKey()), alias.getValue()))
                    .findFirst()
                    .orElse(label)));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** The charset that those who declare this one write in. Mail programs and older libraries label UTF-8 as ASCII. */
    public static Charset meant(Charset declared, Bytes content) {
        if (declared.equals(US_ASCII) && isUtf8(content)) return UTF_8;
        return Charset.forName(MEANT.getOrDefault(declared.name(), declared.name()));
    }

    /** Whether the content is UTF-8 and not of this one-byte charset. Real text in such a charset is valid UTF-8 only if it is all ASCII. */
    public static boolean isReallyUtf8(Charset given, Bytes content) {
        return given.canEncode() && given.newEncoder().maxBytesPerChar() == 1 && isUtf8(content);
    }

    private static boolean isUtf8(Bytes content) {
        try (var text = new InputStreamReader(content.open(), UTF_8.newDecoder())) {
            text.transferTo(Writer.nullWriter());
            return true;
        } catch (CharacterCodingException _) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
