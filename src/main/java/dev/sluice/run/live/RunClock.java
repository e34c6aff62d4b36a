package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;

import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.value.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Future;

/** The time that counts against a run's limits, which leaves out what it spent without a server. */
final class RunClock {
    private final LiveRun run;
    private final Interrupts interrupts;
    private Duration idle = Duration.ZERO;

    RunClock(LiveRun run, Interrupts interrupts) {
        this.run = run;
        this.interrupts = interrupts;
    }

    void resume(Duration idleSoFar) {
        idle = idleSoFar;
    }

    Duration activeTime() {
        return Duration.between(run.head().startedAt(), Instant.now()).minus(idle);
    }

    Optional<Duration> timeLeft(FramePosition position) {
        return Optional.ofNullable(position.limit())
                .map(limit -> limit.tightest().deadline().minus(activeTime()));
    }

    /** The thread is interrupted when the run is stopped, or when the time of that position is up. */
    <T> T interruptibly(FramePosition position, Interrupts.Blocking<T> work) {
        return interrupts.run(section -> {
            Optional<Future<?>> timeout = timeLeft(position)
                    .map(time -> Timeouts.after(
                            time,
                            () -> section.stop(
                                    requireNonNull(position.limit()).tightest().path())));
            try {
                return work.get(section);
            } finally {
                timeout.ifPresent(pending -> pending.cancel(false));
            }
        });
    }
}
