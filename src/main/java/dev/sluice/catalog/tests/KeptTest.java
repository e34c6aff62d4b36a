package dev.sluice.catalog.tests;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import tools.jackson.databind.JsonNode;

/** A run that is kept as a test, as it stands under a flow's {@code tests} in a bundle. Only a replay reads the recording. */
public record KeptTest(String name, JsonNode recording) {
    private static final int MAX_MB = 4;

    public static boolean isName(String name) {
        return name.equals(name.strip()) && name.matches("(?!\\.+$)[^/\\\\;%\\p{Cntrl}\\p{Cs}]{1,100}");
    }

    public KeptTest checked() {
        if (!isName(name)) throw Failure.validation("A test's name has 1 to 100 characters, and none of / \\ ; or %.");
        if (Json.bytes(recording).length > MAX_MB << 20)
            throw Failure.limit("A test can hold at most %d MB. Keep a run that reads less.".formatted(MAX_MB));
        return this;
    }
}
