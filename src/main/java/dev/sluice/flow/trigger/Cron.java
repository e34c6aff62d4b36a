package dev.sluice.flow.trigger;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Inline;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/** Times of day and days, as cron spells them: five fields, or six with the seconds first. */
@Inline
public record Cron(String text) implements Checked {
    /** By their expressions. */
    public static final SequencedMap<String, String> PRESETS = presets();

    private static final int MAX_LENGTH = 500;
    private static final int DAY_OF_MONTH = 3;
    private static final int DAY_OF_WEEK = 5;

    private static SequencedMap<String, String> presets() {
        SequencedMap<String, String> presets = new LinkedHashMap<>();
        presets.put("*/15 * * * *", "Every 15 minutes");
        presets.put("0 * * * *", "Every hour");
        presets.put("0 7 * * *", "Every morning at 7");
        presets.put("0 7 * * 1-5", "Weekdays at 7");
        presets.put("0 7 * * 1", "Mondays at 7");
        presets.put("0 7 1 * *", "The 1st of the month at 7");
        return Collections.unmodifiableSequencedMap(presets);
    }

    /** Whether it is the same in nearly every zone. */
    boolean isEveryHour() {
        return text.strip().matches("(\\S+\\s+){1,2}\\*(\\s+\\*){3}");
    }

    /** Whether its hour field leaves none out. */
    boolean hasAllHours() {
        return text.strip().matches("(?i)@hourly|(\\S+\\s+){1,2}(\\*|\\*/1|0-23)(\\s+\\S+){3}");
    }

    /** The times that a wall clock shows after that one. Throws if this is no expression. */
    Stream<LocalDateTime> after(LocalDateTime start) {
        List<CronExpression> any = parse();
        UnaryOperator<@Nullable LocalDateTime> next = time -> any.stream()
                .flatMap(one -> Stream.ofNullable(one.next(requireNonNull(time))))
                .min(Comparator.naturalOrder())
                .orElse(null);
        return Stream.iterate(next.apply(start), Objects::nonNull, next);
    }

    /** Spring reads the fields. Two things it reads otherwise than cron does, and they are put right here. */
    private List<CronExpression> parse() {
        String given = text.strip();
        List<String> fields = new ArrayList<>(List.of(given.split("\\s+", -1)));
        if (fields.size() == 5) fields.addFirst("0");
        if (given.length() > MAX_LENGTH || (fields.size() != 6 && !given.startsWith("@")))
            throw Failure.validation(
                    "A cron expression has five fields (minute, hour, day, month, weekday), or six with the seconds first.");
        try {
            if (fields.size() != 6) return List.of(CronExpression.parse(given));
            // Either kind of day will do when both are given, where Spring would want both.
            boolean either =
                    Stream.of(DAY_OF_MONTH, DAY_OF_WEEK).map(fields::get).noneMatch(field -> field.matches("[*?].*"));
            // Steps through the week count from Sunday, where Spring would start on Monday.
            fields.set(DAY_OF_WEEK, fields.get(DAY_OF_WEEK).replace("*/", "0-6/"));
            return either
                    ? List.of(without(fields, DAY_OF_MONTH), without(fields, DAY_OF_WEEK))
                    : List.of(CronExpression.parse(String.join(" ", fields)));
        } catch (IllegalArgumentException e) {
            throw Failure.validation("This is no cron expression: %s."
                    .formatted(Texts.shorten(
                            String.valueOf(e.getMessage()).replaceFirst(" in cron expression .*", ""), 200)));
        }
    }

    private static CronExpression without(List<String> fields, int index) {
        List<String> others = new ArrayList<>(fields);
        others.set(index, "*");
        return CronExpression.parse(String.join(" ", others));
    }

    @Override
    public void check(Check check) {
        check.catching(this, () -> {
            if (after(LocalDateTime.now(ZoneOffset.UTC)).findFirst().isEmpty())
                throw Failure.validation("No month has this day, so it would never run.");
        });
    }

    @Override
    public String toString() {
        return PRESETS.getOrDefault(text.strip(), text);
    }
}
