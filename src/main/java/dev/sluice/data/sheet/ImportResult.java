package dev.sluice.data.sheet;

/**
 * @param imported the number of rows
 * @param updated those that were matched to a stored object, whether or not they changed it
 */
public record ImportResult(long imported, long created, long updated) {}
