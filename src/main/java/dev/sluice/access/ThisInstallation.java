package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.INSTALLATION;

import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.InstallationProfile;
import dev.sluice.server.Settings;
import dev.sluice.server.jooq.tables.records.InstallationRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jooq.DSLContext;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;

/** Keeps the installation's {@link InstallationProfile profile}, the same on every server. */
@Service
public class ThisInstallation {
    /** Is called in the transaction that turns the automations on. */
    public interface Listener {
        void automationsTurnedOn(DSLContext transaction);
    }

    private final Database database;
    private final Cluster cluster;
    private final InstallationProfile.Edit fixed;
    private final ObjectProvider<Listener> listeners;
    private volatile InstallationProfile profile = InstallationProfile.USUAL;

    /** @param listeners looked up lazily, as they depend on this service */
    ThisInstallation(Database database, Cluster cluster, Settings settings, ObjectProvider<Listener> listeners) {
        this.database = database;
        this.cluster = cluster;
        this.listeners = listeners;
        fixed = settings.fixedProfile();
        cluster.onChange(Cluster.Topic.ACCESS, this::reload);
        reload();
        // Stored, so that a restored copy stays off if it is ever started without its settings.
        if (!profile.after(fixed).equals(profile)) store("the server's environment", was -> was.after(fixed));
    }

    private synchronized void reload() {
        profile = stored(database.sql());
    }

    private static InstallationProfile stored(DSLContext sql) {
        return sql.fetchOptional(INSTALLATION)
                .map(row -> new InstallationProfile(
                        row.getName(),
                        InstallationProfile.Colour.named(row.getColour()).orElse(InstallationProfile.USUAL.colour()),
                        !row.getAutomationsOff(),
                        !row.getMailOff()))
                .orElse(InstallationProfile.USUAL);
    }

    public InstallationProfile profile() {
        return profile;
    }

    public boolean hasAutomationsOff() {
        return !profile.automations();
    }

    public void change(User caller, InstallationProfile.Edit edit) {
        caller.requireAdmin("change the installation's settings");
        requireAllowed(edit);
        store(caller.name(), was -> was.after(edit));
    }

    /** Throws if it would change what the operator has fixed. */
    public void requireAllowed(InstallationProfile.Edit edit) {
        InstallationProfile wanted = profile.after(fixed).after(edit);
        InstallationProfile allowed = wanted.after(fixed);
        requireFree(Objects.equals(wanted.name(), allowed.name()), "SLUICE_INSTALLATION_NAME");
        requireFree(wanted.colour() == allowed.colour(), "SLUICE_INSTALLATION_COLOUR");
        requireFree(wanted.automations() == allowed.automations(), "SLUICE_AUTOMATIONS");
        requireFree(wanted.outgoingMail() == allowed.outgoingMail(), "SLUICE_OUTGOING_MAIL");
    }

    private static void requireFree(boolean isFree, String setting) {
        if (!isFree)
            throw Failure.conflict(
                    "This is fixed by %s. Start the server without that setting first.".formatted(setting));
    }

    private void store(String by, UnaryOperator<InstallationProfile> change) {
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            // No schedule is published while their next times are worked out.
            Database.lockCatalog(sql);
            InstallationProfile was = stored(sql);
            InstallationProfile now = change.apply(was);
            if (now.equals(was)) return 0;
            var row = new InstallationRecord();
            row.setName(now.name());
            row.setColour(now.colour().toString());
            row.setAutomationsOff(!now.automations());
            row.setMailOff(!now.outgoingMail());
            sql.insertInto(INSTALLATION)
                    .set(row)
                    .onDuplicateKeyUpdate()
                    .set(row)
                    .execute();
            if (now.automations() && !was.automations())
                listeners.forEach(listener -> listener.automationsTurnedOn(sql));
            return Audit.add(sql, by, Audit.Action.SETTINGS_CHANGED, "installation", Json.text(now));
        });
    }
}
