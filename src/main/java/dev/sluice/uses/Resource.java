package dev.sluice.uses;

/** Something in Settings that others depend on by its name. */
public sealed interface Resource {
    /** @param personal the caller's own, and not the team's */
    record Secret(String name, boolean personal) implements Resource {}

    /** A person's or a service account. */
    record Account(String name) implements Resource {}

    record ApiConnection(String name) implements Resource {}

    record Server(String name) implements Resource {}

    record ConnectedModel(String name) implements Resource {}

    record ConnectedDatabase(String name) implements Resource {}

    record EnvValue(String name) implements Resource {}

    record Installation(String name) implements Resource {}

    record SearchProvider() implements Resource {}
}
