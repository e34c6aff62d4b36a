package dev.sluice.channel;

import static dev.sluice.server.jooq.Tables.CHANNELS;

import dev.sluice.outbound.Network;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jooq.Condition;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Asks Telegram for each bot's messages, so that Sluice needs no public address. Telegram lets only one ask at a time, so a server takes a bot on. */
@Component
final class TelegramPolls {
    private static final Duration LEASE = Duration.ofSeconds(Telegram.LONG_POLL_SECONDS + 20L);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(15);

    private final Database database;
    private final ChannelStore channels;
    private final ChannelInbox inbox;
    private final Network network;
    private final PeriodicTasks periodicTasks;

    /** With its settings, so that one whose token has been changed is asked for again at once. */
    private final Set<Channel> underWay = ConcurrentHashMap.newKeySet();

    TelegramPolls(
            Database database,
            ChannelStore channels,
            ChannelInbox inbox,
            Network network,
            PeriodicTasks periodicTasks) {
        this.database = database;
        this.channels = channels;
        this.inbox = inbox;
        this.network = network;
        this.periodicTasks = periodicTasks;
        periodicTasks.every(Duration.ofSeconds(1), "ask Telegram for messages", this::takeOnFreeBots);
    }

    private void takeOnFreeBots() {
        if (channels.areOff()) return;
        for (Channel channel : channels.all()) {
            if (channel.service() != ChannelService.TELEGRAM || underWay.contains(channel)) continue;
            lease(
                            channel,
                            CHANNELS.POLLED_UNTIL
                                    .isNull()
                                    .or(CHANNELS.POLLED_UNTIL.lt(OffsetDateTime.now(ZoneOffset.UTC))),
                            LEASE)
                    .ifPresent(until -> {
                        underWay.add(channel);
                        Thread.startVirtualThread(() -> {
                            try {
                                PeriodicTasks.runLoggingFailure(
                                        "ask Telegram for messages", () -> poll(channel, until));
                            } finally {
                                underWay.remove(channel);
                            }
                        });
                    });
        }
    }

    private Optional<OffsetDateTime> lease(Channel channel, Condition isFree, Duration time) {
        return database.sql()
                .update(CHANNELS)
                .set(CHANNELS.POLLED_UNTIL, OffsetDateTime.now(ZoneOffset.UTC).plus(time))
                .where(CHANNELS.ID.eq(channel.id()), isFree)
                .returningResult(CHANNELS.POLLED_UNTIL)
                .fetchOptional(CHANNELS.POLLED_UNTIL);
    }

    /** Telegram keeps an update until a later request confirms it, so none is lost with this server, and the inbox knows a repeat. */
    private void poll(Channel channel, OffsetDateTime firstLease) {
        var telegram = (Telegram) channel.messenger(network);
        OffsetDateTime lease = firstLease;
        try {
            for (OptionalLong from = OptionalLong.empty(); periodicTasks.isRunning() && !channels.areOff(); ) {
                try (var _ = Memory.scope()) {
                    JsonNode updates = telegram.updates(from);
                    if (lease.equals(firstLease)) channels.noteTrouble(channel, null);
                    // After a quiet week, Telegram numbers its updates anew.
                    from = OptionalLong.empty();
                    for (JsonNode update : updates) {
                        if (channels.areOff() || !channels.all().contains(channel)) return;
                        Optional<Incoming> incoming = Telegram.incoming(update, channel.bot());
                        if (incoming.isPresent()) inbox.take(channel, incoming.get());
                        from = OptionalLong.of(update.path("update_id").asLong(0) + 1);
                    }
                }
                Optional<OffsetDateTime> renewed = lease(channel, CHANNELS.POLLED_UNTIL.eq(lease), LEASE);
                if (renewed.isEmpty()) return;
                lease = renewed.get();
            }
        } catch (Failure failure) {
            if (lease(channel, CHANNELS.POLLED_UNTIL.eq(lease), PAUSE_AFTER_FAILURE)
                    .isPresent()) channels.noteTrouble(channel, failure.getMessage());
        } catch (InterruptedException _) {
            // The server is stopping, and its lease runs out.
        }
    }
}
