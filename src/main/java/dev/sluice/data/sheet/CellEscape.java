package dev.sluice.data.sheet;

import dev.sluice.data.classes.Property;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An apostrophe in front keeps a spreadsheet from running text as a formula, and an import from taking it for a blank row,
 * a total or a second header. It also spells the two things that an empty cell can't: one alone is "unset, not the default",
 * and two are the empty text.
 */
final class CellEscape {
    static final String UNSET = "'";
    static final Pattern TOTAL = Pattern.compile("(?i)((grand |sub)?totals?|sum):?");
    static final String FORMULA_START = "[-=+@＝＋－＠]";
    private static final Pattern FORMULA = Pattern.compile("'*+(?:[\\t\\r\\n]|[\\s\\p{Z}]*+" + FORMULA_START + ")");
    private static final Pattern APOSTROPHES = Pattern.compile("'*");

    private CellEscape() {}

    private static boolean isNeeded(String text, Property column) {
        String bare = APOSTROPHES.matcher(text).replaceFirst("");
        return FORMULA.matcher(text).lookingAt()
                || bare.isBlank()
                || TOTAL.matcher(bare).matches()
                || HeaderRow.couldName(bare, column);
    }

    static String add(String text, Property column) {
        if (APOSTROPHES.matcher(text).matches()) return "''" + text;
        return isNeeded(text, column) ? "'" + text : text;
    }

    /** Nothing for {@link #UNSET}. */
    static Optional<String> remove(String cell, Property column) {
        if (!cell.startsWith("'")) return Optional.of(cell);
        if (APOSTROPHES.matcher(cell).matches())
            return cell.equals(UNSET) ? Optional.empty() : Optional.of(cell.substring(2));
        return Optional.of(isNeeded(cell, column) ? cell.substring(1) : cell);
    }

    /** For text that is not to be imported, where only a formula needs it. A number stays as it is. */
    static String addBeforeFormula(String text) {
        return FORMULA.matcher(text).lookingAt() && !Formulas.isNumber(text) ? "'" + text : text;
    }

    static String removeBeforeFormula(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
    }

    /** For text that no spreadsheet will run, but whose own apostrophe an import could take off. */
    static String addBeforeApostrophe(String text, Property column) {
        return text.startsWith("'") ? add(text, column) : text;
    }
}
