package dev.sluice.script;

import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.App;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class BindingTest {
    private static final JsonNode VALUES = json("""
            {name: 'Ada', n: 6, big: 9007199254740993, price: 0.1000000000000000055, nothing: null,
             list: [{title: 'a'}, {title: 'b'}], sly: '{{ n }}'}""");

    private static JsonNode resolve(String template) {
        return App.bean(Scripts.class).resolve(Json.of(template), VALUES::get);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {{ n }}                                         | 6
            n is {{ n }}{{ nothing }}, {{ list[0] }}        | "n is 6, {\\"title\\":\\"a\\"}"
            {{ list.length }}                               | 2
            {{ list[5].title.length }}                      | null
            {{ price }}                                     | 0.1000000000000000055
            {{ big + 1n }}                                  | 9007199254740994
            {{ $decimal(price).times(3) }}                  | 0.3000000000000000165
            {{ $decimal("2.345").toFixed(2) }}              | 2.35
            {{ list.map(({ title }) => title + name) }}     | ["aAda","bAda"]
            {{ { a: { b: n }} }}                            | {"a":{"b":6}}
            {{ '{{' }} and }}                               | "{{ and }}"
            {{ sly }}                                       | "{{ n }}"
            {{ `${name}!`.toUpperCase() }}                  | "ADA!"
            {{ [typeof Java, typeof Polyglot, typeof load] }} | ["undefined","undefined","undefined"]
            """)
    void yields(String template, String json) {
        assertThat(Json.text(resolve(template))).isEqualTo(json);
    }

    @Test
    void aBindingLeavesNothingBehindForTheNext() {
        for (String attempt :
                List.of("globalThis.left = name", "Object.prototype.left = name", "Array.prototype.map = () => name")) {
            assertThatThrownBy(() -> resolve("{{ " + attempt + " }}")).hasMessageContaining("TypeError");
        }
        resolve("{{ list.pop() }}");
        assertThat(resolve("{{ list.map(one => one.left ?? 0) }}")).isEqualTo(json("[0, 0]"));
    }

    @Test
    void aLongListIsReadAsItIsNeeded() {
        JsonNode numbers = Json.of(IntStream.range(0, 10_000).boxed().toArray());
        JsonNode template = Json.of("{{ [n.at(-1), n.reduce((a, b) => a + b), n.toReversed()[1], Array.isArray(n)] }}");
        assertThat(App.bean(Scripts.class).resolve(template, Values.of(Map.of("n", numbers))))
                .isEqualTo(json("[9999, 49995000, 9998, true]"));
    }

    @Test
    void anErrorNamesTheNodeTheSettingAndTheExpression() {
        TestFlow flow = App.flow(
                "{params: [{name: 'word', type: 'string'}], nodes: [{id: 'check', type: 'if', condition: '{{ word.trim() == 1 }}'}]}");
        assertThat(flow.error())
                .startsWith("expression:")
                .contains("check", "condition", "word.trim() == 1", "TypeError");
    }

    @Test
    void aConditionMustBeABoolean() {
        assertThat(App.flow("{nodes: [{id: 'check', type: 'if', condition: '{{ $user.name }}'}]}")
                        .error())
                .startsWith("expression:")
                .contains("true or false");
    }

    @Test
    void onlyNamesFromOutsideHaveToBeKnown() {
        assertThat(Expression.parse(
                                "items.filter((item, i) => { const { a = other } = item; return Math.max(a, i) > limit.value })")
                        .names())
                .containsExactlyInAnyOrder("items", "other", "limit");
    }
}
