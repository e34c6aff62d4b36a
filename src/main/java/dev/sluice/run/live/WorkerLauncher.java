package dev.sluice.run.live;

import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;

/** Starts and cancels the runs of workers. */
public interface WorkerLauncher {
    /** Runs it on this server, unless another has it or it has ended. What it gives is done when the run leaves this server. */
    Optional<Future<?>> launch(UUID run);

    void cancel(UUID run);
}
