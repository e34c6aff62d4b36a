package dev.sluice.data.postgres;

import dev.sluice.value.Problem;

/**
 * What a change to a class deletes.
 *
 * @param name of a class, or of a property after its class and a dot
 */
public record LostValues(String name, long count, Problem problem) {}
