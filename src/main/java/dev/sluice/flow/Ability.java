package dev.sluice.flow;

/** What not every server has. */
public enum Ability {
    SEARCH,
    PYTHON,
    SHELL
}
