package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNullElse;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates and times as people write them. */
final class DateParser {
    private static final Pattern WITH_TIME = Pattern.compile(
            "(?i)(.+?)(?:(?:T|,?\\h+)(\\d{1,2}):(\\d{2})(?::(\\d{2})(?:[.,](\\d{1,9}))?)?\\h*([AP]M)?\\h*(Z|UTC|GMT|[+-]\\d{2}(?::?\\d{2})?)?)?");
    private static final Pattern YEAR_FIRST =
            Pattern.compile("(\\d{4})(?:[-/.]\\h?(\\d{1,2})[-/.]\\h?(\\d{1,2})\\.?|(\\d{2})(\\d{2}))");
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d{1,2})[-/.]\\h?(\\d{1,2})[-/.]\\h?(\\d{4})");
    private static final List<DateTimeFormatter> WITH_MONTH_NAMES = Stream.of(
                    "d MMM uuuu", "d MMMM uuuu", "MMM d uuuu", "MMMM d uuuu")
            .map(pattern -> new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(pattern)
                    .toFormatter(Locale.ENGLISH)
                    .withResolverStyle(ResolverStyle.STRICT))
            .toList();

    /** @param offset null where the text names no zone */
    record Moment(LocalDateTime at, @Nullable ZoneOffset offset) {}

    private DateParser() {}

    /** Nobody writes the month first with points between. */
    static boolean isDotted(String text) {
        return text.indexOf('.') == 1 || text.indexOf('.') == 2;
    }

    static Optional<Moment> read(String text, ImportHints.Dates order) {
        Matcher parts = WITH_TIME.matcher(text);
        if (text.length() > 60 || !parts.matches()) return Optional.empty();
        try {
            String zone = parts.group(7);
            ZoneOffset offset = zone == null ? null : zone.matches("[+-].*") ? ZoneOffset.of(zone) : ZoneOffset.UTC;
            LocalTime time = parts.group(2) == null ? LocalTime.MIDNIGHT : time(parts);
            return date(parts.group(1), order).map(date -> new Moment(date.atTime(time), offset));
        } catch (DateTimeException _) {
            return Optional.empty();
        }
    }

    private static LocalTime time(Matcher parts) {
        int hour = number(parts, 2);
        if (parts.group(6) != null)
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                    + (parts.group(6).equalsIgnoreCase("PM") ? 12 : 0);
        return LocalTime.of(
                hour,
                number(parts, 3),
                number(parts, 4),
                Integer.parseInt((requireNonNullElse(parts.group(5), "") + "000000000").substring(0, 9)));
    }

    private static Optional<LocalDate> date(String text, ImportHints.Dates order) {
        Matcher first = YEAR_FIRST.matcher(text);
        if (first.matches())
            return Optional.of(LocalDate.of(
                    number(first, 1), number(first, 2) + number(first, 4), number(first, 3) + number(first, 5)));
        Matcher last = YEAR_LAST.matcher(text);
        boolean dayFirst = order == ImportHints.Dates.DMY;
        if (last.matches())
            return Optional.of(
                    LocalDate.of(number(last, 3), number(last, dayFirst ? 2 : 1), number(last, dayFirst ? 1 : 2)));
        String words = text.replaceAll("(?i)(?<=\\d)(st|nd|rd|th)\\b", "")
                .replaceAll("[\\h,./-]+", " ")
                .replaceFirst("(?i)\\bsept\\b", "Sep");
        for (DateTimeFormatter format : WITH_MONTH_NAMES) {
            if (format.parseUnresolved(words, new ParsePosition(0)) != null)
                return Optional.of(LocalDate.parse(words, format));
        }
        return Optional.empty();
    }

    private static int number(Matcher parts, int group) {
        return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
    }
}
