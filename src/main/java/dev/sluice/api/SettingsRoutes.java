package dev.sluice.api;

import dev.sluice.access.ThisInstallation;
import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.monitor.Storage;
import dev.sluice.server.InstallationProfile;
import dev.sluice.value.shape.Help;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The settings of the whole installation. */
@RestController
@RequestMapping("/api/v1/settings")
record SettingsRoutes(TimeZones zones, ThisInstallation installation, Storage storage) {
    record Installation(
            @Help("Such as Europe/Oslo. Without one it is UTC, and an empty one removes it.") @Nullable
            String timeZone,

            @Help("Shown above every screen, such as Production. An empty one removes it.") @Nullable
            String name,

            @Help("Of the band that has the name.") InstallationProfile.@Nullable Colour colour,

            @Help("False turns off schedules, data changes, polls, mailboxes, failure triggers and channels.") @Nullable
            Boolean automations,

            @Help("False turns off sendEmail and the mail of notifications.") @Nullable
            Boolean outgoingMail) {}

    @Doc("The installation's settings")
    @GetMapping
    Installation get() {
        InstallationProfile profile = installation.profile();
        return new Installation(
                zones.chosenForInstallation().map(ZoneId::getId).orElse(null),
                profile.name(),
                profile.colour(),
                profile.automations(),
                profile.outgoingMail());
    }

    @Doc("What takes the database's space, and how much is left")
    @GetMapping("/storage")
    Storage.Report storage(User caller) {
        return storage.report(caller);
    }

    @Doc(value = "Changes what is given of the installation's settings", takes = Installation.class)
    @PatchMapping
    Installation change(User caller, HttpServletRequest request) throws IOException {
        caller.requireAdmin("change the installation's settings");
        Installation given = JsonBodies.as(Installation.class, request);
        var edit =
                new InstallationProfile.Edit(given.name(), given.colour(), given.automations(), given.outgoingMail());
        installation.requireAllowed(edit);
        if (given.timeZone() != null) zones.setInstallation(caller, given.timeZone());
        installation.change(caller, edit);
        return get();
    }
}
