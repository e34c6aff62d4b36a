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
             third: 33.33333333333333333333, share: 99.99999999999999999999,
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
            {{ $decimal(0.1) + 1 }}                         | 1.1
            {{ [0.1, 0.2].reduce((a, b) => a + $decimal(b), 0) }} | 0.3
            {{ [$decimal(0.1) * 3, 1 - $decimal(0.9), $decimal(1) / 8, $decimal(5.5) % 2, $decimal(1.1) ** 2, -$decimal(0.1), $decimal(0.5) + big] }} | [0.3,0.1,0.125,1.5,1.21,-0.1,9007199254740993.5]
            {{ [$decimal(9) < $decimal(10), $decimal(9) > 10, $decimal(2) >= 2, $decimal(2) <= 2, $decimal(3) <= 2, $decimal(price) > '0.1'] }} | [true,false,true,true,false,true]
            {{ [$decimal('1.0') == $decimal(1), $decimal(1) != 1, $decimal(1) == '1.00', $decimal(1) == 'x', $decimal(1) == null] }} | [true,false,true,false,false]
            {{ 'Sum: ' + $decimal(1.5).toFixed(2) + `, ${$decimal(2) / 4}` }} | "Sum: 1.50, 0.5"
            {{ [10, 9].map($decimal).sort((a, b) => a - b) }} | [9,10]
            {{ n > 0 ? third : 0 }}                         | 33.33333333333333333333
            {{ [Math.round(share), Number(share.toFixed(2))] }} | [100,100]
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
    void anOperatorThatCannotBeExactFails() {
        for (String attempt :
                List.of("$decimal(1) + nothing", "$decimal(1.5) | 0", "$decimal(2) ** 0.5", "$decimal(1) / 0"))
            assertThatThrownBy(() -> resolve("{{ " + attempt + " }}")).hasMessageContaining("Error");
    }

    @Test
    void whatTheFirstReleaseRecordedIsWorkedOutAsItWasThen() {
        assertThat(App.bean(Scripts.class)
                        .inexact()
                        .resolve(Json.of("{{ [$decimal(0.1) * 3, $decimal(1).plus(2)] }}"), VALUES::get))
                .hasToString("[0.30000000000000004,3]");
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
        assertThat(App.flow(
                                "{params: [{name: 'given', type: 'json', default: 'yes'}], nodes: [{id: 'check', type: 'if', condition: '{{ given }}'}]}")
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

    @Test
    void aNameCountsAsDeclaredOnlyInsideItsOwnBlock() {
        assertThat(Code.of("return [1].map(x => x).concat(x)").needed()).containsExactly("x");
        assertThat(Code.of("""
                        for (var i = 0; i < 1; i++) { var hoisted = i; }
                        class Box { static make() { return new Box(); } }
                        const down = function count(n) { return n ? count(n - 1) : arguments.length; };
                        try { later(); } catch ({ message }) { return message; }
                        function later({ a, b: [c = a] }, ...rest) { return [c, rest, hoisted, class Inner { m() { return Inner; } }]; }
                        outer: for (const [key, value] of []) { if (key) continue outer; down(value); }""").needed()).isEmpty();
    }

    @Test
    void aDefaultMayBeABinding() {
        TestFlow flow = App.flow("""
                {params: [{name: 'who', type: 'string', required: true, default: '{{ $user.name }}'}],
                 variables: [{name: 'greeting', type: 'string', default: 'Hello {{ who }}'}]}""");
        assertThat(flow.result()).isEqualTo(json("{greeting: 'Hello admin'}"));
        assertThat(flow.result("{who: '{{ 1 }}'}")).isEqualTo(json("{greeting: 'Hello {{ 1 }}'}"));
        assertThat(App.refusal("{variables: [{name: 'v', type: 'string', default: '{{ nope }}'}]}")
                        .getFirst())
                .startsWith("variables/0/default: Nothing is called nope");
        assertThat(App.flow(
                                "{params: [{name: 'p', type: 'string', required: true, default: '{{ $user.attributes.none }}'}]}")
                        .error())
                .contains("p is required");
    }

    @Test
    void aLongListInsideAnObjectIsFetchedOnlyAsItIsRead() {
        JsonNode order = json(
                "{rate: 2, inner: {lines: %s}}", IntStream.range(0, 500).boxed().toList());
        Values values = Values.of(Map.of("order", order));
        assertThat(ScriptJob.of(Code.of("return order.rate"), values, false, true, _ -> new byte[0])
                        .arguments())
                .hasSizeLessThan(150);
        Scripts scripts = App.bean(Scripts.class);
        assertThat(scripts.resolve(Json.of("{{ order.inner.lines.at(-1) * order.rate }}"), values)
                        .intValue())
                .isEqualTo(998);
        assertThat(scripts.resolve(Json.of("{{ (order) }}"), values)).isEqualTo(order);
    }

    /** With enough garbage in between for the earlier contexts to be collected. */
    @Test
    void codeWithDecimalsRunsAgainAndAgain() {
        TestFlow flow = App.flow(
                json(
                        "{variables: [{name: 'out', type: 'string'}], nodes: [{id: 'c', type: 'runCode', into: 'out', code: %s}]}",
                        Json.text(
                                "for (let i = 0; i < 20; i++) 'x'.repeat(1 << 20).toUpperCase(); return ($decimal(9) ** 20).toString()")));
        for (int i = 0; i < 6; i++)
            assertThat(flow.result().path("out").stringValue()).isEqualTo("12157665459056928801");
    }
}
