package dev.sluice.nodes.agent.tool;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DataSourceToolTest {
    private FakeModel model;

    /** Makes these calls in one reply, and gives their results. */
    private List<String> results(Client by, String objectClass, String tool, FakeTurn... turns) {
        model = FakeModel.that(
                Stream.concat(Stream.of(turns), Stream.of(says("Done."))).toArray(FakeTurn[]::new));
        model.flow(
                        "{limits: {maxConsecutiveFailures: 50}, tools: [{type: 'dataSource', dataSource: 's', %s}]}"
                                .formatted(tool),
                        "{runBy: ['sales'], dataSources: [{name: 's', class: '%s'}]}".formatted(objectClass))
                .result(by, "{}");
        return model.results();
    }

    private static String firstId(String result) {
        return json(result).at("/objects/0/id").toString();
    }

    @Test
    void onlyListedOperationsAreOfferedAndSearchAlwaysIs() {
        results(ADMIN, App.objectClass("{}"), "operations: ['persist', 'query']");
        assertThat(model.toolNames()).containsExactly("search_s", "query_s", "persist_s");
    }

    @Test
    void changesLastOnlyOncePersistedAndRemoveNeverDeletes() {
        String things = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}, {name: 'n', type: 'integer'}]}",
                "{name: 'a', n: 1}",
                "{name: 'b', n: 2}");
        List<String> results = results(
                ADMIN,
                things,
                "operations: ['query', 'create', 'update', 'remove', 'persist']",
                calls("search_s", "{}", "query_s", "{}"),
                FakeTurn.given(so -> calls(
                        "update_s", "{id: %s, n: '7'}".formatted(firstId(so.get(1))),
                        "remove_s", "{id: %s}".formatted(json(so.get(1)).at("/objects/1/id")),
                        "query_s", "{filter: [{property: 'name', op: 'eq', value: 'a'}]}",
                        "persist_s", "{}",
                        "create_s", "{name: 'unsaved'}")));
        assertThat(json(results.get(0)).path("total").intValue()).isZero();
        assertThat(json(results.get(4)).at("/objects/0/n").intValue())
                .as("a query keeps pending changes")
                .isEqualTo(7);
        assertThat(Documents.each(ADMIN.objects(things), "n")).containsExactly("7", "2");
    }

    @Test
    void queryPagesAndAggregateCountsEverything() {
        String sales = App.objectClass(
                "{properties: [{name: 'region', type: 'string'}, {name: 'amount', type: 'decimal'}]}",
                "{region: 'N', amount: 0.1}",
                "{region: 'S', amount: 5}",
                "{region: 'N', amount: 0.2}");
        List<String> results = results(
                ADMIN,
                sales,
                "operations: ['query', 'aggregate']",
                calls(
                        "query_s", "{limit: '1', sort: '[{\"property\": \"amount\", \"descending\": true}]'}",
                        "aggregate_s", "{function: 'sum', property: 'amount', groupBy: 'region'}",
                        "aggregate_s", "{function: 'max', property: 'region'}",
                        "aggregate_s", "{function: 'avg', property: 'region'}"));
        assertThat(List.of(
                        json(results.get(0)).at("/objects/0/region").stringValue(),
                        json(results.get(0)).path("total").intValue()))
                .containsExactly("S", 3);
        assertThat(json(results.get(1))).isEqualTo(json("{groups: [{key: 'N', value: 0.3}, {key: 'S', value: 5}]}"));
        assertThat(json(results.get(2))).isEqualTo(json("{groups: [{key: null, value: 'S'}]}"));
        assertThat(results.get(3)).startsWith("Tool aggregate_s failed: avg can't");
    }

    @Test
    void containsIsAFullTextSearchWhereTheBuilderSaysSo() {
        String notes = App.objectClass(
                "{properties: [{name: 'body', type: 'string', searchable: true}]}", "{body: 'The printer is on FIRE'}");
        FakeTurn asking =
                calls("query_s", "{filter: [{any: [{property: 'body', op: 'contains', value: 'fire printer'}]}]}");
        assertThat(Stream.of("[]", "['body']")
                        .map(fullText -> json(results(
                                                ADMIN, notes, "operations: ['query'], fullText: " + fullText, asking)
                                        .getFirst())
                                .path("total")
                                .intValue()))
                .containsExactly(0, 1);
    }

    @Test
    void aHiddenPropertyIsInNoDefinitionResultOrError() {
        String people = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}, {name: 'passport', type: 'string', required: true, gdpr: 'sensitive'}]}",
                "{name: 'Kari', passport: 'MARKER'}");
        List<String> results = results(
                ADMIN,
                people,
                "operations: ['query', 'aggregate', 'create', 'update']",
                calls(
                        "query_s",
                        "{}",
                        "create_s",
                        "{name: 'Ola'}",
                        "query_s",
                        "{filter: [{property: 'x', op: 'isEmpty'}]}",
                        "update_s",
                        "{x: 1}",
                        "aggregate_s",
                        "{function: 'max', property: 'x'}"));
        assertThat(json(results.getFirst()).at("/objects/0").propertyNames()).containsExactly("id", "name");
        assertThat(results.subList(1, 5)).allMatch(result -> result.startsWith("Tool "));
        assertThat(model.requests().toString()).doesNotContain("passport", "MARKER");
    }

    @Test
    void theAgentActsAsItsCaller() {
        String deals = App.objectClass("""
                {properties: [{name: 'region', type: 'string'}],
                 permissions: [{role: 'sales', operations: ['read'], where: [{property: 'region', op: 'eq', value: '{{ $user.attributes.region }}'}]}]}""", "{region: 'north'}", "{region: 'south'}");
        List<String> results = results(
                App.userWith("{region: 'north'}", "sales"),
                deals,
                "operations: ['query', 'aggregate', 'create', 'persist']",
                calls(
                        "query_s",
                        "{}",
                        "aggregate_s",
                        "{function: 'count'}",
                        "create_s",
                        "{region: 'north'}",
                        "persist_s",
                        "{}"));
        assertThat(Documents.each(json(results.get(0)).path("objects"), "region"))
                .containsExactly("north");
        assertThat(json(results.get(1)).at("/groups/0/value").intValue()).isEqualTo(1);
        assertThat(results.get(3)).contains("may not create");
        assertThat(ADMIN.objects(deals)).hasSize(2);
    }

    @Test
    void theBuildersFilterAndValuesBoundWhatItReadsAndWrites() {
        String orders = App.objectClass(
                "{properties: [{name: 'customer', type: 'string'}, {name: 'size', type: 'integer'}]}",
                "{customer: 'kari', size: 1}",
                "{customer: 'ola', size: 2}");
        List<String> results = results(
                ADMIN,
                orders,
                """
                operations: ['query', 'create', 'update', 'persist'], properties: ['size'], values: {customer: 'kari'},
                filter: [{property: 'customer', op: 'eq', value: 'kari'}, {property: 'size', op: 'lt', value: 10}]""",
                calls("query_s"),
                FakeTurn.given(so -> calls(
                        "update_s",
                        "{id: %s, size: 50}".formatted(firstId(so.getFirst())),
                        "create_s",
                        "{size: 50}",
                        "create_s",
                        "{size: 3}",
                        "persist_s",
                        "{}")));
        assertThat(json(results.getFirst()).path("total").intValue()).isEqualTo(1);
        assertThat(results.subList(1, 3)).allMatch(result -> result.contains("outside what this tool"));
        assertThat(ADMIN.objects(orders)
                        .valueStream()
                        .map(order -> order.path("customer").stringValue() + order.path("size")))
                .containsExactly("kari1", "ola2", "kari3");
    }

    @Test
    void anActionsResultReachesTheModelWithoutWhatIsMarkedGdpr() {
        String people = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}, {name: 'passport', type: 'string', gdpr: 'personal'}]}",
                "{name: 'Kari', passport: 'MARKER'}");
        model = FakeModel.that(calls("everyone"), says("Done."));
        App.flow(
                        model.action("{tools: [{type: 'action', action: 'everyone'}]}", "{}"),
                        json(
                                "{name: 'everyone', dataSources: [{name: 's', class: '%s'}], returns: ['s'], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'}]}",
                                people))
                .result();
        assertThat(model.requests().toString()).contains("Kari").doesNotContain("passport", "MARKER");
    }

    @Test
    void aSelectionOutlivesTheRenamingOfItsNode() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        FakeModel model = FakeModel.that(says("Done."));
        Function<String, JsonNode> action = id -> model.action(
                "{id: '%s', tools: [{type: 'dataSource', dataSource: 's'}]}".formatted(id),
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(things));
        TestFlow flow = App.flow(action.apply("first"));
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'title', type: 'string'}, {name: 'later', type: 'string'}]}",
                                things))
                .ok();
        ADMIN.apply("flows", flow.document(action.apply("second"))).ok();
        flow.untilDraftHas("nodes/0/tools/0/properties", "[\"title\"]");
    }

    @Test
    void aRowThatHasLeftThePinnedFilterIsNotWritten() {
        String things = App.objectClass(
                "{properties: [{name: 'title', type: 'string'}, {name: 'open', type: 'boolean'}]}",
                "{title: 'old', open: true}");
        String id = ADMIN.objects(things).at("/0/id").stringValue();
        FakeModel model = FakeModel.that(
                calls("query_s", "{}", "update_s", "{id: '%s', title: 'new'}".formatted(id)),
                FakeTurn.given(_ -> {
                    ADMIN.send("PATCH", "classes/%s/objects/%s".formatted(things, id), "{open: false}")
                            .ok();
                    return calls("persist_s");
                }),
                says("Done."));
        model.flow(
                        "{tools: [{type: 'dataSource', dataSource: 's', operations: ['query', 'update', 'persist'], filter: [{property: 'open', op: 'eq', value: true}]}]}",
                        "{dataSources: [{name: 's', class: '%s'}]}".formatted(things))
                .result();
        assertThat(model.results().getLast()).contains("Nothing was saved", id);
        assertThat(Documents.each(ADMIN.objects(things), "title")).containsExactly("old");
    }
}
