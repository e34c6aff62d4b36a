package dev.sluice.value;

import java.text.Normalizer;
import java.util.Collection;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The rules for the names that users give things. */
public final class Names {
    public static final String RULE = "a letter followed by letters, digits or _, at most 64 in all";

    // Marks belong to letters: most Indic and Thai words can't be written without them.
    private static final Pattern NAME = Pattern.compile("\\p{L}[\\p{L}\\p{M}\\p{Nd}_]{0,63}");

    private Names() {}

    public static boolean isName(String text) {
        return NAME.matcher(text).matches() && Normalizer.isNormalized(text, Normalizer.Form.NFC);
    }

    public static String require(String text) {
        if (!isName(text) && isName(Normalizer.normalize(text, Normalizer.Form.NFC)))
            throw Failure.validation(
                    "%s is not a name, as it has a letter and its accent as two characters. Type that letter again."
                            .formatted(Json.quoted(text)));
        if (!isName(text))
            throw Failure.validation("%s is not a name. A name is %s.".formatted(Json.quoted(text), RULE));
        return text;
    }

    /** The first of name, name2, name3… that is not taken, whatever its case. */
    public static String unused(String name, Collection<String> taken) {
        Set<String> folded = taken.stream().map(Texts::fold).collect(Collectors.toSet());
        String candidate = name;
        for (int n = 2; folded.contains(Texts.fold(candidate)); n++) candidate = name + n;
        return candidate;
    }
}
