package dev.sluice.cli;

import dev.sluice.catalog.Bundle;
import dev.sluice.cli.SluiceCommand.ExitException;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads a bundle that is a folder: sluice.json, and a file for each model, class and flow. Their names don't matter. */
record BundleFolder(Path root) {
    static final String INDEX = "sluice.json";
    static final String SCHEMA = "$schema";

    private static final int MAX_FILES = 10_000;

    BundleInput read() {
        Path index = root.resolve(INDEX);
        if (!Files.exists(index))
            throw wrong("%s has no %s. Export into it, or write one: { \"format\": 1 }".formatted(root, INDEX));
        List<String> problems = new ArrayList<>();
        ObjectNode bundle = parse(index, problems).orElseGet(Json::object);
        Map<String, String> places = new HashMap<>(Map.of("", index.toString()));
        long size = 0;
        for (BundlePart part : BundlePart.values()) {
            if (bundle.has(part.list()))
                problems.add("%s: Each %s is a file of its own, in the folder %s.".formatted(index, part, part.list()));
            ArrayNode list = bundle.putArray(part.list());
            for (Path file : filesOf(part)) {
                // Passing over it would retire its flow.
                if (!isJson(file)) {
                    if (file.toString().matches("(?is).*\\.(json[c5]|ya?ml|json\\.txt)"))
                        problems.add(file + ": Only .json files are read. Rename it, or move it away.");
                    continue;
                }
                size += file.toFile().length();
                if (size > (long) Bundle.MAX_MB << 20)
                    throw wrong("A bundle can be at most %d MB, and %s is more.".formatted(Bundle.MAX_MB, root));
                places.put(Json.pointer("/" + part.list(), list.size()), file.toString());
                parse(file, problems).ifPresent(list::add);
            }
        }
        if (!problems.isEmpty()) throw wrong(String.join(System.lineSeparator(), problems));
        return new BundleInput(Json.bytes(bundle), places);
    }

    /** Also those in folders inside, in an order that is the same on every system. Editors' hidden files are left out. */
    List<Path> filesOf(BundlePart part) {
        Path folder = root.resolve(part.list());
        if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) return List.of();
        if (!Files.isDirectory(folder)) throw wrong(folder + " must be a folder.");
        try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> files = all.filter(
                            file -> !Files.isDirectory(file) && !nameOf(file).contains("/."))
                    .limit(MAX_FILES + 1)
                    .sorted(Comparator.comparing(this::nameOf))
                    .toList();
            if (files.size() > MAX_FILES)
                throw wrong("%s can have at most %s.".formatted(folder, Texts.count(MAX_FILES, "file")));
            return files;
        } catch (IOException | UncheckedIOException e) {
            throw wrong("Can't read %s: %s".formatted(folder, e.getMessage()));
        }
    }

    /** From the root, with / on every system. */
    String nameOf(Path file) {
        return root.relativize(file).toString().replace(File.separatorChar, '/');
    }

    static boolean isJson(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
    }

    /** Gives the file's object without its $schema, or adds to the problems. */
    static Optional<ObjectNode> parse(Path file, List<String> problems) {
        try {
            if (Files.size(file) > (long) Bundle.MAX_MB << 20)
                throw Failure.limit("A bundle can be at most %d MB.".formatted(Bundle.MAX_MB));
            if (Json.parse(Files.readAllBytes(file)) instanceof ObjectNode object)
                return Optional.of(object.without(SCHEMA));
            problems.add(file + ": This must be one JSON object.");
        } catch (Failure wrong) {
            problems.add(file + ": " + wrong.inWords());
        } catch (IOException e) {
            problems.add("Can't read %s: %s"
                    .formatted(file, e instanceof NoSuchFileException ? "there is no such file." : e.getMessage()));
        }
        return Optional.empty();
    }

    static ExitException wrong(String message) {
        return new ExitException(SluiceCommand.WRONG, message);
    }
}
