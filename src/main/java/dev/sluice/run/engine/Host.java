package dev.sluice.run.engine;

import java.util.List;

/** The server that a run is on. */
public record Host(
        Gates gates,
        long serverId,
        List<Observer> observers,
        Supervisor supervisor,
        Secretary secretary,
        Memos memos) {}
