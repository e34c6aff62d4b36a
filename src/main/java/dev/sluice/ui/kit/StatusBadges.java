package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.chip;

import com.vaadin.flow.component.html.Span;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Texts;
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

    /** Says that a run is a rehearsal, or that its changes were committed, discarded, undone or taken over. Empty for other runs. */
    public static Optional<Span> changesChip(Run run) {
        return Optional.ofNullable(run.changes())
                .map(fate -> Texts.label(fate.toString()))
                .or(() -> Optional.of("Rehearsal").filter(_ -> run.rehearsal()))
                .map(word -> chip(
                        "",
                        run.rehearsal()
                                ? "flask-conical"
                                : run.changes() == Run.Fate.CONTINUED ? "step-forward" : "undo-2",
                        word));
    }
}
