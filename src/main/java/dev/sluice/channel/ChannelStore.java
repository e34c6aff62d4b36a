package dev.sluice.channel;

import static dev.sluice.server.jooq.Tables.CHANNELS;

import dev.sluice.access.InternalSecrets;
import dev.sluice.access.Secrets;
import dev.sluice.access.ThisInstallation;
import dev.sluice.server.AccessCache;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.ChannelsRecord;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The channels, with their tokens, cached on every server. They belong to the installation, and are in no bundle. */
@Component
final class ChannelStore {
    private final Database database;
    private final InternalSecrets secrets;
    private final ThisInstallation installation;
    private final AccessCache<String, List<Channel>> cache;

    ChannelStore(Database database, Cluster cluster, InternalSecrets secrets, ThisInstallation installation) {
        this.installation = installation;
        this.database = database;
        this.secrets = secrets;
        cache = new AccessCache<>(
                cluster,
                1,
                _ -> database.sql().fetch(CHANNELS).stream()
                        .flatMap(row -> open(row).stream())
                        .toList());
    }

    static String secretName(UUID channel) {
        return "channel/" + channel;
    }

    static Channel.Stored stored(ChannelsRecord row) {
        return Json.MAPPER.readValue(row.getSettings().data(), Channel.Stored.class);
    }

    /** Nothing if its token was sealed under another key. */
    private Optional<Channel> open(ChannelsRecord row) {
        return secrets.get(database.sql(), Secrets.TEAM, secretName(row.getId()))
                .map(json -> new Channel(
                        row.getId(),
                        ChannelService.named(row.getService()),
                        row.getRealm(),
                        stored(row),
                        Json.MAPPER.readValue(json, Channel.Access.class)));
    }

    List<Channel> all() {
        return cache.get("");
    }

    Optional<Channel> find(UUID id) {
        return all().stream().filter(channel -> channel.id().equals(id)).findFirst();
    }

    /** Then no bot listens or posts. A restored copy would otherwise take the original's messages, and answer in its name. */
    boolean areOff() {
        return installation.hasAutomationsOff();
    }

    /** @param trouble null once it works again */
    void noteTrouble(Channel channel, @Nullable String trouble) {
        database.sql()
                .update(CHANNELS)
                .set(CHANNELS.TROUBLE, trouble)
                .where(CHANNELS.ID.eq(channel.id()), CHANNELS.TROUBLE.isDistinctFrom(trouble))
                .execute();
    }
}
