package dev.sluice.run.engine;

/** The server that a run is on. */
public record Host(Gates gates, long serverId, Children children) {}
