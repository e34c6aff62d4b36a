package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.SECRETS;

import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.SecretsRecord;
import dev.sluice.value.SchemaName;
import dev.sluice.value.Texts;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Re-encrypts the stored secrets from the previous master key to the current one. */
@Service
@SchemaName("Rotation")
public class MasterKeyRotation {
    /**
     * How many secrets are encrypted with each key.
     *
     * @param unreadable the names of those that neither key decrypts, which have to be set again
     */
    public record Sealing(int current, int previous, List<String> unreadable) {}

    private final Database database;
    private final Cluster cluster;
    private final MasterKey key;

    MasterKeyRotation(Database database, Cluster cluster, MasterKey key) {
        this.database = database;
        this.cluster = cluster;
        this.key = key;
    }

    public Sealing sealing(User caller) {
        caller.requireAdmin("look at the master key");
        Map<SecretsRecord, Optional<MasterKey.Opened>> all = new HashMap<>();
        database.sql().selectFrom(SECRETS).forEach(row -> all.put(row, key.open(row)));
        List<Boolean> byPrevious = all.values().stream()
                .flatMap(Optional::stream)
                .map(MasterKey.Opened::byPreviousKey)
                .toList();
        return new Sealing(
                Collections.frequency(byPrevious, false),
                Collections.frequency(byPrevious, true),
                all.entrySet().stream()
                        .filter(one -> one.getValue().isEmpty())
                        .map(one -> one.getKey().getName())
                        .sorted()
                        .toList());
    }

    /** Re-encrypts every secret that still uses the previous key, personal ones too. */
    public Sealing rotate(User caller) {
        caller.requireAdmin("rotate the master key");
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            int sealed = 0;
            for (SecretsRecord row : sql.selectFrom(SECRETS)
                    .orderBy(SECRETS.OWNER, SECRETS.NAME)
                    .forUpdate()
                    .fetch()) {
                key.open(row)
                        .filter(MasterKey.Opened::byPreviousKey)
                        .ifPresent(old -> row.setSealed(key.seal(row.getOwner(), row.getName(), old.value())));
                sealed += row.store();
            }
            return Audit.add(
                    sql, caller.name(), Audit.Action.SECRETS_ROTATED, "the master key", Texts.count(sealed, "secret"));
        });
        return sealing(caller);
    }
}
