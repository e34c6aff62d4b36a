package dev.sluice.flow.trigger;

import dev.sluice.value.shape.Inline;

/** The name of the service account that a trigger's runs act as. */
@Inline
public record RunAs(String name) {}
