package dev.sluice.flow.trigger;

import dev.sluice.value.shape.Kind;

/** How a trigger learns who is calling. */
public sealed interface Auth {
    @Kind(
            name = "key",
            label = "API key",
            icon = "key-round",
            help = "The caller sends an API key, and the run acts as that key's user.")
    record ApiKey() implements Auth {}
}
