package dev.sluice.flow.setting;

/** A tool that reads its caller's past conversations. */
public interface ReadsPastConversations {
    boolean thisChatOnly();
}
