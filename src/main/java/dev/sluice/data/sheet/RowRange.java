package dev.sluice.data.sheet;

/** Which of a file's rows of data are wanted. */
public record RowRange(int offset, int limit) {}
