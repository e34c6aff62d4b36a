package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.INSTALLATION;
import static dev.sluice.server.jooq.Tables.USERS;

import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.InstallationRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import java.time.ZoneId;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;

/** Which time zone applies to a user: their own, or else the installation's, or else UTC. */
@Service
public class TimeZones {
    public static final ZoneId UTC = ZoneId.of("UTC");

    /** Is called, in the transaction of the change, when the time zone of some users changes. */
    public interface Listener {
        void changed(DSLContext transaction, Predicate<User> whose, ZoneId from, ZoneId to);
    }

    private final Database database;
    private final Cluster cluster;
    private final ObjectProvider<Listener> listeners;
    private volatile Optional<ZoneId> installation;

    /** @param listeners looked up lazily, as they depend on this service */
    TimeZones(Database database, Cluster cluster, ObjectProvider<Listener> listeners) {
        this.database = database;
        this.cluster = cluster;
        this.listeners = listeners;
        cluster.onChange(Cluster.Topic.ACCESS, this::reload);
        installation = stored(database.sql());
    }

    private synchronized void reload() {
        installation = stored(database.sql());
    }

    private static Optional<ZoneId> stored(DSLContext sql) {
        return sql.fetchOptional(INSTALLATION)
                .map(InstallationRecord::getTimeZone)
                .map(ZoneId::of);
    }

    /** Empty until an admin has chosen one. */
    public Optional<ZoneId> chosenForInstallation() {
        return installation;
    }

    public ZoneId installation() {
        return installation.orElse(UTC);
    }

    public Optional<ZoneId> chosenFor(User user) {
        return own(user).or(this::chosenForInstallation);
    }

    public ZoneId of(User user) {
        return chosenFor(user).orElse(UTC);
    }

    /** Reads from the database, so it sees a change that this server's cache doesn't have yet. */
    public static ZoneId of(DSLContext sql, @Nullable User user) {
        return Optional.ofNullable(user)
                .flatMap(TimeZones::own)
                .or(() -> stored(sql))
                .orElse(UTC);
    }

    private static Optional<ZoneId> own(User user) {
        return Optional.ofNullable(user.timeZone()).map(ZoneId::of);
    }

    /** Null for an empty name. An offset such as +01:00 is refused, as it would be an hour off for half of the year. */
    static @Nullable String checked(@Nullable String name, Problems problems) {
        if (name == null || name.isEmpty()) return null;
        if (!ZoneId.getAvailableZoneIds().contains(name) || name.startsWith("SystemV/"))
            problems.add(
                    "/timeZone",
                    "This must be the name of a time zone, such as Europe/Oslo or UTC, not %s."
                            .formatted(Json.quoted(name)));
        return name;
    }

    /** @param name empty for none */
    public void setInstallation(User caller, String name) {
        caller.requireAdmin("set the installation's time zone");
        var problems = new Problems();
        String zone = checked(name, problems);
        problems.throwAs(Failure.VALIDATION);
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            lock(sql);
            ZoneId before = stored(sql).orElse(UTC);
            sql.insertInto(INSTALLATION)
                    .set(INSTALLATION.TIME_ZONE, zone)
                    .onDuplicateKeyUpdate()
                    .set(INSTALLATION.TIME_ZONE, zone)
                    .execute();
            changed(sql, user -> user.timeZone() == null, before, stored(sql).orElse(UTC));
            return Audit.add(sql, caller.name(), Audit.Action.SETTINGS_CHANGED, "timeZone", name);
        });
    }

    /** @param zone null for the installation's */
    void setOwn(DSLContext transaction, UUID id, @Nullable String zone) {
        lock(transaction);
        Supplier<ZoneId> present = () -> of(transaction, Users.user(transaction.fetchSingle(USERS, USERS.ID.eq(id))));
        ZoneId before = present.get();
        transaction
                .update(USERS)
                .set(USERS.TIME_ZONE, zone)
                .where(USERS.ID.eq(id))
                .execute();
        changed(transaction, user -> user.id().equals(id), before, present.get());
    }

    /** Locks the catalog, so that no schedule is published meanwhile and planned in the old zone. */
    private static void lock(DSLContext transaction) {
        Database.lockCatalog(transaction);
    }

    private void changed(DSLContext transaction, Predicate<User> whose, ZoneId from, ZoneId to) {
        if (!from.equals(to)) listeners.forEach(listener -> listener.changed(transaction, whose, from, to));
    }
}
