package dev.sluice.run.engine;

import dev.sluice.run.journal.Run;
import java.util.Optional;

/** Watches every run on this server. */
public interface Observer {
    Optional<Watcher> watch(Run run, Start start);
}
