package dev.sluice.api;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.monitor.Storage;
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
record SettingsRoutes(TimeZones zones, Storage storage) {
    record Installation(
            @Help("Such as Europe/Oslo. Without one it is UTC, and an empty one removes it.") @Nullable
            String timeZone) {}

    @Doc("The installation's settings")
    @GetMapping
    Installation get() {
        return new Installation(zones.chosenForInstallation().map(ZoneId::getId).orElse(null));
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
        String zone = JsonBodies.as(Installation.class, request).timeZone();
        if (zone != null) zones.setInstallation(caller, zone);
        return get();
    }
}
