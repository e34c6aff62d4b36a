package dev.sluice.data.sheet;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An apostrophe in front keeps a spreadsheet from running text as a formula. It also spells the two things that an empty
 * cell can't: one alone is "unset, not the default", and two are the empty text.
 */
final class Guard {
    static final String UNSET = "'";
    private static final Pattern FORMULA = Pattern.compile("'*+(?:[\\t\\r\\n]|[\\s\\p{Z}]*+[-=+@＝＋－＠])");
    private static final Pattern APOSTROPHES = Pattern.compile("'*");

    private Guard() {}

    static String add(String text) {
        if (APOSTROPHES.matcher(text).matches()) return "''" + text;
        return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    /** Nothing for {@link #UNSET}. */
    static Optional<String> remove(String cell) {
        if (!cell.startsWith("'")) return Optional.of(cell);
        if (APOSTROPHES.matcher(cell).matches())
            return cell.equals(UNSET) ? Optional.empty() : Optional.of(cell.substring(2));
        return Optional.of(FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell);
    }
}
