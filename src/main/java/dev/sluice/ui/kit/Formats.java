package dev.sluice.ui.kit;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.run.journal.Run;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Numbers, money and durations as the screens show them. */
public final class Formats {
    private Formats() {}

    public static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    public static String money(BigDecimal cost) {
        BigDecimal rounded = cost.compareTo(BigDecimal.ONE) < 0
                ? cost.round(new MathContext(3)).stripTrailingZeros()
                : cost.setScale(2, RoundingMode.HALF_UP);
        return "$" + (rounded.scale() == 1 ? rounded.setScale(2, RoundingMode.UNNECESSARY) : rounded).toPlainString();
    }

    public static String duration(Duration time) {
        long ms = time.toMillis();
        if (ms < 1_000) return (ms < 1 ? "<1" : ms) + " ms";
        if (ms < 60_000) return String.format(Locale.ROOT, ms < 10_000 ? "%.2f s" : "%.1f s", ms / 1_000.0);
        return time.toHours() == 0
                ? "%d min %d s".formatted(time.toMinutes(), time.toSecondsPart())
                : "%d h %d min".formatted(time.toHours(), time.toMinutesPart());
    }

    public static String duration(Run run) {
        return duration(Duration.between(run.startedAt(), requireNonNullElse(run.endedAt(), Instant.now())));
    }
}
