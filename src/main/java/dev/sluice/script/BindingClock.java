package dev.sluice.script;

import dev.sluice.value.Json;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The time values that a binding can read. */
public record BindingClock(Instant now, ZoneId zone) implements Values {
    public static final List<String> NAMES = List.of("$now", "$today", "$timeZone");

    /** The given names, followed by {@link #NAMES}. */
    public static List<String> after(String... names) {
        return Stream.concat(Stream.of(names), NAMES.stream()).toList();
    }

    @Override
    public @Nullable JsonNode get(String name) {
        return switch (name) {
            case "$now" -> Json.of(now.toString());
            case "$today" -> Json.of(LocalDate.ofInstant(now, zone).toString());
            case "$timeZone" -> Json.of(zone.getId());
            default -> null;
        };
    }

    /** With {@code $user} too. */
    public Values seenBy(JsonNode user) {
        return name -> name.equals("$user") ? user : get(name);
    }
}
