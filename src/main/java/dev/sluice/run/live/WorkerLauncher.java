package dev.sluice.run.live;

import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;

/** Gets workers run. */
public interface WorkerLauncher {
    /** Runs it on this server, unless another has it or it has ended. What it gives is done when the run leaves this server. */
    Optional<Future<?>> putToWork(UUID run);

    void cancel(UUID run);
}
