package dev.sluice.run.journal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** The journals of this server's ephemeral runs. */
@Component
public final class InMemoryJournals {
    public static final Duration KEPT = Duration.ofHours(24);

    private final Cache<UUID, InMemoryJournal> byId = Caffeine.newBuilder()
            .expireAfterWrite(KEPT)
            .scheduler(com.github.benmanes.caffeine.cache.Scheduler.systemScheduler())
            .build();

    public InMemoryJournal open(Run head, Journal.Owners owners) {
        return byId.get(head.id(), _ -> new InMemoryJournal(head, owners));
    }

    public Optional<InMemoryJournal> find(UUID run) {
        return Optional.ofNullable(byId.getIfPresent(run));
    }

    public void forget(Collection<UUID> runs) {
        byId.invalidateAll(runs);
    }

    public long bytes() {
        return byId.asMap().values().stream().mapToLong(InMemoryJournal::size).sum();
    }
}
