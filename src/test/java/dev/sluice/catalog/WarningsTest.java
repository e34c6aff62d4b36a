package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.JsonEdits;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Mistakes that would give a run that succeeds, and does the wrong thing. */
class WarningsTest {
    private final String orders = App.objectClass("{properties: [{name: 'amount', type: 'integer'}]}");
    private final FakeModel model = FakeModel.that(FakeTurn.says("Done."));

    private JsonNode action(String tool, String action) {
        return model.action(
                "{tools: [%s]}".formatted(tool),
                json(action)
                        .asObject()
                        .set("dataSources", json("[{name: 'orders', class: '%s'}]", orders))
                        .toString());
    }

    private static List<String> warnings(JsonNode... actions) {
        return Documents.each(
                ADMIN.apply("flows", new TestFlow(unique("flow")).document(actions))
                        .ok()
                        .path("warnings"),
                "message");
    }

    private List<String> withOperations(String operations, String action) {
        return warnings(
                action("{type: 'dataSource', dataSource: 'orders', operations: %s}".formatted(operations), action));
    }

    @Test
    void aDataSourceThatNothingFills() {
        assertThat(withOperations("[]", "{}")).singleElement().asString().startsWith("Nothing fills orders");
        assertThat(withOperations("['query']", "{}")).isEmpty();
        assertThat(withOperations("[]", "{nodes: [{id: 'read', type: 'readObjects', dataSource: 'orders'}]}"))
                .isEmpty();
    }

    @Test
    void changesThatNothingSaves() {
        assertThat(withOperations("['create']", "{}"))
                .singleElement()
                .asString()
                .startsWith("Nothing saves");
        assertThat(withOperations("['create', 'persist']", "{}")).isEmpty();
        JsonNode scratch = action("{type: 'dataSource', dataSource: 'orders', operations: ['create']}", "{}");
        JsonEdits.append(scratch, "/nodes", json("{id: 'say', type: 'log', message: '{{ orders.length }}'}"));
        assertThat(warnings(scratch)).isEmpty();
        assertThat(withOperations(
                        "['create']", "{nodes: [{id: 'save', type: 'persistObjects', dataSources: ['orders']}]}"))
                .isEmpty();
    }

    @Test
    void aRuleOnAnArgumentThatNoCallHas() {
        String rules = "rules: [{when: '{{ $call.input.amount > 5 || $call.input.Amount > 50 }}', effect: 'ask'}]";
        JsonNode flow = new TestFlow(unique("flow"))
                .document(
                        action(
                                "{type: 'dataSource', dataSource: 'orders', operations: ['create', 'persist'], properties: ['amount'], %s}, {type: 'action', action: 'refund', %s}"
                                        .formatted(rules, rules),
                                "{}"),
                        RefundAgent.action(RefundAgent.newBank()));
        assertThat(Documents.each(ADMIN.apply("flows", flow).is(422).path("problems"), "message"))
                .hasSize(2)
                .allMatch(problem -> problem.startsWith("$call.input has no property \"Amount\""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "type: 'dataSource', dataSource: 'orders', operations: ['query', 'aggregate', 'create', 'update', 'remove', 'persist']",
                "type: 'files', dataSource: 'scans', operations: ['list', 'read', 'create', 'replace', 'update', 'remove', 'persist']"
            })
    void noRuleOnAnArgumentThatIsOfferedIsWarnedOf(String tool) {
        String scans = App.objectClass("{file: true, properties: [{name: 'amount', type: 'integer'}]}");
        Function<String, JsonNode> guarded = when -> model.action(
                "{tools: [{%s, properties: ['amount'], rules: [{when: '%s', effect: 'block'}]}]}".formatted(tool, when),
                "{dataSources: [{name: 'orders', class: '%s'}, {name: 'scans', class: '%s'}]}"
                        .formatted(orders, scans));
        App.flow(guarded.apply("{{ false }}")).run();
        String all = model.requests()
                .getFirst()
                .path("tools")
                .valueStream()
                .flatMap(one -> one.at("/function/parameters/properties").propertyNames().stream())
                .map(name -> "$call.input." + name)
                .collect(Collectors.joining(" || ", "{{ ", " }}"));
        assertThat(all).contains("amount", "filter");
        assertThat(warnings(guarded.apply(all))).isEmpty();
    }

    @Test
    void anAccountThatMayReadNothing() {
        String account = App.account();
        assertThat(withOperations(
                        "['query']",
                        "{runBy: ['%1$s'], triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: '%1$s'}]}"
                                .formatted(account)))
                .singleElement()
                .asString()
                .contains("It will fail to read " + orders);
    }
}
