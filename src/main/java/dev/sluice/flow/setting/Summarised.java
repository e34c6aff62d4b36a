package dev.sluice.flow.setting;

/** A group of settings that can say in a few words what it is set to, for when its section is closed. */
public interface Summarised {
    String summary();
}
