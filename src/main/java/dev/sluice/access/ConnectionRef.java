package dev.sluice.access;

import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Name;

/** The name of a connection, which signs requests in. */
@Inline
public record ConnectionRef(@Name String name) {}
