package dev.sluice.flow.trigger;

/** Starts an action when something happens. */
public sealed interface Trigger permits HttpTrigger {
    String title();

    /** What it takes up, and so no other trigger may have. */
    String claim();
}
