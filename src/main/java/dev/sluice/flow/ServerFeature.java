package dev.sluice.flow;

/** What a server has only if its operator has set it up. */
public enum ServerFeature {
    SEARCH,
    PYTHON,
    SHELL,
    OUTGOING_MAIL
}
