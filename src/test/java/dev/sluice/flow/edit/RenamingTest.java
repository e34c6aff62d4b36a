package dev.sluice.flow.edit;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class RenamingTest {
    private static Client.Answer rename(TestFlow flow, String path, String to) {
        return ADMIN.post(
                "flows/" + flow.name() + "/draft/rename",
                Json.object()
                        .put("path", "/actions/" + path)
                        .put("to", to)
                        .set("revision", flow.draft().path("revision")));
    }

    private static JsonNode renamed(TestFlow flow, String path, String to) {
        JsonNode draft = rename(flow, path, to).ok();
        assertThat(draft.path("problems")).isEmpty();
        return draft.at("/flow/actions");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '~', textBlock = """
            n is {{n}} and {{  n.x  }} -> n is {{count}} and {{  count.x  }}
            {{ n + other.n + other['n'] + 'n' }} -> {{ count + other.n + other['n'] + 'n' }}
            {{ ({ n, m: n, [n]: 1, ...n }) }} -> {{ ({ n: count, m: count, [count]: 1, ...count }) }}
            {{ [n].map(n => n + 1).concat(n) }} -> {{ [count].map(n => n + 1).concat(count) }}
            {{ other.map(({ n }) => n) }} -> {{ other.map(({ n }) => n) }}
            {{ other.map(function (n = 1) { return n }) }} -> {{ other.map(function (n = 1) { return n }) }}
            {{ `${n} n` + '}}' }} {{ typeof n }} -> {{ `${count} n` + '}}' }} {{ typeof count }}
            {{ '😀' + n }} -> {{ '😀' + count }}
            """)
    void aBindingFollowsOnlyWhereItMeansThatName(String before, String after) {
        TestFlow flow = App.flow(
                "{params: [{name: 'n', type: 'json'}, {name: 'other', type: 'json'}], nodes: [{id: 'say', type: 'log', message: %s}]}",
                Json.text(before));
        assertThat(renamed(flow, "0/params/0/name", "count")
                        .at("/0/nodes/0/message")
                        .stringValue())
                .isEqualTo(after);
    }

    @Test
    void callersTriggersToolsAndResultsFollow() {
        String tickets = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        TestFlow flow = App.flow(json("""
                        {triggers: [{type: 'http', path: '%s/{id}', auth: {type: 'key'}}],
                         params: [{name: 'id', type: 'string'}], variables: [{name: 'out', type: 'string'}], dataSources: [{name: 's', class: '%s'}],
                         nodes: [{id: 'read', type: 'readObjects', dataSource: 's', filter: [{property: 'title', op: 'eq', value: '{{ id }}'}]},
                                 {id: 'code', type: 'runCode', code: 'const { length } = s; { const id = 1; } return id + length;', into: 'out'}]}""", Documents.unique("path"), tickets), json("""
                        {name: 'caller', variables: [{name: 'out', type: 'string'}],
                         nodes: [{id: 'call', type: 'runAction', action: 'main', params: {id: 'id'}, outputs: {out: 'out'}}]}"""));
        renamed(flow, "0/params/0/name", "key");
        renamed(flow, "0/variables/0/name", "answer");
        renamed(flow, "0/dataSources/0/name", "tickets");
        JsonNode actions = renamed(flow, "0/name", "find");

        assertThat(actions.at("/0/triggers/0/path").stringValue()).endsWith("/{key}");
        assertThat(actions.at("/0/nodes/1/code").stringValue())
                .isEqualTo("const { length } = tickets; { const id = 1; } return key + length;");
        assertThat(actions.at("/1/nodes/0"))
                .isEqualTo(
                        json(
                                "{id: 'call', type: 'runAction', action: 'find', params: {key: 'id'}, outputs: {answer: 'out'}}"));
        assertThat(ADMIN.post("flows/%s/actions/caller/runs?version=draft".formatted(flow.name()), "{}")
                        .ok()
                        .path("result"))
                .isEqualTo(json("{out: 'id0'}"));
    }

    @Test
    void anInnerLoopsItemHidesAnOuterOnes() {
        String nested = """
                {nodes: [{id: 'outer', type: 'forEach', items: [[1]], nodes: [
                   {id: 'inner', type: 'forEach', items: '{{ item }}', nodes: [{id: 'say', type: 'log', message: '{{ item }}'}]}]}]}""";
        JsonNode outer = renamed(App.flow(nested), "0/nodes/0/as", "row").at("/0/nodes/0/nodes/0");
        JsonNode inner =
                renamed(App.flow(nested), "0/nodes/0/nodes/0/as", "cell").at("/0/nodes/0/nodes/0");
        Function<JsonNode, String> bindings = loop ->
                loop.path("items").stringValue() + loop.at("/nodes/0/message").stringValue();
        assertThat(bindings.apply(outer)).isEqualTo("{{ row }}{{ item }}");
        assertThat(bindings.apply(inner)).isEqualTo("{{ item }}{{ cell }}");
    }

    @Test
    void aNameThatWouldMeanSomethingElseIsRefused() {
        TestFlow flow = App.flow("""
                {params: [{name: 'n', type: 'json'}], nodes: [{id: 'each', type: 'forEach', items: '{{ n.map(x => x + n.length) }}'}]}""");
        assertThat(rename(flow, "0/params/0/name", "Item").refused(422)).contains("already called Item");
        for (String word : List.of("x", "class", "Math"))
            assertThat(rename(flow, "0/params/0/name", word).refused(422)).contains("already means something else");
        assertThat(rename(flow, "0/params/0/name", "two words").refused(422)).contains("is not a name");
        assertThat(rename(flow, "0/nodes/0/id", "loop").refused(422)).contains("is not the name of");
        assertThat(flow.draft().path("revision").intValue()).isEqualTo(1);
    }

    @Test
    void aRenamedFlowKeepsItsDraftApartFromItsLiveVersion() {
        TestFlow called = App.flow("{variables: [{name: 'out', type: 'string', default: 'live'}]}");
        TestFlow caller = App.flow(
                "{variables: [{name: 'got', type: 'string'}], nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main', outputs: {out: 'got'}}]}",
                called.name());
        called.edit("variables/0/default", Json.of("draft"));
        var renamed = new TestFlow(called.name() + "_new");
        assertThat(ADMIN.send("PATCH", "flows/" + called.name(), Map.of("name", caller.name()))
                        .refused(409))
                .contains("already a flow");
        assertThat(ADMIN.send("PATCH", "flows/" + called.name(), Map.of("name", renamed.name()))
                        .status())
                .isEqualTo(204);

        assertThat(caller.result()).isEqualTo(json("{got: 'live'}"));
        assertThat(renamed.result()).isEqualTo(json("{out: 'live'}"));
        renamed.untilDraftHas("variables/0/default", "draft");
        assertThat(Documents.each(
                        ADMIN.get("flows/" + caller.name() + "/export").ok().path("flows"), "name"))
                .containsExactlyInAnyOrder(caller.name(), renamed.name());
    }
}
