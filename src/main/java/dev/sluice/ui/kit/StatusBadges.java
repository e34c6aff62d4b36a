package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.chip;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.html.Span;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Texts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/** A status is always an icon and a word, never a colour alone. */
public final class StatusBadges {
    private StatusBadges() {}

    /** For the statuses of runs and of their steps. */
    public static String icon(String status) {
        return switch (status) {
            case "succeeded" -> "circle-check";
            case "failed" -> "circle-x";
            case "running" -> "loader-circle";
            case "waiting", "queued" -> "hourglass";
            default -> "ban";
        };
    }

    public static Span chipOf(Object status) {
        return chip(status.toString(), icon(status.toString()), Texts.label(status.toString()));
    }

    public static Span verdict(boolean passed) {
        return passed ? chip("success", "circle-check", "Passed") : chip("danger", "circle-x", "Failed");
    }

    /** With what has become of its changes. Empty for a run like any other. */
    public static Optional<Span> fate(Run run) {
        return Optional.ofNullable(run.changes())
                .map(fate -> Texts.label(fate.toString()))
                .or(() -> Optional.of("Rehearsal").filter(_ -> run.rehearsal()))
                .map(word -> chip("", run.rehearsal() ? "flask-conical" : "undo-2", word));
    }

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
