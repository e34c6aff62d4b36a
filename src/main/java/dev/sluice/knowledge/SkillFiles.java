package dev.sluice.knowledge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.data.knowledge.Skill;
import dev.sluice.data.text.PlainText;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.SyntaxErrors;
import dev.sluice.value.memory.Spool;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.input.BoundedInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/** Skills in their common form: a SKILL.md with YAML at its top, by itself or in a folder in a zip file. */
public final class SkillFiles {
    public static final int MAX_MB = 16;
    private static final int MAX_ENTRIES = 5_000;
    private static final Pattern PARTS = Pattern.compile("(?s)\\s*+---[ \\t]*\\n(.*?)\\n---[ \\t]*(?:\\n(.*))?");
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
            .build();

    /** @param leftOut the files that are no text, or are in an encoding that they don't declare */
    public record Read(List<Skill> skills, List<String> leftOut) {}

    private SkillFiles() {}

    /** @param contentType may declare the charset of a SKILL.md that comes by itself */
    public static Read read(byte[] content, String contentType) {
        boolean isZip = content.length > 1 && content[0] == 'P' && content[1] == 'K';

        List<String> leftOut = new ArrayList<>();
        SortedMap<String, String> texts = new TreeMap<>();
        (isZip ? unzipped(content) : Map.of(Skill.MAIN, content)).forEach((path, bytes) -> {
            String name = path.replaceFirst("(?i)(^|/)skill\\.md$", "$1" + Skill.MAIN);
            try {
                texts.put(
                        name,
                        PlainText.decodeFile(
                                bytes, isZip ? FileContent.typeByEnding(path).orElse("") : contentType, path));
            } catch (Failure notText) {
                if (("/" + name).endsWith("/" + Skill.MAIN)) throw notText;
                leftOut.add(path);
            }
        });
        List<Skill> skills = texts.keySet().stream()
                .filter(path -> ("/" + path).endsWith("/" + Skill.MAIN))
                .map(path -> skill(path.substring(0, path.length() - Skill.MAIN.length()), texts))
                .toList();
        if (skills.isEmpty())
            throw Failure.validation("Send a SKILL.md in UTF-8, or a zip file of folders that each have one.");
        if (skills.stream().map(Skill::name).distinct().count() < skills.size())
            throw Failure.validation("Two of these skills have the same name.");
        return new Read(skills, leftOut);
    }

    private static Map<String, byte[]> unzipped(byte[] content) {
        Map<String, byte[]> files = new TreeMap<>();
        try (var zip = new ZipInputStream(new ByteArrayInputStream(content))) {
            int room = MAX_MB << 20;
            int entries = 0;
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                byte[] bytes = Spool.of(BoundedInputStream.builder()
                                .setInputStream(zip)
                                .setMaxCount(room + 1L)
                                .get())
                        .load();
                room -= bytes.length;
                if (room < 0 || ++entries > MAX_ENTRIES)
                    throw Failure.limit("A zip file of skills can hold at most %d MB, in %,d files."
                            .formatted(MAX_MB, MAX_ENTRIES));
                String path = entry.getName().replace('\\', '/').replaceFirst("^(\\.?/)+", "");
                // What archivers and version control add, and paths that lead out of their folder.
                if (!entry.isDirectory() && !path.matches("(?s)(.*/)?(__MACOSX/|\\.git|\\.DS_Store|\\.\\./).*"))
                    files.put(path, bytes);
            }
        } catch (IOException | IllegalArgumentException _) {
            throw Failure.validation("This zip file is damaged, or needs a password.");
        }
        return files;
    }

    private static Skill skill(String folder, SortedMap<String, String> texts) {
        Map<String, String> files = new TreeMap<>();
        texts.subMap(folder, folder + Character.MAX_VALUE)
                .forEach((path, text) -> files.put(path.substring(folder.length()), text));
        try {
            Matcher parts =
                    PARTS.matcher(requireNonNull(files.remove(Skill.MAIN)).replace("\r\n", "\n"));
            if (!parts.matches() || !(frontmatter(parts.group(1)) instanceof ObjectNode frontmatter))
                throw Failure.validation("It must start with its name and description, between two lines of ---.");
            return new Skill(
                    Json.spliced(frontmatter.path("name")).strip(),
                    Json.spliced(frontmatter.path("description")).strip(),
                    requireNonNullElse(parts.group(2), "").strip(),
                    frontmatter.without(List.of("name", "description")),
                    files);
        } catch (Failure failure) {
            throw new Failure(failure.code(), "%s%s: %s".formatted(folder, Skill.MAIN, failure.inWords()));
        }
    }

    private static JsonNode frontmatter(String yaml) {
        try {
            return YAML.readTree(yaml);
        } catch (JacksonException e) {
            throw Failure.validation("Its top is not YAML" + SyntaxErrors.ofYaml(e, 1));
        }
    }

    private static String markdown(Skill skill) {
        ObjectNode frontmatter = Json.object().put("name", skill.name()).put("description", skill.description());
        skill.frontmatter().forEachEntry(frontmatter::set);
        return "---\n%s---\n\n%s\n".formatted(YAML.writeValueAsString(frontmatter), skill.instructions());
    }

    /** That of a skill's export. */
    public static String nameOf(String skill, Collection<String> files) {
        return files.isEmpty() ? Skill.MAIN : skill + ".zip";
    }

    public static FileContent export(Skill skill) {
        String name = nameOf(skill.name(), skill.files().keySet());
        if (skill.files().isEmpty()) return FileContent.ofText(name, markdown(skill));
        Map<String, String> texts = new TreeMap<>(skill.files());
        texts.put(Skill.MAIN, markdown(skill));
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, String> text : texts.entrySet()) {
                zip.putNextEntry(new ZipEntry(skill.name() + "/" + text.getKey()));
                zip.write(text.getValue().getBytes(UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new FileContent(name, "application/zip", bytes.toByteArray());
    }
}
