package dev.sluice.ui.form;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.ZoneField;
import java.time.ZoneId;
import java.util.Optional;

/** The time zones that a schedule's editors start from. */
public record ScheduleZones(TimeZones zones, Users users, CurrentUser author) {
    /** Until the installation has a zone, the browser's is a better guess than UTC. */
    Optional<String> forNew() {
        return ZoneField.browserZone().filter(_ -> zones.chosenForInstallation().isEmpty());
    }

    /** The zone of a schedule that names none. */
    ZoneId whenUnnamed(String runAs) {
        return users.find(runAs).filter(User::service).map(zones::of).orElseGet(zones::installation);
    }

    ZoneId ofAuthor() {
        return zones.of(author.get());
    }
}
