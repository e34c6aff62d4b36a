package dev.sluice.data.knowledge;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.classes.BuiltInClasses;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Instructions for one kind of work, which an agent loads when it needs them.
 *
 * @param frontmatter the rest of what stands at the top of its SKILL.md, such as its licence
 * @param files further texts that its instructions refer to, by their paths
 */
public record Skill(
        String name, String description, String instructions, JsonNode frontmatter, Map<String, String> files) {
    public static final String MAIN = "SKILL.md";
    public static final int MAX_DESCRIPTION = 1_024;
    public static final int MAX_TEXT = 200_000;
    public static final int MAX_FILES = 100;
    public static final Sort BY_NAME =
            new Sort(List.of(new Sort.By(PropertyPath.of(BuiltInClasses.SKILL.writable("name")), false)));
    private static final int MAX_FRONTMATTER = 10_000;
    private static final NameBasedIds METADATA = new NameBasedIds(BuiltInClasses.SKILL);
    private static final NameBasedIds TEXTS = new NameBasedIds(BuiltInClasses.SKILL_TEXT);

    public Skill {
        requireName(name);
        if (description.isBlank() || description.length() > MAX_DESCRIPTION)
            throw Failure.validation("A skill's description has 1 to %,d characters.".formatted(MAX_DESCRIPTION));
        if (instructions.isBlank()) throw Failure.validation("A skill needs instructions.");
        if (instructions.length() > MAX_TEXT || files.values().stream().anyMatch(text -> text.length() > MAX_TEXT))
            throw Failure.limit("Each of a skill's texts can have at most %,d characters.".formatted(MAX_TEXT));
        if (files.size() > MAX_FILES) throw Failure.limit("A skill can have at most %d files.".formatted(MAX_FILES));
        if (Json.bytes(frontmatter).length > MAX_FRONTMATTER)
            throw Failure.limit("A skill's frontmatter can have at most %,d characters.".formatted(MAX_FRONTMATTER));
    }

    public static String requireName(String name) {
        if (name.length() > 64 || !name.matches("[a-z0-9]+(-[a-z0-9]+)*"))
            throw Failure.validation(
                    "%s is no skill's name, which is up to 64 small letters and digits, with single hyphens between."
                            .formatted(Json.quoted(name)));
        return name;
    }

    /** The skill's own object: its name, description and file names, without the texts. */
    public static Optional<JsonNode> metadata(String name, DataReader database) {
        return METADATA.find(METADATA.id(name), database);
    }

    public static Optional<String> text(String name, String path, DataReader database) {
        return TEXTS.find(TEXTS.id(name, path), database)
                .map(text -> text.path("text").stringValue(""));
    }

    public static Skill of(JsonNode metadata, DataReader database) {
        String name = metadata.path("name").stringValue();
        Map<String, String> texts = texts(name, database);
        return new Skill(
                name,
                metadata.path("description").stringValue(),
                requireNonNullElse(texts.remove(MAIN), ""),
                metadata.path("frontmatter"),
                texts);
    }

    /** With the files and the frontmatter that it had, if it is not new. */
    public static Skill withInstructions(
            String name, String description, String instructions, Optional<JsonNode> metadata, DataReader database) {
        Optional<Skill> was = metadata.map(found -> of(found, database));
        return new Skill(
                name,
                description.strip(),
                instructions.strip(),
                was.map(Skill::frontmatter).orElse(Json.object()),
                was.map(Skill::files).orElse(Map.of()));
    }

    private static Map<String, String> texts(String name, DataReader database) {
        Filter its = Filter.Test.in(BuiltInClasses.SKILL_TEXT.writable("skill"), List.of(name));
        Map<String, String> texts = new TreeMap<>();
        database.find(Query.of(BuiltInClasses.SKILL_TEXT, its, MAX_FILES + 1))
                .forEach(text -> texts.put(
                        text.path("path").stringValue(), text.path("text").stringValue("")));
        return texts;
    }

    /** Until the transaction ends, nobody else changes a skill. */
    public static void lock(DataWriter database) {
        METADATA.lock(database);
    }

    /** @param isOpen whether agents may change it */
    public void save(boolean isOpen, Instant now, User by, DataWriter database) {
        ObjectNode metadata = Json.object()
                .put("name", name)
                .put("description", description)
                .put("open", isOpen)
                .set("files", Json.of(new TreeSet<>(files.keySet())))
                .set("frontmatter", frontmatter);
        List<Write> writes = new ArrayList<>();
        boolean exists = metadata(name, database).isPresent();
        writes.add(METADATA.put(METADATA.id(name), exists, metadata, now, by));
        Map<String, String> had = texts(name, database);
        Map<String, String> all = new TreeMap<>(files);
        all.put(MAIN, instructions);
        all.forEach((path, text) -> {
            String was = had.remove(path);
            ObjectNode values =
                    Json.object().put("skill", name).put("path", path).put("text", text);
            if (!text.equals(was)) writes.add(TEXTS.put(TEXTS.id(name, path), was != null, values, now, by));
        });
        had.keySet().forEach(path -> writes.add(TEXTS.delete(name, path)));
        database.save(writes, now);
    }

    public static void delete(String name, Instant now, DataWriter database) {
        List<Write> writes = new ArrayList<>();
        texts(name, database).keySet().forEach(path -> writes.add(TEXTS.delete(name, path)));
        writes.add(METADATA.delete(name));
        database.save(writes, now);
    }
}
