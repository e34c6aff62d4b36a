package dev.sluice.data.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a workbook writes a character that XML can't have, such as _x0007_. */
public final class XlsxEscape {
    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
    private static final Pattern NEEDS_ONE =
            Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF]|_(?=x\\p{XDigit}{4}_)");

    private XlsxEscape() {}

    public static String add(String text) {
        return NEEDS_ONE
                .matcher(text)
                .replaceAll(found -> "_x%04X_".formatted((int) found.group().charAt(0)));
    }

    public static String remove(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }
}
