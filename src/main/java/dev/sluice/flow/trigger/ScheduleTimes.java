package dev.sluice.flow.trigger;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When a schedule fires. The scheduler and every preview go by this. */
public record ScheduleTimes(@Nullable Cron cron, @Nullable String at, Zone timeZone) {
    /** Its times after that moment, in order. Throws {@code validation} if a setting can't be read. */
    public Stream<ZonedDateTime> after(Instant moment) {
        if ((cron == null) == (at == null)) throw Failure.validation("Give either cron, or at for one time only.");
        ZoneId zone = timeZone.id();
        if (followsElapsedTime())
            return Stream.iterate(nextInAnyHour(moment), Optional::isPresent, time -> nextInAnyHour(time.orElseThrow()))
                    .map(time -> time.orElseThrow().atZone(zone));
        Stream<Instant> times = cron == null
                ? Stream.of(moment("at", requireNonNull(at), timeZone))
                : cron.after(LocalDateTime.ofInstant(moment, zone)).map(time -> onTheClock(time, zone));
        // All the times in a gap are the same moment.
        return times.filter(moment::isBefore).distinct().map(time -> time.atZone(zone));
    }

    public Optional<Instant> next(Instant moment) {
        return after(moment).findFirst().map(ZonedDateTime::toInstant);
    }

    /** As in cron, one that is for every hour keeps its pace through a clock change. */
    private boolean followsElapsedTime() {
        return cron != null && cron.hasAllHours();
    }

    /** Between two clock changes the offset is fixed, so each stretch is searched in turn. */
    private Optional<Instant> nextInAnyHour(Instant moment) {
        ZoneRules rules = timeZone.id().getRules();
        for (Instant from = moment, within = moment; ; ) {
            ZoneOffset offset = rules.getOffset(within);
            Optional<Instant> next = requireNonNull(cron)
                    .after(LocalDateTime.ofInstant(from, offset))
                    .findFirst()
                    .map(time -> time.toInstant(offset));
            ZoneOffsetTransition change = rules.nextTransition(within);
            if (next.isEmpty() || change == null || next.get().isBefore(change.getInstant())) return next;
            within = change.getInstant();
            from = within.minusNanos(1);
        }
    }

    /** What a time that was planned in another zone becomes in this one: the same time on the clock, so that no day gets two runs or none. */
    public Optional<Instant> moved(ZonedDateTime planned, Instant now) {
        if (followsElapsedTime()) return next(now);
        return Optional.of(
                cron == null
                        ? moment("at", requireNonNull(at), timeZone)
                        : onTheClock(planned.toLocalDateTime(), timeZone.id()));
    }

    /** A time that a clock change skips comes right after the gap, and one that it repeats comes the first time. */
    private static Instant onTheClock(LocalDateTime time, ZoneId zone) {
        ZoneOffsetTransition change = zone.getRules().getTransition(time);
        return change != null && change.isGap()
                ? change.getInstant()
                : time.atZone(zone).toInstant();
    }

    /** Without an offset, it is on that zone's clock. */
    public static Instant moment(String setting, String text, Zone timeZone) {
        ZoneId zone = timeZone.id();
        try {
            var read = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    text.strip().replace(' ', 'T'), ZonedDateTime::from, LocalDateTime::from);
            Instant time = read instanceof LocalDateTime local ? onTheClock(local, zone) : Instant.from(read);
            if (time.isAfter(Instant.EPOCH) && time.atZone(zone).getYear() < 10_000) return time;
        } catch (DateTimeException _) {
            // the same advice holds
        }
        throw Failure.validation(
                "%s must be a date and a time such as 2027-03-28 09:00, not %s.".formatted(setting, Json.quoted(text)));
    }
}
