package dev.sluice.run.interpreter;

import dev.sluice.flow.Event;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** How an automation makes a failed step again. */
public final class StepRetries {
    private static final Duration FIRST = Duration.ofSeconds(5);
    private static final Duration LONGEST = Duration.ofHours(1);
    private static final int GROWTH = 6;

    private StepRetries() {}

    /** In an automation, a temporary failure doesn't unwind the run. The step waits and is made again, so finished steps are not repeated. */
    static <T> T retrying(RunFrame frame, String name, Function<String, T> verb) {
        FramePosition position = frame.position();
        for (int retry = 0; ; retry++) {
            String step = retry == 0 ? name : name + ".retry" + retry;
            try {
                return verb.apply(step);
            } catch (Failure failure) {
                Long passingMs = failure.info().passingMs();
                // A rehearsal makes no retries of its own, but may go on from a run that did.
                boolean wasRetried = frame.run().restored().has(position.path(), step + ".warning");
                if (passingMs == null || (retry >= position.retries() && !wasRetried)) throw failure;
                Duration pause = before(retry, passingMs, frame.run().id());
                frame.log(
                        step + ".warning",
                        new Event.Warning("Retry %d of %d follows in %s. %s"
                                .formatted(
                                        retry + 1,
                                        position.retries(),
                                        pause.toMinutes() < 2 ? pause.toSeconds() + " s" : pause.toMinutes() + " min",
                                        failure.getMessage())));
                Optional.ofNullable(position.limit()).ifPresent(limit -> limit.extend(pause));
                frame.await(step + ".pause", pause);
            }
        }
    }

    /** The name of a step's first attempt. */
    public static String firstName(String step) {
        return step.replaceFirst("\\.retry\\d+$", "");
    }

    /** Up to a fifth is added, by the run's id: runs that failed together spread out, and a resumed one waits the same. */
    static Duration before(int retry, long atLeastMs, UUID run) {
        double millis = Math.min(
                Math.max((double) atLeastMs, FIRST.toMillis() * Math.pow(GROWTH, retry)), (double) LONGEST.toMillis());
        return Duration.ofMillis(Math.round(millis * (1 + Math.floorMod(run.hashCode(), 200) / 1_000.0)));
    }
}
