package dev.sluice.flow;

/** What not every server has. */
public enum ServerFeature {
    SEARCH,
    PYTHON,
    SHELL
}
