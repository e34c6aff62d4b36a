package dev.sluice.flow.setting;

/** A tool whose data source or class has to be of files. */
public interface UsesFiles {}
