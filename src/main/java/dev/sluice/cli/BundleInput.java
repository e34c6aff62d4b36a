package dev.sluice.cli;

import dev.sluice.value.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A bundle as a command was given it.
 *
 * @param files for a folder, the file of each model, class and flow, by its place in the bundle
 */
record BundleInput(byte @Nullable [] bytes, Map<String, String> files) {
    static final BundleInput NONE = new BundleInput(null, Map.of());

    /** @param file a file, a folder, or - for standard input */
    static BundleInput read(String file, SluiceCommand sluice) {
        return !file.equals("-") && !file.isEmpty() && Files.isDirectory(Path.of(file))
                ? new BundleFolder(Path.of(file)).read()
                : new BundleInput(sluice.read(file), Map.of());
    }

    /** Where a JSON Pointer into the bundle is, for the user. */
    String place(String pointer) {
        return Stream.concat(Json.outwards(pointer), Stream.of(""))
                .filter(files::containsKey)
                .findFirst()
                .map(part -> files.get(part) + (part.equals(pointer) ? "" : ": " + pointer.substring(part.length())))
                .orElse(pointer);
    }
}
