package dev.sluice.run.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Memo;
import dev.sluice.run.journal.Run;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** This server's incognito runs. */
@Component
public final class Memos {
    public static final Duration KEPT = Duration.ofHours(24);

    private final Cache<UUID, Memo> byId = Caffeine.newBuilder()
            .expireAfterWrite(KEPT)
            .scheduler(com.github.benmanes.caffeine.cache.Scheduler.systemScheduler())
            .build();

    Memo open(Run head, Journal.Owners owners) {
        return byId.get(head.id(), _ -> new Memo(head, owners));
    }

    public Optional<Memo> find(UUID run) {
        return Optional.ofNullable(byId.getIfPresent(run));
    }

    public void forget(Collection<UUID> runs) {
        byId.invalidateAll(runs);
    }

    public long bytes() {
        return byId.asMap().values().stream().mapToLong(Memo::size).sum();
    }
}
