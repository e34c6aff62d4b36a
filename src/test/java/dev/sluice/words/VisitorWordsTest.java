package dev.sluice.words;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.testing.App;
import dev.sluice.value.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class VisitorWordsTest {
    /** The widget's words are held to the same cases. */
    static Stream<Named<JsonNode>> choices() throws IOException {
        return Json.parse(Files.readString(Path.of("src/test/resources/language-choices.json")))
                .valueStream()
                .map(choice -> Named.of(choice.path("about").stringValue(), choice));
    }

    @ParameterizedTest
    @MethodSource("choices")
    void theLanguageAndEachTextAreChosen(JsonNode choice) {
        VisitorWords words = VisitorWords.of(
                "chat",
                choice.path("wanted").valueStream().map(JsonNode::stringValue).toList(),
                choice.path("overrides")
                        .valueStream()
                        .map(one -> new WordOverride(
                                one.path("key").stringValue(),
                                one.path("language").stringValue(null),
                                one.path("text").stringValue()))
                        .toList(),
                Map.of());
        assertThat(words.language()).isEqualTo(choice.path("language").stringValue());
        choice.path("texts")
                .forEachEntry((key, text) -> assertThat(words.get(key)).isEqualTo(text.stringValue()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            de-AT,de;q=0.9,en;q=0.8 | de
            en;q=0.5, fr-CH         | fr
            nn-NO                   | nb
            sv, de;q=0, es;q=0.1    | es
            de;q=0                  | en
            *                       | en
            de;q=much               | en
            de_DE                   | en
            -                       | en
            ','                     | en
            ''                      | en
                                    | en
            """)
    void aHeaderGivesItsMostWantedLanguage(String header, String language) {
        assertThat(VisitorWords.of("chat", Languages.accepted(header)).language())
                .isEqualTo(language);
    }

    @Test
    void aValueIsPutInAsItIsAndOnce() {
        VisitorWords words = VisitorWords.of("chat", List.of("de"));
        assertThat(words.get("fileTooLarge", Map.of("name", "$1 {size}", "size", 10)))
                .isEqualTo("$1 {size} ist größer als 10 MB.");
        assertThatIllegalArgumentException().isThrownBy(() -> words.get("nothing"));
    }

    @Test
    void aBuildersOwnTextStaysUnlessItIsOverriddenForTheLanguage() {
        List<WordOverride> overrides = List.of(new WordOverride("label", "en", "Help"));
        assertThat(Stream.of("en", "nb")
                        .map(language -> VisitorWords.of("chat", List.of(language), overrides, Map.of("label", "Hjelp"))
                                .get("label")))
                .containsExactly("Help", "Hjelp");
    }

    @Test
    void aWrongOverrideIsRefusedWithWhatIsPossible() {
        assertThat(App.refusal("""
                {params: [{name: 'text', type: 'string'}], dataSources: [{name: 'history', class: '$Message'}],
                 triggers: [{type: 'chat', name: 'words', param: 'text', messages: 'history', auth: {type: 'key'}, words: [
                   {key: 'greeting', language: 'sv', text: 'Hej'},
                   {key: 'sned', text: 'Go'},
                   {key: 'send', language: 'German', text: 'Los'},
                   {key: 'removeFile', text: 'Drop {file}'},
                   {key: 'stop', language: 'nb', text: ' '},
                   {key: 'stop', language: 'no', text: 'Stans'}]}]}"""))
                .map(problem -> problem.replaceFirst(".*/words/", ""))
                .containsExactly(
                        "1/key: There is no word \"sned\". Use one of: send.",
                        "2/language: \"German\" is not a language tag. Use one such as de, sv or pt-BR, or leave it out for every language.",
                        "3/text: removeFile has no placeholder {file}. Use one of: {name}.",
                        "4/text: Write the text that visitors get.",
                        "5/key: stop already has a text for nb.");
    }
}
