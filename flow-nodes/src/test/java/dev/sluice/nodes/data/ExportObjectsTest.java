package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class ExportObjectsTest {
    private static final String FILES = App.objectClass(
            "{file: true, properties: [{name: 'topic', type: 'string'}], permissions: [{role: 'clerk', operations: ['read', 'create']}]}");
    private static final String ORDERS = """
            {properties: [{name: 'note', type: 'string'}, {name: 'total', type: 'integer'}, {name: 'cost', type: 'integer'}],
             permissions: [{role: 'clerk', operations: ['read'], properties: ['note', 'total'], where: [{property: 'total', op: 'lt', value: 100}]}]}""";

    private static String orders(Store store) {
        return store.objectClass(
                ORDERS,
                "{note: '=1+1', total: 5, cost: 1}",
                "{note: 'Big', total: 500, cost: 2}",
                "{note: 'Å', total: 7, cost: 3}");
    }

    private static TestFlow exporting(String orders, String before, String settings) {
        return App.flow("""
                {runBy: ['clerk'], variables: [{name: 'text', type: 'string'}], returns: ['text', 'f'], dataSources: [{name: 's', class: '%s'}, {name: 'f', class: '%s'}], nodes: [%s
                 {id: 'e', type: 'exportObjects', dataSource: 's', saveTo: 'f', saveAs: {name: 'a.csv', topic: 'orders'}, %s},
                 {id: 'p', type: 'persistObjects', dataSources: ['f']}, {id: 'r', type: 'readFile', dataSource: 'f', into: 'text'}]}""", orders, FILES, before, settings);
    }

    private static Stream<String> lines(JsonNode run) {
        return run.at("/result/text").stringValue(run.toString()).lines();
    }

    @ParameterizedTest
    @EnumSource(Store.class)
    void itHasWhatTheCallerMayReadAndWhatARehearsalHasStaged(Store store) {
        String orders = orders(store);
        String sorted = "sort: [{property: 'total', descending: true}]";
        Client clerk = App.user("clerk");
        JsonNode run = exporting(orders, "", sorted).run(clerk, "{}");
        assertThat(lines(run)).containsExactly("note,total", "Å,7", "'=1+1,5");
        assertThat(run.at("/result/f/0/topic").stringValue()).isEqualTo("orders");
        assertThat(exporting(orders, "", "columns: ['cost']").error(clerk, "{}"))
                .isEqualTo("permission: You may not read the cost of a %s.", orders);

        TestFlow adding = exporting(
                orders,
                "{id: 'n', type: 'createObjects', dataSource: 's', values: {total: 8, cost: 4}}, {id: 'q', type: 'persistObjects', dataSources: ['s']},",
                sorted + ", columns: ['cost', 'total'], filter: [{property: 'cost', op: 'gt', value: '{{ 1 }}'}]");
        assertThat(lines(FinishedRun.rehearsalOf(adding).run())).containsExactly("cost,total", "2,500", "4,8", "3,7");
        assertThat(ADMIN.objects(orders)).hasSize(3);
    }

    @Test
    void itIsResumedAndAReplayNoticesOtherColumns() {
        TestFlow flow = exporting(orders(Store.OWN), "", "columns: ['total']");
        int commit = 1;
        for (JsonNode run; (run = Crash.afterCommit(commit, flow, Json.object()).orElse(null)) != null; commit++) {
            assertThat(lines(run)).containsExactly("total", "5", "500", "7");
            assertThat(FinishedRun.of(run).replay("1")).isEqualTo(json("{same: true, difference: null}"));
        }
        assertThat(commit).isGreaterThan(1);
        FinishedRun run = FinishedRun.of(flow.run());
        flow.edit("nodes/0/columns/0", Json.of("cost"));
        assertThat(run.replay("draft").at("/difference/node").stringValue()).isEqualTo("e");
    }

    @Test
    void wrongSettingsAreRefused() {
        assertThat(App.refusal("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'e', type: 'exportObjects', dataSource: 's', saveTo: 's', saveAs: 'a.txt', columns: ['none']}]}""", App.objectClass(ORDERS)))
                .map(problem -> problem.replaceFirst(":.*", ""))
                .containsExactlyInAnyOrder("nodes/0/saveTo", "nodes/0/saveAs", "nodes/0/columns/0");
    }

    @Test
    void personalDataIsInItOnlyIfItIsNamed() {
        String people = App.objectClass(
                "{properties: [{name: 'town', type: 'string'}, {name: 'email', type: 'string', gdpr: 'personal'}]}",
                "{town: 'Oslo', email: 'a@b.example'}");

        JsonNode run = exporting(people, "", "byteOrderMark: false").run();

        assertThat(lines(run)).containsExactly("town", "Oslo");
        assertThat(ADMIN.events(run, "node.finished").getFirst().path("remark").stringValue())
                .isEqualTo("1 row, without the personal email");
        assertThat(lines(exporting(people, "", "columns: ['email']").run())).containsExactly("email", "a@b.example");
    }
}
