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
import dev.sluice.value.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ReferencedClassesTest {
    private static final String READ = "permissions: [{role: 'sales', operations: ['read']}]";
    private static final String REPS = App.objectClass(
            "{properties: [{name: 'name', type: 'string'}, {name: 'team', type: 'string'}], %s}".formatted(READ),
            "{name: 'Ann', team: 'a'}",
            "{name: 'Bob', team: 'b'}");
    private static final String CUSTOMERS = App.objectClass(
            """
            {properties: [{name: 'country', type: 'string'}, {name: 'phone', type: 'string'}, {name: 'rep', type: 'reference', class: '%s'}],
             permissions: [{role: 'sales', operations: ['read'], where: [{property: 'country', op: 'ne', value: 'DK'}]}]}""".formatted(REPS),
            "{country: 'NO', phone: '47', rep: %s}".formatted(id(REPS, 0)),
            "{country: 'SE', phone: '46', rep: %s}".formatted(id(REPS, 1)),
            "{country: 'DK', phone: '45', rep: %s}".formatted(id(REPS, 0)));
    private static final String INVOICES = App.objectClass(
            "{properties: [{name: 'total', type: 'integer'}, {name: 'customer', type: 'reference', class: '%s'}], %s}"
                    .formatted(CUSTOMERS, READ),
            "{total: 1}",
            "{total: 2, customer: %s}".formatted(id(CUSTOMERS, 2)),
            "{total: 4, customer: %s}".formatted(id(CUSTOMERS, 1)),
            "{total: 8, customer: %s}".formatted(id(CUSTOMERS, 0)));
    private static final Client SALES = App.user("sales");
    private static final String ON_INVOICES = tool("invoices", "['total', 'customer']", "[]");
    private static final String OF_TEAM_A = "[{property: 'rep.team', op: 'eq', value: 'a'}]";

    private FakeModel model;

    private static JsonNode id(String objectClass, int position) {
        return ADMIN.objects(objectClass).get(position).path("id");
    }

    private static String tool(String source, String properties, String filter) {
        return "{type: 'dataSource', dataSource: '%s', operations: ['query', 'aggregate'], properties: %s, filter: %s}"
                .formatted(source, properties, filter);
    }

    private List<String> results(List<String> tools, String... calls) {
        return results(SALES, tools, calls);
    }

    private List<String> results(Client caller, List<String> tools, String... calls) {
        model = FakeModel.that(calls(calls), says("Done."));
        model.flow("{limits: {maxConsecutiveFailures: 50}, tools: %s}".formatted(tools), """
                {runBy: ['sales', 'clerk'], dataSources: [{name: 'invoices', class: '%s'}, {name: 'customers', class: '%s'},
                  {name: 'others', class: '%2$s'}, {name: 'reps', class: '%s'}]}""".formatted(
                                INVOICES, CUSTOMERS, REPS))
                .result(caller, "{}");
        return model.results();
    }

    private static String sumBy(String path) {
        return "{function: 'sum', property: 'total', groupBy: '%s'}".formatted(path);
    }

    private static List<String> groups(String result) {
        return json(result)
                .path("groups")
                .valueStream()
                .map(group -> Json.spliced(group.path("key")) + "=" + group.path("value"))
                .toList();
    }

    @Test
    void anObjectOutsideTheGrantsOrTheOtherToolsFilterIsLikeAnUnsetReference() {
        Map<String, String> expected = new LinkedHashMap<>();
        expected.put("{}", "1 2 4 8");
        expected.put("{filter: [{property: 'customer.country', op: 'in', value: ['NO', 'SE', 'DK']}]}", "8");
        expected.put("{filter: [{property: 'customer.country', op: 'ne', value: 'SE'}]}", "1 2 4 8");
        expected.put("{filter: [{property: 'customer.id', op: 'isEmpty'}]}", "1 2 4");
        expected.put("{sort: [{property: 'customer.country', descending: true}, {property: 'total'}]}", "8 1 2 4");
        List<String> results = results(
                List.of(ON_INVOICES, tool("customers", "['country']", OF_TEAM_A)),
                Stream.of("query_invoices", "search_invoices")
                        .flatMap(name -> expected.keySet().stream().flatMap(input -> Stream.of(name, input)))
                        .toArray(String[]::new));
        assertThat(results)
                .map(result -> String.join(" ", Documents.each(json(result).path("objects"), "total")))
                .isEqualTo(
                        Stream.of(1, 2).flatMap(_ -> expected.values().stream()).toList());
        assertThat(model.requests().getFirst().path("tools").toString())
                .contains("as in customer.country, to these: %s (id, country).".formatted(CUSTOMERS))
                .doesNotContain("phone", "team", REPS);
    }

    @Test
    void eachPropertyHasOnlyTheObjectsOfTheToolsThatSelectIt() {
        List<String> results = results(
                List.of(
                        ON_INVOICES,
                        tool("customers", "['country', 'phone']", OF_TEAM_A),
                        tool("others", "['country', 'rep']", "[{property: 'country', op: 'eq', value: 'SE'}]"),
                        tool("reps", "['name']", "[]")),
                "aggregate_invoices",
                sumBy("customer.country"),
                "aggregate_invoices",
                sumBy("customer.phone"),
                "aggregate_invoices",
                sumBy("customer.rep.name"),
                "aggregate_invoices",
                "{function: 'min', property: 'customer.phone'}",
                "aggregate_invoices",
                sumBy("customer.rep.team"));
        assertThat(results.subList(0, 4))
                .map(ReferencedClassesTest::groups)
                .containsExactly(
                        List.of("NO=8", "SE=4", "=3"),
                        List.of("47=8", "=7"),
                        List.of("Bob=4", "=11"),
                        List.of("=\"47\""));
        assertThat(results.getLast()).contains("There is no property \"team\"");
    }

    @Test
    void aPathIntoAClassWithoutAGrantIsRefusedWhateverIsLoaded() {
        assertThat(results(
                        App.user("clerk"),
                        List.of(ON_INVOICES, tool("customers", "['country']", "[]")),
                        "search_invoices",
                        "{sort: [{property: 'customer.country'}]}"))
                .singleElement()
                .asString()
                .contains("may not read " + CUSTOMERS);
    }

    @Test
    void aReferenceLeadsNowhereUnlessItIsSelectedAndTheOtherToolCanQueryFreely() {
        String customers = tool("customers", "['country']", "[]");
        for (List<String> tools : List.of(
                List.of(tool("invoices", "['total']", "[]"), customers),
                List.of(
                        ON_INVOICES,
                        customers.replace("'query', 'aggregate'", ""),
                        tool("others", "['country'], rules: [{when: true, effect: 'block'}]", "[]")))) {
            assertThat(results(tools, "aggregate_invoices", sumBy("customer.country"))
                            .getFirst())
                    .containsAnyOf("There is no property \"customer\"", "Nothing can follow customer");
            assertThat(model.requests().getFirst().path("tools").toString()).doesNotContain("dots");
        }
    }
}
