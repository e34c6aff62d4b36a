package dev.sluice.flow.provenance;

import dev.sluice.outbound.TopLevelDomains;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what a mail program, a chat app or a browser would make a link of. */
final class Links {
    private static final Pattern START = Pattern.compile(
            "(?i)(?<scheme>https?:[/\\\\]*+(?=[\\p{L}\\p{N}\\[%])|[a-z]{2,10}://)|[\\p{L}\\p{N}][\\p{L}\\p{N}_.@+%-]*+");
    private static final Pattern HOST = Pattern.compile("(?i)(?:[a-z]{2,10}://)?[^\\s/?#]*+");
    private static final Pattern SCHEME = Pattern.compile("(?i)https?://");
    private static final Pattern IPV4 = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");
    private static final Pattern EMAIL = Pattern.compile("[^\\s@<>,;:\"/\\\\()]++@[^\\s@<>,;:\"/\\\\()]++");
    private static final int MAX_HOST = 253;

    /** The endings with which two bare words, as in shop.com, are more often a site than a file or a name in code. */
    private static final Pattern SITE_ENDING = Pattern.compile(
            "(?i:com|net|org)|info|biz|xyz|app|dev|top|online|example|test|(?!id|md|py|sh|rs|pl|ps|so|cc|tf|mk|am|in|is|to|as|at)[a-z]{2}");

    private Links() {}

    static List<String> in(String text) {
        List<String> links = new ArrayList<>();
        Matcher start = START.matcher(text);
        for (int from = 0; start.find(from); ) {
            from = start.end();
            if (start.group("scheme") == null && !isHostAt(text, start.start(), start.end())) continue;
            from = endOfLink(text, start.start());
            links.add(withoutPunctuation(text.substring(start.start(), from)));
        }
        return links;
    }

    private static boolean isHostAt(String text, int start, int end) {
        String host = withoutPunctuation(text.substring(start, end));
        if (!host.contains(".")) return false;
        if (text.startsWith("//", start - 2)) return true;
        boolean hasPath = start + host.length() == end
                && end + 1 < text.length()
                && ("/?#".indexOf(text.charAt(end)) >= 0
                        ? !Character.isWhitespace(text.charAt(end + 1))
                        : text.charAt(end) == ':' && Character.isDigit(text.charAt(end + 1)));
        if (host.length() > MAX_HOST || (host.contains("@") && !hasPath)) return false;
        if (IPV4.matcher(host).matches()) return hasPath;
        if (Words.fold(host).startsWith("www.")) return true;
        String ending = host.substring(host.lastIndexOf('.') + 1);
        boolean hasSubdomain = host.indexOf('.') < host.lastIndexOf('.');
        if (!hasPath && !hasSubdomain)
            return SITE_ENDING.matcher(ending).matches() && TopLevelDomains.has(Words.fold(ending));
        return TopLevelDomains.has(Words.fold(ending));
    }

    /** A bracket that it didn't open ends it, as in Markdown. */
    private static int endOfLink(String text, int start) {
        int open = 0;
        int end = start;
        for (; end < text.length(); end++) {
            char letter = text.charAt(end);
            if (letter == '(' || letter == '[') open++;
            if (letter <= ' ' || "<>\"".indexOf(letter) >= 0 || ((letter == ')' || letter == ']') && --open < 0)) break;
        }
        return end;
    }

    private static String withoutPunctuation(String link) {
        int end = link.length();
        while (end > 0 && ".,;:!?*'`’”".indexOf(link.charAt(end - 1)) >= 0) end--;
        return link.substring(0, end);
    }

    static boolean isLink(String value) {
        return in(value).equals(List.of(value));
    }

    static boolean isEmail(String value) {
        return EMAIL.matcher(value).matches();
    }

    /** Where a link's path begins. For any other value, its end. */
    static int endOfHost(String value) {
        Matcher host = HOST.matcher(value);
        return host.lookingAt() && host.group().contains(".") ? host.end() : value.length();
    }

    /** In lower case, but for a link's path. */
    static String folded(String value) {
        int path = endOfHost(value);
        return Words.fold(value.substring(0, path)) + value.substring(path);
    }

    /** A value, and for a link the other ways in which people type the same one. None has less protection than the link. */
    static List<String> spellings(String value) {
        Matcher scheme = SCHEME.matcher(value);
        if (!scheme.lookingAt() && !isLink(value)) return List.of(value);
        Stream<String> schemes = scheme.lookingAt()
                ? Stream.of(value, value.substring(scheme.end()))
                : Stream.of(value, "https://" + value, "http://" + value);
        return schemes.flatMap(Links::withAndWithoutSlash).toList();
    }

    static Stream<String> withAndWithoutSlash(String link) {
        int host = endOfHost(link);
        if (host == link.length()) return Stream.of(link, link + "/");
        return link.substring(host).equals("/") ? Stream.of(link, link.substring(0, host)) : Stream.of(link);
    }
}
