package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers as people write them. */
final class NumberParser {
    private static final Pattern DECORATION = Pattern.compile("^\\p{Sc}\\h*|(?<=^[+-])\\p{Sc}|\\h*\\p{Sc}$");
    private static final Map<ImportHints.Decimal, Pattern> SPELLINGS =
            Map.of(ImportHints.Decimal.POINT, spelling("\\.", ","), ImportHints.Decimal.COMMA, spelling(",", "."));

    private static final Pattern GROUPING = Pattern.compile("\\D");

    private NumberParser() {}

    /** Groups are of three digits or, as in India, of two before the last. */
    private static Pattern spelling(String mark, String grouping) {
        return Pattern.compile(
                "([+-]?)(\\d{0,400}|[1-9]\\d{0,2}(?:[%2$s\\h'’]\\d{3}){1,100}|[1-9]\\d?(?:,\\d{2}){1,20},\\d{3})(?:%1$s(\\d{1,400}))?([eE][+-]?\\d{1,3})?"
                        .formatted(mark, grouping));
    }

    static Optional<BigDecimal> read(String text, ImportHints.Decimal mark) {
        String signed = text.replace('−', '-');
        boolean inBrackets = signed.startsWith("(") && signed.endsWith(")");
        Matcher parts = requireNonNull(SPELLINGS.get(mark))
                .matcher(DECORATION
                        .matcher(inBrackets ? signed.substring(1, signed.length() - 1) : signed)
                        .replaceAll(""));
        if (!parts.matches() || (parts.group(2).isEmpty() && parts.group(3) == null)) return Optional.empty();
        if (mark == ImportHints.Decimal.COMMA && parts.group(2).contains(",")) return Optional.empty();
        var number = new BigDecimal(parts.group(1) + "0"
                + GROUPING.matcher(parts.group(2)).replaceAll("")
                + (parts.group(3) == null ? "" : "." + parts.group(3))
                + requireNonNullElse(parts.group(4), ""));
        return Optional.of(inBrackets ? number.negate() : number);
    }
}
