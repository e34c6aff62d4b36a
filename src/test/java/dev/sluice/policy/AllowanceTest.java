package dev.sluice.policy;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.TestFlow;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AllowanceTest {
    private final String role = unique("clerk");

    private static void allow(String subject, String allowance, Object... values) {
        ADMIN.send("PUT", "allowances/" + subject, json(allowance, values)).ok();
    }

    private TestFlow calling(TestFlow inner, boolean async) {
        return App.flow(
                "{runBy: ['%s'], nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main', async: %s}]}",
                role, inner.name(), async);
    }

    @Test
    void aModelMustBeAllowedToTheCallerAndToEveryFlowOnTheWay() {
        FakeModel model = FakeModel.with("{tags: ['cheap']}", says("Hello."));
        TestFlow inner = model.flow("{}", "{runBy: ['%s']}".formatted(role));
        Client clerk = App.user(role);
        allow("role/" + role, "{models: ['other']}");
        assertThat(inner.error(clerk, "{}")).startsWith("permission:").contains(model.name(), clerk.name());
        allow("user/" + clerk.name(), "{models: ['cheap']}");
        inner.result(clerk, "{}");
        TestFlow outer = calling(inner, false);
        TestFlow starter = calling(inner, true);
        Stream.of(outer, starter).forEach(flow -> allow("flow/" + flow.name(), "{models: []}"));
        assertThat(outer.error(clerk, "{}")).contains("those that call it");
        JsonNode child = ADMIN.items(
                        "runs?parent=" + starter.run(clerk, "{}").path("id").stringValue())
                .get(0);
        assertThat(ADMIN.until("failed", child).at("/error/code").stringValue()).isEqualTo("permission");
        assertThat(model.requests()).hasSize(1);
    }

    @Test
    void anAllowanceFollowsRenames() {
        FakeModel model = FakeModel.that(says("Hello."));
        TestFlow flow = model.flow("{}", "{}");
        allow("flow/" + flow.name(), "{models: ['%s']}", model.name());
        ADMIN.apply(
                        "models",
                        json(
                                "{name: '%sb', renamedFrom: '%s', provider: 'scripted', turns: [{text: 'Hi'}]}",
                                model.name(), model.name()))
                .ok();
        ADMIN.send("PATCH", "flows/" + flow.name(), json("{name: '%sb'}", flow.name()))
                .ok();
        assertThat(ADMIN.items("allowances")
                        .valueStream()
                        .filter(one -> one.path("name").stringValue().equals(flow.name() + "b"))
                        .map(one -> one.at("/allowance/models/0").stringValue()))
                .containsExactly(model.name() + "b");
    }

    @Test
    void aMonthlyBudgetEndsTheAgentAndShowsInTheUsage() {
        FakeModel model = FakeModel.with("{price: {input: 10000, output: 0}}", calls("get_param_a"), says("Done."));
        TestFlow inner = model.flow(
                "{tools: [{type: 'param', param: 'a'}]}",
                "{runBy: ['%s'], params: [{name: 'a', type: 'integer'}]}".formatted(role));
        Client clerk = App.user(role);
        allow("role/" + role, "{maxCost: 3}");
        inner.result(clerk, "{}");
        JsonNode stopped = inner.run(clerk, "{}");
        assertThat(stopped.path("agents").get(0).asObject().retain("terminationReason", "iterations"))
                .isEqualTo(json("{terminationReason: 'tier_limit', iterations: 1}"));
        assertThat(stopped.at("/error/message").stringValue()).contains("monthly budget of the user " + clerk.name());
        TestFlow outer = calling(inner, false);
        allow("flow/" + outer.name(), "{maxTokens: 200}");
        Client colleague = App.user(role);
        outer.result(colleague, "{}");
        assertThat(outer.error(colleague, "{}")).contains("monthly budget of the flow " + outer.name());
        assertThat(clerk.get("usage").ok().asObject().retain("users", "flows"))
                .isEqualTo(json(
                        "{users: [{name: '%s', inputTokens: 300, outputTokens: 30, cost: 3, budget: '$3.00', spent: true}], flows: []}",
                        clerk.name()));
        assertThat(ADMIN.get("usage")
                        .ok()
                        .path("flows")
                        .valueStream()
                        .filter(line -> Set.of(inner.name(), outer.name())
                                .contains(line.path("name").stringValue()))
                        .map(line -> line.path("cost").intValue()))
                .containsExactly(5, 2);
        assertThat(clerk.get("usage?month=2020-01").ok().path("models")).isEmpty();
    }

    @Test
    void aUsedUpBudgetIsNoFaultOfTheServers() {
        String path = unique("ask");
        TestFlow flow = FakeModel.that(says("Done."))
                .flow("{}", "{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}".formatted(path));
        allow("flow/" + flow.name(), "{maxTokens: 0}");
        assertThat(ADMIN.post("/hooks/" + path, "{}").refused(429)).contains("budget");
    }

    @Test
    void aPriceThatABudgetNeedsCannotBeRemoved() {
        FakeModel model = FakeModel.with("{price: {input: 1}}", says("Done."));
        model.flow("{limits: {maxCost: 1}}", "{}");
        assertThat(ADMIN.apply("models", json("{name: '%s', provider: 'openai-chat', model: 'm'}", model.name()))
                        .refused(409))
                .contains("has no price");
    }

    @Test
    void aCostBudgetNeedsAPriceAndZeroIsOne() {
        FakeModel unpriced = FakeModel.that(says("Done."));
        FakeModel free = FakeModel.with("{price: {input: 0, output: 0}}", says("Done."));
        assertThat(App.refusal(unpriced.action("{limits: {maxCost: 1}}", "{}").toString()))
                .singleElement()
                .asString()
                .contains("limits/maxCost", unpriced.name() + " has no price");
        assertThat(App.refusal(
                        free.action("{fallbackModels: ['%s'], limits: {maxCost: 1}}".formatted(unpriced.name()), "{}")
                                .toString()))
                .singleElement()
                .asString()
                .contains(unpriced.name());
        String runBy = "{runBy: ['%s']}".formatted(role);
        TestFlow flow = unpriced.flow("{}", runBy);
        assertThat(ADMIN.send("PUT", "allowances/flow/" + flow.name(), "{maxCost: 1}")
                        .refused(422))
                .contains("has no price");

        Client clerk = App.user(role);
        allow("role/" + role, "{maxCost: 1}");
        assertThat(flow.error(clerk, "{}")).startsWith("configuration").contains("has no price");
        assertThat(unpriced.requests()).isEmpty();
        free.flow("{limits: {maxCost: 1}}", runBy).result(clerk, "{}");
    }

    @Test
    void aLimitOnTokensDoesNotLiftOneOnCost() {
        TestFlow flow = FakeModel.with("{price: {input: 10000, output: 0}}", says("Done."))
                .flow("{}", "{runBy: ['%s']}".formatted(role));
        Client clerk = App.user(role);
        allow("role/" + role, "{maxCost: 1}");
        allow("user/" + clerk.name(), "{maxTokens: 1000000}");
        flow.result(clerk, "{}");
        assertThat(flow.error(clerk, "{}")).contains("monthly budget");
    }
}
