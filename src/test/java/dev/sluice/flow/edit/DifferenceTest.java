package dev.sluice.flow.edit;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DifferenceTest {
    private static JsonNode flow(String nodes) {
        return json("{name: 'f', actions: [{name: 'main', nodes: %s}]}", nodes);
    }

    private static JsonNode logs(List<Integer> ids) {
        return flow(ids.stream()
                .map(id -> "{id: 'n%1$d', label: '%1$d', type: 'log', message: 'x'}".formatted(id))
                .toList()
                .toString());
    }

    private static List<String> between(JsonNode earlier, JsonNode later) {
        return Difference.between(earlier, later).stream()
                .map(one -> "%s %s %s".formatted(one.how(), one.sort(), one.title())
                        + one.settings().stream()
                                .map(setting -> " " + setting.path())
                                .collect(joining()))
                .toList();
    }

    @Test
    void aChangeInsideALaneOrAToolIsNoChangeOfWhatHoldsIt() {
        assertThat(between(flow("""
                                [{id: 'if', type: 'if', condition: true, then: [{id: 'ask', type: 'agent', model: 'm', task: 'Go', temperature: 0,
                                   tools: [{type: 'param', param: 'a'}, {type: 'dataSource', dataSource: 's'}]}]}]"""), flow("""
                                [{id: 'if', type: 'if', condition: true, else: [{id: 'ask', type: 'agent', model: 'm', task: 'Go', limits: {maxIterations: 3},
                                   tools: [{type: 'dataSource', dataSource: 's', operations: ['query']}]}]}]""")))
                .containsExactly(
                        "moved node Agent",
                        "changed node Agent /limits/maxIterations",
                        "changed tool s /operations",
                        "removed tool a");
    }

    @Test
    void movingOneNodeAnywhereIsOneMove() {
        var random = new Random(5);
        List<Integer> before = IntStream.range(0, 12).boxed().toList();
        for (int round = 0; round < 100; round++) {
            List<Integer> after = new ArrayList<>(before);
            Integer moved = after.remove(/* index */ random.nextInt(12));
            after.add(random.nextInt(12), moved);
            assertThat(between(logs(before), logs(after))).as(after::toString).hasSize(after.equals(before) ? 0 : 1);
        }
    }

    @Test
    void theApiComparesTheDraftOrAnyTwoVersions() {
        TestFlow flow = App.flow("{nodes: [{id: 'say', type: 'log', message: 'one'}]}");
        String diff = "flows/" + flow.name() + "/diff";
        assertThat(ADMIN.items(diff)).isEmpty();
        flow.edit("nodes/0/message", Json.of("two"));
        JsonNode changed = json("""
                [{how: 'changed', sort: 'node', action: 'main', title: 'Log', before: '/actions/0/nodes/0', after: '/actions/0/nodes/0',
                  settings: [{path: '/message', before: 'one', after: 'two'}]}]""");
        assertThat(ADMIN.items(diff)).isEqualTo(changed);
        ADMIN.post("flows/" + flow.name() + "/publish", null).ok();
        assertThat(ADMIN.items(diff + "?from=1&to=2")).isEqualTo(changed);
        assertThat(ADMIN.get(diff + "?from=3").status()).isEqualTo(404);
        assertThat(App.user("builder").get(diff).status()).isEqualTo(404);
    }

    @Test
    void aRenameIsOneDifferenceAndTheRealChangeBesideItShows() {
        String flow = """
            {name: 'f', actions: [
              {name: '%1$s', params: [{name: '%2$s', type: 'string', required: %7$s}], dataSources: [{name: '%3$s', class: 'Ticket'}], nodes: [
                {id: '%4$s', type: 'forEach', items: [1], as: '%5$s', nodes: [{id: 'say', type: 'log', message: '{{ %5$s }} {{ %2$s }}'}]},
                {id: 'ask', type: 'agent', model: 'm', task: 'About {{ %2$s }}', tools: [{type: 'dataSource', dataSource: '%3$s', operations: ['%6$s']}]}]},
              {name: 'caller', nodes: [{id: 'call', type: 'runAction', action: '%1$s', params: {%2$s: 'x'}}]}]}""";
        assertThat(between(
                        json(flow, "main", "text", "rows", "each", "one", "query", false),
                        json(flow, "triage", "message", "tickets", "loop", "ticket", "delete", true)))
                .containsExactly(
                        "renamed action triage /name",
                        "renamed param message /name /required",
                        "renamed data source tickets /name",
                        "renamed node For each /id /as",
                        "changed tool tickets /operations");
    }

    @Test
    void aUseThatDidNotFollowARenameIsAChangeAndUnlikePartsAreNoRename() {
        String flow =
                "{name: 'f', actions: [{name: 'main', params: [{name: '%s', type: 'string'}], variables: [%s], nodes: [{id: 'say', type: 'log', message: '{{ a }}'}]}]}";
        assertThat(between(
                        json(flow, "a", "{name: 'n', type: 'integer'}"),
                        json(flow, "b", "{name: 'day', type: 'date'}")))
                .containsExactly(
                        "renamed param b /name",
                        "added variable day",
                        "changed node Log /message",
                        "removed variable n");
    }

    @Test
    void aToolWithAnotherSubjectIsThatToolChanged() {
        String agent =
                "[{id: 'ask', type: 'agent', model: 'm', task: 'Go', tools: [{type: 'flow', flow: '%s', actions: ['main'], trusted: %s}]}]";
        assertThat(between(flow(agent.formatted("old", false)), flow(agent.formatted("fresh", true))))
                .containsExactly("changed tool fresh /flow /trusted");
    }
}
