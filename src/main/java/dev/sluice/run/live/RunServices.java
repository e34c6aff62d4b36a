package dev.sluice.run.live;

import dev.sluice.access.TimeZones;
import dev.sluice.access.Users;
import dev.sluice.run.journal.GroupCommit;
import dev.sluice.run.journal.InMemoryJournals;
import dev.sluice.run.waiting.KeyLocks;
import dev.sluice.script.Scripts;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.stereotype.Component;

/** What a live run uses of its server. */
@Component
public record RunServices(
        Database database,
        Cluster cluster,
        GroupCommit groupCommit,
        InMemoryJournals inMemoryJournals,
        Users users,
        TimeZones zones,
        Scripts scripts,
        KeyLocks keyLocks,
        List<RunObserver> observers,
        AutomationSupervisor supervisor,
        RunConversations conversations,
        ByType byType) {
    /** Finds any other component when it is first needed. */
    @Component
    static final class ByType {
        private final Map<Class<?>, Object> found = new ConcurrentHashMap<>();
        private final BeanFactory beans;

        ByType(BeanFactory beans) {
            this.beans = beans;
        }
    }

    <T> T get(Class<T> type) {
        return type.cast(byType.found.computeIfAbsent(type, byType.beans::getBean));
    }
}
