package dev.sluice.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.catalog.httptool.OpenApi;
import dev.sluice.value.memory.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyntaxErrorsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"a": NaN}          | JSON has no NaN.
            {"a": -Infinity}    | JSON has no -Infinity.
            {"a": True}         | True is not a value.
            {"a": $x}           | $x is not a value.
            {"a": +1}           | Write a number like
            ---                 | This looks like YAML.
            {"a": 01}           | Write a number like
            {"a": 1,}           | a comma too many
            [1,]                | a comma too many
            {a: 1}              | A key needs double quotes
            {'a': 1}            | straight double quotes
            {"a": “b”}          | straight double quotes
            {"a": 1 /* b */}    | JSON has no comments.
            {"a" 1}             | A colon is missing
            {"a": 1 "b": 2}     | A comma is missing before this, or a quote inside a text is not written as \\".
            [1}                 | There is a } where a ] must come first.
            {"a": "b            | It ends too soon.
            {"a": "b\tc"}       | Write those as \\n and \\t.
            {"a": "C:\\dir"}    | Write a backslash itself as two.
            {} {}               | More follows the end
            {}}                 | More follows the end
            {"a": 1, "a": 2}    | The key "a" is there twice.
            <html>              | A value can't start with <.
            """)
    void jsonIsRefusedWithThePlaceAndWhatToDo(String json, String advice) {
        assertThatThrownBy(() -> Json.parse("\n" + json))
                .hasMessageStartingWith("This is not JSON (line 2, column ")
                .hasMessageContaining(advice);
    }

    @Test
    void soAreALimitAndAWrongEncoding() {
        assertThatThrownBy(() -> Json.parse("[".repeat(300)))
                .hasMessageEndingWith(": It can be nested at most 200 deep.");
        assertThatThrownBy(() -> Json.parse("1".repeat(1_001))).hasMessageEndingWith("at most 1000 digits.");
        assertThatThrownBy(() -> Json.parse("\"Café au lait\"".getBytes(ISO_8859_1)))
                .hasMessageContainingAll("It is not UTF-8.", "encoding=")
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.inWords()).endsWith("Save the file as UTF-8."));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            b: c: d           | 2 | A value with a colon in it needs quotes
            b:\\n\\tc: 1      | 3 | Indent with spaces
            b: @c             | 2 | A value that starts with @ needs quotes.
            b: "c             | 2 | It ends too soon.
            b: *c             | 2 | A value that starts with * needs quotes
            b: {{c}}          | 2 | A key must be a text.
            b: .inf           | 2 | This number can't be kept.
            ---\\nb: 1        | 3 | A second document starts here.
            b: !!binary '*'   | 2 | Check the indentation here
            """)
    void soIsYaml(String yaml, int line, String advice) {
        assertThatThrownBy(() -> new OpenApi(Bytes.of("a: 1\n" + yaml.translateEscapes()), null))
                .hasMessageStartingWith("This is neither JSON nor YAML (line %d, column ", line)
                .hasMessageContaining(advice);
    }
}
