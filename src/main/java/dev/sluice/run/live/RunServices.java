package dev.sluice.run.live;

import dev.sluice.access.TimeZones;
import dev.sluice.policy.Policy;
import dev.sluice.run.journal.InMemoryJournals;
import java.util.List;
import java.util.function.Supplier;

/** The server that a run is on. */
public record RunServices(
        Gates gates,
        Policy policy,
        TimeZones zones,
        long serverId,
        List<RunObserver> observers,
        AutomationSupervisor supervisor,
        RunConversations conversations,
        InMemoryJournals inMemoryJournals,
        Supplier<WorkerLauncher> workers) {}
