package dev.sluice.words;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Locale.LanguageRange;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses a visitor's language. The widget's languages.ts has the same rules. */
public final class Languages {
    public static final String ENGLISH = "en";

    /** Every surface has a file for each. */
    public static final List<String> BUILT_IN = List.of(ENGLISH, "de", "fr", "es", "nb");

    /** A language, and maybe its script and its region. */
    private static final Pattern TAG = Pattern.compile("(?i)[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\\d{3}))?");

    private Languages() {}

    public static boolean isTag(String text) {
        return TAG.matcher(text).matches();
    }

    /** The tags of an Accept-Language header, the most wanted first. A malformed header has none. */
    public static List<String> accepted(@Nullable String header) {
        // The JDK's parser fails on a range of hyphens alone with an IndexOutOfBoundsException.
        try {
            return header == null
                    ? List.of()
                    : LanguageRange.parse(header).stream()
                            .filter(range -> range.getWeight() > 0)
                            .map(LanguageRange::getRange)
                            .toList();
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            return List.of();
        }
    }

    /** In its usual case, such as pt-BR. Browsers say both no and nb for Bokmål. */
    static String normalised(String tag) {
        return Locale.forLanguageTag(tag).toLanguageTag().replaceFirst("^no\\b", "nb");
    }

    /** The tag, and then the more general ones that stand in for it: de-AT and de. Readers of Nynorsk get Bokmål. */
    static List<String> withFallbacks(String tag) {
        List<String> tags = new ArrayList<>();
        for (String rest = tag; !rest.isEmpty(); rest = rest.substring(0, Math.max(0, rest.lastIndexOf('-'))))
            tags.add(rest);
        if (tags.contains("nn")) tags.add("nb");
        return tags;
    }

    /** The offered tag for the first wanted language that has one, if need be of another region. With none, English. */
    static String choose(List<String> wanted, Collection<String> offered) {
        return wanted.stream()
                .flatMap(tag -> closest(withFallbacks(normalised(tag)), offered).stream())
                .findFirst()
                .orElse(ENGLISH);
    }

    private static Optional<String> closest(List<String> tags, Collection<String> offered) {
        return tags.stream()
                .filter(offered::contains)
                .findFirst()
                .or(() -> offered.stream()
                        .filter(tag -> tag.startsWith(tags.getLast() + "-"))
                        .findFirst());
    }
}
