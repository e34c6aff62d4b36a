package dev.sluice.nodes.logic;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ControlTest {
    private static final String OUT =
            "variables: [{name: 'out', type: 'json'}, {name: 'n', type: 'integer', default: 0}]";
    private static final String COUNT = "{id: '%s', type: 'setVariable', variable: 'n', value: '{{ n + 1 }}'}";

    private static TestFlow flow(String nodes, Object... values) {
        return App.flow(json("{" + OUT + ", nodes: [" + nodes + "]}", values));
    }

    @Test
    void aDisabledNodeIsSkippedWithAllThatIsInIt() {
        assertThat(flow("{id: 'off', type: 'if', disabled: true, condition: true, then: [%s]}", COUNT.formatted("a"))
                        .result()
                        .path("n")
                        .intValue())
                .isZero();
    }

    @Test
    void endlessLoopsAndCallsEndAtALimit() {
        assertThat(flow("{id: 'ever', type: 'while', condition: true}").error())
                .startsWith("limit:")
                .contains("1,000 rounds");
        assertThat(flow("{id: 'again', type: 'runAction', action: 'main'}").error())
                .startsWith("limit:")
                .contains("32");
    }

    @Test
    void breakNeedsALoopAndPassesThroughTry() {
        assertThat(App.refusal("{nodes: [{id: 'b', type: 'break'}]}"))
                .containsExactly("nodes/0: This works only inside a loop.");
        assertThat(flow(
                                "{id: 'w', type: 'while', condition: true, nodes: [{id: 't', type: 'try', nodes: [{id: 'b', type: 'break'}], catch: [%s]}]}",
                                COUNT.formatted("a"))
                        .result()
                        .path("n")
                        .intValue())
                .isZero();
    }

    @Test
    void aLoopsNamesStayInsideItAndHideNoOthers() {
        assertThat(
                        App.refusal(
                                "{" + OUT
                                        + ", nodes: [{id: 'e', type: 'forEach', items: [], as: 'n'}, {id: 's', type: 'setVariable', variable: 'out', value: '{{ [item, $error] }}'}]}"))
                .map(problem -> problem.split(":", 2)[0])
                .containsExactly("nodes/0/as", "nodes/1/value");
    }

    @Test
    void branchesLoseNoUpdate() {
        String branches = Stream.of("a", "b", "c", "d")
                .map(id -> "[{id: 'each%s', type: 'forEach', concurrency: 5, items: %s, nodes: [%s]}]"
                        .formatted(id, Json.text(new int[25]), COUNT.formatted(id)))
                .collect(joining(","));
        assertThat(flow("{id: 'all', type: 'parallel', branches: [%s]}", branches)
                        .result()
                        .path("n")
                        .intValue())
                .isEqualTo(100);
    }

    @Test
    void everyBranchFinishesBeforeAFailureIsThrown() {
        JsonNode result = flow("""
                {id: 't', type: 'try', catch: [{id: 'c', type: 'setVariable', variable: 'out', value: '{{ $error }}'}], nodes: [{id: 'p', type: 'parallel', branches: [
                  [{id: 'x', type: 'throw', code: 'first'}], [{id: 'nap', type: 'sleep', seconds: 0.1}, %s, {id: 'y', type: 'throw', code: 'second'}]]}]}""", COUNT.formatted("a")).result();
        assertThat(result).isEqualTo(json("{out: {code: 'first', message: 'first', node: 'x', details: null}, n: 1}"));
    }

    @Test
    void roundsSideBySideHaveTheirOwnVariablesAndCollectInItemOrder() {
        JsonNode result = flow("""
                {id: 'e', type: 'forEach', items: [3, 2, 1], concurrency: 3, variables: [{name: 'mine', type: 'integer'}], collect: {value: '{{ mine }}', into: 'out'},
                 nodes: [{id: 's', type: 'setVariable', variable: 'mine', value: '{{ item }}'}, {id: 'nap', type: 'sleep', seconds: '{{ item / 20 }}'}]}""").result();
        assertThat(result.path("out")).isEqualTo(json("[3, 2, 1]"));
    }

    @Test
    void afterAFailureNoFurtherRoundBegins() {
        JsonNode result = flow(
                        "{id: 't', type: 'try', nodes: [{id: 'e', type: 'forEach', items: %s, concurrency: 2, nodes: [%s, {id: 'x', type: 'throw'}]}]}",
                        Json.text(new int[50]), COUNT.formatted("a"))
                .result();
        assertThat(result.path("n").intValue()).isBetween(1, 2);
    }

    @Test
    void branchesKeepTheirWritesThroughACrashAtAnyCommit() {
        int commit = 1;
        for (; ; commit++) {
            String things = App.objectClass("{properties: [{name: 'n', type: 'integer'}]}");
            TestFlow flow = flow("""
                    {id: 'e', type: 'forEach', items: [1, 2, 3, 4], concurrency: 3, dataSources: [{name: 's', class: '%s'}], nodes: [%s,
                      {id: 'make', type: 'createObjects', dataSource: 's', values: {n: '{{ item }}'}}, {id: 'save', type: 'persistObjects', dataSources: ['s']}]}""", things, COUNT.formatted("a"));
            JsonNode run = Crash.afterCommit(commit, flow, Json.object()).orElse(null);
            if (run == null) break;
            assertThat(run.at("/result/n").intValue()).isEqualTo(4);
            assertThat(Documents.each(ADMIN.objects(things), "n")).containsExactlyInAnyOrder("1", "2", "3", "4");
        }
        assertThat(commit).isGreaterThan(4);
    }

    @Test
    void aVariableRefusesAnotherType() {
        assertThat(flow("{id: 's', type: 'setVariable', variable: 'n', value: '{{ out ?? `many` }}'}")
                        .error())
                .startsWith("validation: n must be a whole number");
    }

    @Test
    void codeSeesTheScopeAndLeavesNothingBehind() {
        String code = "{id: 'c', type: 'runCode', into: 'out', code: \"%s\"}";
        assertThat(flow(code, "Array.prototype.left = 1; return [n, '{{ n }}', typeof fetch]")
                        .result()
                        .path("out"))
                .isEqualTo(json("[0, '{{ n }}', 'undefined']"));
        assertThat(flow(code, "return typeof [].left").result().path("out").stringValue())
                .isEqualTo("undefined");
        assertThat(App.refusal("{" + OUT + ", nodes: [" + code + "]}", "return 1 +"))
                .singleElement()
                .asString()
                .startsWith("nodes/0/code: Expected an operand");
        assertThat(flow(code, "return nobody").error())
                .startsWith("expression:")
                .contains("nobody is not defined");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            for (;;) {}                                                      | 0.5 | ran for more than 0.5 s
            return 7n ** 200000000n                                          | 0.5 | ran for more than 0.5 s
            const all = []; for (;;) all.push(new Array(1e6).fill(0.5 + n)); | 60  | more than 256 MB
            const deep = () => deep(); return deep()                         | 60  | call stack
            """)
    void runawayCodeFailsAlone(String code, String seconds, String message) {
        assertThat(flow("{id: 'c', type: 'runCode', code: '%s', timeoutSeconds: %s}", code, seconds)
                        .error())
                .contains(message);
        assertThat(flow(COUNT, "a").result().path("n").intValue()).isEqualTo(1);
    }
}
