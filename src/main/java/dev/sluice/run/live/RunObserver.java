package dev.sluice.run.live;

import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import java.util.Optional;

/** Watches every run on this server. */
public interface RunObserver {
    Optional<RunListener> watch(Run run, RunInput start);
}
