package dev.sluice.words;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the files of every surface in the folder. */
class WordFilesTest {
    private static List<String> files() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/main/resources/dev/sluice/words"))) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }

    static Stream<String> surfaces() throws IOException {
        return files().stream()
                .map(file -> file.substring(0, file.indexOf('.')))
                .distinct();
    }

    @ParameterizedTest
    @MethodSource("surfaces")
    void everyLanguageHasEnglishsKeysAndPlaceholders(String surface) throws IOException {
        assertThat(files())
                .filteredOn(file -> file.startsWith(surface + "."))
                .hasSameElementsAs(Languages.BUILT_IN.stream()
                        .map(language -> "%s.%s.json".formatted(surface, language))
                        .toList());
        Map<String, String> english = BuiltInWords.of(surface, Languages.ENGLISH);
        assertThat(english.keySet()).allMatch(key -> key.matches("[a-z][A-Za-z]*"));
        for (String language : Languages.BUILT_IN) {
            Map<String, String> texts = BuiltInWords.of(surface, language);
            assertThat(texts.keySet()).as(language).hasSameElementsAs(english.keySet());
            english.forEach((key, text) -> {
                assertThat(texts.get(key)).as("%s in %s", key, language).isNotBlank();
                assertThat(VisitorWords.placeholdersIn(texts.getOrDefault(key, "")))
                        .as("%s in %s", key, language)
                        .containsExactlyInAnyOrderElementsOf(VisitorWords.placeholdersIn(text));
            });
        }
    }

    /** A pair of plural keys may be named by its stem. */
    @ParameterizedTest
    @MethodSource("surfaces")
    void everyKeyIsNamedInTheSourceThatUsesWords(String surface) throws IOException {
        var source = new StringBuilder();
        try (Stream<Path> server = Files.walk(Path.of("src/main/java"));
                Stream<Path> widget = Files.walk(Path.of("frontend/src/chat"))) {
            for (Path file :
                    Stream.concat(server, widget).filter(Files::isRegularFile).toList()) {
                String text = Files.readString(file);
                if (file.toString().endsWith(".ts") ? surface.equals("chat") : text.contains("VisitorWords"))
                    source.append(text);
            }
        }
        assertThat(BuiltInWords.of(surface, Languages.ENGLISH).keySet())
                .filteredOn(key -> Stream.of(key, key.replaceFirst("(One|Other)$", ""))
                        .noneMatch(name -> source.indexOf('"' + name + '"') >= 0))
                .isEmpty();
    }
}
