package dev.sluice.cli;

import static dev.sluice.cli.BundleFolder.INDEX;
import static dev.sluice.cli.BundleFolder.SCHEMA;
import static dev.sluice.cli.BundleFolder.wrong;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes a bundle as a folder. It lists the files that it writes, and deletes only those when the bundle no longer has them. */
final class FolderExport {
    private static final String OWN = ".sluice/";
    private static final String WRITTEN = OWN + "files.json";
    private static final Pattern DEVICE = Pattern.compile("(?i)con|prn|aux|nul|(com|lpt)\\d");

    private final BundleFolder folder;
    private final Map<Path, JsonNode> toWrite = new LinkedHashMap<>();
    private final List<Path> toDelete = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    FolderExport(Path root) {
        folder = new BundleFolder(root);
    }

    /** Gives what to tell the user. Nothing is written if something is in the way. */
    List<String> write(JsonNode bundle, JsonNode schema) throws IOException {
        requireSameProject(bundle);
        Set<String> writtenBefore = quietly(file(WRITTEN)).stream()
                .flatMap(list -> list.path("files").valueStream())
                .map(Json::spliced)
                .collect(Collectors.toSet());
        for (BundlePart part : BundlePart.values()) plan(part, bundle.path(part.list()), writtenBefore);
        List<String> written =
                toWrite.keySet().stream().map(folder::nameOf).sorted().toList();

        toWrite.put(file(OWN + "bundle.schema.json"), schema);
        for (BundlePart part : BundlePart.values()) {
            String definition = schema.at("/properties/%s/items/$ref".formatted(part.list()))
                    .stringValue();
            toWrite.put(
                    file(OWN + part + ".schema.json"), Json.object().put("$ref", "bundle.schema.json" + definition));
        }
        List<String> lists =
                Stream.of(BundlePart.values()).map(BundlePart::list).toList();
        toWrite.put(
                file(INDEX),
                pointingAt(OWN + "bundle.schema.json", Json.copy(bundle).without(lists)));

        for (Map.Entry<Path, JsonNode> one : toWrite.entrySet()) save(one.getKey(), one.getValue());
        // Only now, so that a failure leaves no folder that lacks a flow, which an apply would retire.
        for (Path stale : toDelete) {
            if (isWritten(stale)) continue;
            Files.delete(stale);
            notes.add("Deleted " + stale);
        }
        save(file(WRITTEN), Json.object().set("files", Json.of(written)));
        return notes;
    }

    /** On some systems, names that differ only in case are one file. */
    private boolean isWritten(Path stale) throws IOException {
        for (Path written : toWrite.keySet())
            if (Texts.fold(written.toString()).equals(Texts.fold(stale.toString())) && Files.isSameFile(written, stale))
                return true;
        return false;
    }

    /** Otherwise a forgotten option would fill a project's folder with all of the installation's flows. */
    private void requireSameProject(JsonNode bundle) {
        if (!Files.exists(file(INDEX))) return;
        List<String> problems = new ArrayList<>();
        JsonNode index = BundleFolder.parse(file(INDEX), problems).orElseThrow(() -> wrong(problems.getFirst()));
        if (!index.has("format")) throw wrong("%s is not a bundle's, so nothing was written.".formatted(file(INDEX)));
        String project = index.path("project").stringValue("");
        if (!project.equals(bundle.path("project").stringValue("")))
            throw wrong(
                    project.isEmpty()
                            ? "%s has a bundle of no project. Export the project to a folder of its own."
                                    .formatted(folder.root())
                            : "%s has the project %s. Export it with --project %2$s, or choose another folder."
                                    .formatted(folder.root(), project));
    }

    private void plan(BundlePart part, JsonNode definitions, Set<String> writtenBefore) {
        Map<String, JsonNode> unplaced = new LinkedHashMap<>();
        definitions.forEach(definition -> unplaced.put(nameIn(definition), definition));
        Set<String> taken = new HashSet<>();
        for (Path existing :
                folder.filesOf(part).stream().filter(BundleFolder::isJson).toList()) {
            String name = folder.nameOf(existing);
            // A definition stays in the file that has it, whatever that is called.
            JsonNode definition = quietly(existing)
                    .map(FolderExport::nameIn)
                    .map(unplaced::remove)
                    .orElse(null);
            if (definition == null && writtenBefore.contains(name)) {
                toDelete.add(existing);
                continue;
            }
            taken.add(Texts.fold(name));
            if (definition != null) add(existing, part, definition);
            else
                notes.add("warning: %s is not from an export, so it stays. An apply of this folder will read it."
                        .formatted(existing));
        }
        for (JsonNode definition : unplaced.values()) {
            String name = part.list() + "/" + fileName(definition.path("name").stringValue(""));
            if (taken.contains(Texts.fold(name)))
                throw wrong("%s is in the way of the %s %s, so nothing was written. Move it away."
                        .formatted(file(name), part, definition.path("name").stringValue("")));
            add(file(name), part, definition);
        }
    }

    private void add(Path file, BundlePart part, JsonNode definition) {
        int depth = folder.root().relativize(file).getNameCount() - 1;
        toWrite.put(file, pointingAt("../".repeat(depth) + OWN + part + ".schema.json", definition.asObject()));
    }

    private static JsonNode pointingAt(String schema, ObjectNode content) {
        return Json.object().put(SCHEMA, schema).setAll(content);
    }

    private static String nameIn(JsonNode definition) {
        return Texts.fold(definition.path("name").stringValue(""));
    }

    /** Always ASCII: systems differ in how they spell, compare and encode other letters in a file's name. */
    static String fileName(String name) {
        if (name.matches("\\w+") && !DEVICE.matcher(name).matches()) return name + ".json";
        String readable = Normalizer.normalize(name, Normalizer.Form.NFKD).replaceAll("\\W", "");
        return Texts.head(readable, 64) + (readable.isEmpty() ? "u" : "") + "-"
                + DigestUtils.sha256Hex(name).substring(0, 8) + ".json";
    }

    private Path file(String name) {
        return folder.root().resolve(name);
    }

    private static Optional<ObjectNode> quietly(Path file) {
        return BundleFolder.parse(file, new ArrayList<>());
    }

    /** Whole or not at all, and not through a link that leads out of the folder. */
    private static void save(Path file, JsonNode content) throws IOException {
        byte[] bytes = (Json.pretty(content) + "\n").getBytes(UTF_8);
        if (Files.isRegularFile(file)
                && Files.size(file) == bytes.length
                && Arrays.equals(Files.readAllBytes(file), bytes)) return;
        Files.createDirectories(file.toAbsolutePath().getParent());
        Path fresh = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            Files.move(Files.write(fresh, bytes), file, StandardCopyOption.REPLACE_EXISTING);
        } finally {
            Files.deleteIfExists(fresh);
        }
    }
}
