package dev.sluice.run.engine;

import java.util.concurrent.CompletableFuture;

/** Gives a run that another has started a thread of its own. */
@FunctionalInterface
public interface Children {
    /** @param stored tells whether the parent's commit, which holds the child's first entry, went through */
    void launch(Execution child, CompletableFuture<Boolean> stored);
}
