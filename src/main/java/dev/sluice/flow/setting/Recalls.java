package dev.sluice.flow.setting;

/** A tool that reads its caller's past conversations. */
public interface Recalls {
    boolean thisChatOnly();
}
