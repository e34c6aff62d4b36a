package dev.sluice.run.engine;

import dev.sluice.access.TimeZones;
import dev.sluice.policy.Policy;
import java.util.List;
import java.util.function.Supplier;

/** The server that a run is on. */
public record Host(
        Gates gates,
        Policy policy,
        TimeZones zones,
        long serverId,
        List<Observer> observers,
        Supervisor supervisor,
        Secretary secretary,
        Memos memos,
        Supplier<Foreman> foreman) {}
