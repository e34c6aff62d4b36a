package dev.sluice.nodes.agent;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Catalog;
import dev.sluice.data.postgres.Tables;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class EndingsTest {
    private static final String RISK =
            "{outputSchema: {type: 'object', properties: {risk: {enum: ['low', 'high']}, n: {type: 'integer'}}, required: ['risk']}, outputs: {output: 'verdict'}%s}";
    private static final String VERDICT = "{variables: [{name: 'verdict', type: 'json'}]}";

    @Test
    void aBudgetIsCheckedBeforeEachModelCall() {
        for (String budget : List.of("maxTotalTokens: 220", "maxCost: 0.2")) {
            FakeModel model = FakeModel.with("{price: {input: 1000, output: 0}}", calls("nothing"));
            JsonNode run = model.flow("{limits: {%s}}".formatted(budget), "{}").run();
            assertThat(List.of(
                            run.at("/agents/0/terminationReason").stringValue(),
                            run.at("/usage/cost").toString(),
                            model.requests().size()))
                    .containsExactly("tier_limit", "0.2", 2);
            assertThat(run.at("/error/message").stringValue()).contains(budget.split(":", 2)[0]);
        }
    }

    @Test
    void outputsAreClearedFirstAndFilledHoweverItEnds() {
        JsonNode result = App.flow("""
                {variables: [{name: 'last', type: 'string', default: 'stale'}, {name: 'reason', type: 'string'}], nodes: [{id: 't', type: 'try', nodes: [
                  {id: 'a', type: 'agent', model: '%s', task: 'Go', limits: {onLimit: 'complete'}, outputs: {lastMessage: 'last', terminationReason: 'reason'}}]}]}""", FakeModel.that(fails(401, "No")).name()).result();
        assertThat(result).isEqualTo(json("{last: null, reason: 'error'}"));
    }

    @Test
    void aRefusalIsAnErrorAndItsCallsDoNotRun() {
        FakeModel model = FakeModel.that(
                FakeTurn.streams("content_filter", List.of(FakeTurn.call(0, "set_variable_v", "{\"value\":1}"))));
        JsonNode run = model.flow(
                        "{tools: [{type: 'variable', variable: 'v', update: true}]}",
                        "{variables: [{name: 'v', type: 'integer', streamable: true}]}")
                .run();
        assertThat(run.at("/error/message").stringValue()).contains("refused");
        assertThat(ADMIN.events(run, "value.changed")).isEmpty();
    }

    @Test
    void aMismatchWithTheSchemaGoesBackOnceAndNothingIsCoerced() {
        FakeModel model =
                FakeModel.that(says("{\"risk\": \"low\", \"n\": \"1\"}"), says("```json\n{\"risk\": \"high\"}\n```"));
        assertThat(model.flow(RISK.formatted(""), VERDICT).result().path("verdict"))
                .isEqualTo(json("{risk: 'high'}"));
        assertThat(FakeModel.said(model.requests().getFirst(), "system").getFirst())
                .contains("\"required\":[\"risk\"]");
        assertThat(FakeModel.said(model.requests().getLast(), "user").getLast()).contains("/n");
    }

    @Test
    void aSecondMismatchOrOneWithNoIterationLeftIsAnError() {
        for (int most : List.of(1, 10)) {
            FakeModel model = FakeModel.that(says("It is fine."));
            assertThat(model.flow(RISK.formatted(", limits: {maxIterations: " + most + "}"), VERDICT)
                            .error())
                    .startsWith("model:")
                    .contains("outputSchema");
            assertThat(model.requests()).hasSize(Math.min(most, 2));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{type: 'object', required: 'risk'}",
                "{type: 'array'}",
                "{type: 'object', properties: {a: {'$ref': 'https://schemas.example/a'}}}"
            })
    void aSchemaThatCannotWorkIsRefusedOnSave(String schema) {
        assertThat(App.refusal(FakeModel.that(says("Hi."))
                        .action("{outputSchema: " + schema + "}", "{}")
                        .toString()))
                .singleElement()
                .asString()
                .startsWith("nodes/0/outputSchema");
    }

    @Test
    void variablesAreReadOnlyUnlessOptedInAndStreamTheirChanges() {
        FakeModel model = FakeModel.that(
                calls(
                        "get_variable_a",
                        "{}",
                        "set_variable_a",
                        "{value: 5}",
                        "set_variable_b",
                        "{value: 'x'}",
                        "set_variable_b",
                        "{value: '5'}"),
                says("Done."));
        String tools = "{tools: [{type: 'variable', variable: 'a'}, {type: 'variable', variable: 'b', update: true}]}";
        JsonNode run = model.flow(
                        tools,
                        "{variables: [{name: 'a', type: 'integer', default: 0, readOnly: true}, {name: 'b', type: 'integer', streamable: true}]}")
                .run();
        assertThat(model.results())
                .map(result -> result.split(":", 2)[0])
                .containsExactly("0", "Tool set_variable_a failed", "Tool set_variable_b failed", "5");
        assertThat(Documents.each(Json.of(ADMIN.events(run, "value.changed")), "value"))
                .containsExactly("5");
        assertThat(App.refusal(model.action(
                                tools,
                                "{variables: [{name: 'a', type: 'integer'}, {name: 'b', type: 'integer', readOnly: true}]}")
                        .toString()))
                .containsExactly("nodes/0/tools/1/update: b is read-only.");
    }

    @Test
    void aFlowToolOffersNoPrivateActionAndKeepsToRunBy() {
        TestFlow other = App.flow(
                json("{name: 'open', runBy: ['clerk']}"),
                json("{name: 'closed'}"),
                json("{name: 'inner', private: true}"));
        FakeModel model = FakeModel.that(calls("x_open", "{}", "x_closed", "{}"), says("Done."));
        model.flow("{tools: [{type: 'flow', flow: '%s', name: 'x'}]}".formatted(other.name()), "{runBy: ['clerk']}")
                .result(App.user("clerk"), "{}");
        assertThat(model.toolNames()).containsExactly("x_open", "x_closed");
        assertThat(model.results())
                .satisfiesExactly(
                        open -> assertThat(open).isEqualTo("{}"),
                        closed -> assertThat(closed).contains("may not run"));
    }

    @Test
    void theTimeoutEndsASaveThatIsWaitingForALock() {
        String things = App.objectClass("{}");
        org.jooq.Name table =
                Tables.name(App.bean(Catalog.class).snapshot().schema().get(things));
        TestFlow flow = FakeModel.that(calls("create_s", "{}", "persist_s", "{}"))
                .flow(
                        "{limits: {timeoutSeconds: 1, onLimit: 'complete'}, tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'persist']}]}",
                        "{dataSources: [{name: 's', class: '%s'}]}".formatted(things));
        JsonNode result = App.bean(Database.class).transaction(sql -> {
            sql.execute("lock table {0}", table);
            return flow.result();
        });
        assertThat(result.path("terminationReason").stringValue()).isEqualTo("timeout");
    }
}
