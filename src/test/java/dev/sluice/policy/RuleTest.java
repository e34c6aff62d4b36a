package dev.sluice.policy;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RuleTest {
    private static final String OVER_100 =
            "{rules: [{when: '{{ $call.previous.reduce((sum, c) => sum + c.input.amount, $call.input.amount) > 100 }}', effect: 'block', message: 'At most 100, not {{ $call.input.amount }} more.'}]}";

    @Test
    void aRuleSeesEarlierCallsAndValuesAsTheToolTakesThem() {
        RefundAgent refunds = RefundAgent.of(OVER_100, "'60'", 60, "'40'", null, "'much'");
        refunds.flow().run();
        assertThat(refunds.paid()).containsExactly(40, 60);
        assertThat(refunds.model().results().get(1))
                .isEqualTo("Tool refund failed: A rule blocks this call. At most 100, not 60 more.");
        assertThat(refunds.model().results().get(3))
                .as("left out, it is the default")
                .contains("not 1000 more");
        assertThat(refunds.model().results().get(4)).contains("amount must be");
    }

    @Test
    void aDeniedCallIsNoLongerAmongThePrevious() {
        RefundAgent refunds = RefundAgent.of(
                OVER_100.replace("{rules", "{approval: 'person', rules"),
                "{}",
                "{}",
                RefundAgent.asking(80),
                RefundAgent.asking(70),
                says("Done."));
        JsonNode run = refunds.flow().run();
        Waits.answer(ADMIN, Waits.forApprovals(ADMIN, run, 1).getFirst(), "{approve: false}")
                .ok();
        Waits.approve(ADMIN, run);
        ADMIN.until("succeeded", run);
        assertThat(refunds.paid()).containsExactly(70);
    }

    @Test
    void blockOutranksAskAndARuleThatFailsBlocks() {
        RefundAgent refunds = RefundAgent.of("""
                {rules: [{when: '{{ $call.input.amount > 1 }}', effect: 'ask'}, {when: '{{ $call.input.amount == 2 }}', effect: 'block'},
                         {when: '{{ $call.input.amount == 3 && $call.input.orderNo.SECRET }}', effect: 'tag'}, {when: '{{ $call.input.amount == 1 }}', effect: 'tag', message: 'tiny'}]}""", 1, 2, 3);
        Client clerk = App.user(RefundAgent.CLERK);
        JsonNode run = refunds.flow().run(clerk, "{}");
        assertThat(refunds.paid()).containsExactly(1);
        assertThat(refunds.model().results())
                .containsExactly(
                        "{}",
                        "Tool refund failed: A rule blocks this call.",
                        "Tool refund failed: A rule could not be evaluated for this call, so it is blocked.");
        assertThat(ADMIN.events(run, "tool.started").toString()).contains("tiny", "SECRET");
        assertThat(clerk.events(run, ".*").toString()).doesNotContain("tiny", "SECRET");
        assertThat(Stream.of(ADMIN, clerk)
                        .map(reader -> reader.items(
                                        "runs?tag=tiny&flow=" + refunds.flow().name())
                                .size()))
                .containsExactly(1, 0);
    }

    @Test
    void aRuleOnAnArgumentThatOnlyARunKnowsOfBlocksIfThereIsNone() {
        var shop = new FakeServer(new FakeMcp());
        Function<String, String> result = argument -> {
            FakeModel model = FakeModel.that(calls("shop_find_order", "{number: 7}"), says("Done."));
            model.flow(
                            "{tools: [{type: 'mcp', name: 'shop', url: '%s', rules: [{when: '{{ $call.input.%s > 500 }}', effect: 'block'}]}]}"
                                    .formatted(shop.url(), argument),
                            "{}")
                    .run();
            return model.results().getFirst();
        };
        assertThat(result.apply("numbr")).contains("could not be evaluated");
        assertThat(result.apply("number")).doesNotContain("blocked");
    }

    @Test
    void anAdminsRuleForAllFunctionsBlocksOnceItsArgumentIsGone() {
        FakeModel model = FakeModel.that(calls("look", "{}", "pay", "{}"), says("Done."));
        Function<String, JsonNode[]> actions = param -> new JsonNode[] {
            model.action("{tools: [{type: 'action', action: 'look'}, {type: 'action', action: 'pay'}]}", "{}"),
            json("{name: 'look'}"),
            json("{name: 'pay', params: [{name: '%s', type: 'integer'}]}", param)
        };
        TestFlow flow = App.flow(actions.apply("amount"));
        Function<String, String> rule = when -> "rules/"
                + ADMIN.post("rules", json("{flow: '%s', effect: 'block', when: '{{ %s }}'}", flow.name(), when))
                        .is(201)
                        .path("id")
                        .stringValue();
        String unguarded = rule.apply("$call.input.amount > 5");
        var _ = rule.apply("$call.name == `pay` && $call.input.amount > 5");
        flow.run();
        assertThat(model.results()).as("left out, or another function's").containsExactly("{}", "{}");

        ADMIN.send("DELETE", unguarded, null).is(204);
        ADMIN.apply("flows", flow.document(actions.apply("sum"))).ok();
        JsonNode run = flow.run();
        assertThat(model.results())
                .containsExactly(
                        "{}", "Tool pay failed: A rule could not be evaluated for this call, so it is blocked.");
        assertThat(ADMIN.events(run, "tool.started").toString()).contains("$call.input has no amount");
    }

    @Test
    void rulesFollowARenamedProperty() {
        String orders = App.objectClass("{properties: [{name: 'amount', type: 'integer'}]}");
        FakeModel model = FakeModel.that(
                calls("create_s", "{sum: 1}", "create_s", "{sum: 7}", "create_s", "{sum: 9}"), says("Done."));
        TestFlow flow = model.flow(
                "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create'], rules: [{when: '{{ $call.input.amount == 7 }}', effect: 'block', message: 'Own.'}]}]}",
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(orders));
        ADMIN.post(
                        "rules",
                        json(
                                "{flow: '%s', tool: 'create_s', when: '{{ $call.input.amount == 9 }}', effect: 'block', message: 'General.'}",
                                flow.name()))
                .is(201);
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'sum', type: 'integer', renamedFrom: 'amount'}]}",
                                orders))
                .ok();
        flow.run();
        assertThat(model.results().getFirst()).doesNotContain("failed");
        assertThat(model.results().get(1)).endsWith("A rule blocks this call. Own.");
        assertThat(model.results().get(2)).endsWith("A rule blocks this call. General.");
    }

    @Test
    void aRuleWithASlipIsRefused() {
        TestFlow flow = RefundAgent.of("{}", 1).flow();
        Map.of(
                        "tool: 'refnud'", "No agent has a function",
                        "tool: 'neverCalled'", "No agent has a function",
                        "tool: 'refund', when: '{{ $call.input.amout > 5 }}'", "no property \"amout\"",
                        "when: '{{ $call.previous.some(({input}) => input.sum > 5) }}'", "no property \"sum\"",
                        "when: '{{ $call.inputs.amount > 5 }}'", "no property \"inputs\"",
                        "when: '{{ $call.name == `x` || $call.name == \"refnud\" }}'", "No function here is called",
                        "when: '{{ $call.input.amount }} > {{ 5 }}'", "always text")
                .forEach((rule, why) -> assertThat(
                                ADMIN.post("rules", json("{flow: '%s', effect: 'block', %s}", flow.name(), rule))
                                        .refused(422))
                        .contains(why));
    }

    @Test
    void aRuleShowsAFunctionThatNobodyCallsAndARoleThatNobodyHas() {
        TestFlow flow = RefundAgent.of("{}", 1).flow();
        flow.run();
        String role = unique("auditor");
        App.user(role);
        Function<String, JsonNode> rule = tool -> ADMIN.post(
                        "rules",
                        json(
                                "{flow: '%s', tool: '%s', effect: 'ask', approvers: ['%s', '%sx']}",
                                flow.name(), tool, role, role))
                .is(201);
        assertThat(rule.apply("delete_*").path("recentlyCalled").booleanValue()).isFalse();
        JsonNode spelt = rule.apply("Ref*");
        assertThat(spelt.path("recentlyCalled").booleanValue()).isTrue();
        assertThat(spelt.path("vacantRoles")).isEqualTo(json("['%sx']", role));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRuleHoldsUnderTheBuildersNameAndUnderTheModels(boolean builders) {
        String invented = unique("invented");
        FakeModel model = FakeModel.that(
                (request, exchange) -> calls(
                                request.json().at("/tools/0/function/name").stringValue(), "{}", invented, "{}")
                        .answer(request, exchange),
                says("Done."));
        TestFlow flow = model.flow(
                "{tools: [{type: 'param', param: 'größe'}]}", "{params: [{name: 'größe', type: 'integer'}]}");
        flow.run();
        Function<String, JsonNode> blocking =
                tool -> ADMIN.post("rules", json("{flow: '%s', tool: '%s', effect: 'block'}", flow.name(), tool))
                        .is(201);
        assertThat(blocking.apply(invented + "*").path("recentlyCalled").booleanValue())
                .isFalse();
        String name = builders ? "get_param_größe" : model.toolNames().getFirst();
        assertThat(blocking.apply(name).path("recentlyCalled").booleanValue()).isTrue();
        flow.run();
        assertThat(model.results().getFirst()).endsWith("A rule blocks this call.");
    }

    @Test
    void anAdminsRuleAsksItsOwnApproversWhateverTheFlowOrItsCallerSay() {
        String role = unique("auditor");
        RefundAgent refunds = RefundAgent.of("{approval: 'person'}", 600);
        assertThat(ADMIN.post("rules", "{effect: 'block', when: '{{ amount > 1 }}'}")
                        .refused(422))
                .contains("amount");
        String rule = "rules/"
                + ADMIN.post(
                                "rules",
                                json(
                                        "{flow: '%s', tool: 'ref*', when: '{{ $call.input.amount > 500 }}', effect: 'ask', message: 'Over 500.', approvers: ['%s']}",
                                        refunds.flow().name(), role))
                        .is(201)
                        .path("id")
                        .stringValue();
        JsonNode run = ADMIN.post(refunds.flow().runs(), "{approvals: {atMost: 'none'}}")
                .is(202);
        Client auditor = App.user(role);
        JsonNode asked = Waits.forApprovals(auditor, run, 1).getFirst();
        assertThat(asked.path("message").stringValue()).isEqualTo("Over 500.");
        ADMIN.send("DELETE", rule, null).is(204);
        Waits.answer(auditor, asked, "{approve: false}").ok();
        ADMIN.until("succeeded", run);
        assertThat(refunds.model().results())
                .as("a resumed run keeps the ruling")
                .containsExactly("Tool refund failed: It was denied. (Over 500.)");
    }

    @Test
    void aProposedRuleHoldsOnlyOnceItIsAccepted() {
        String proposal = "{tool: 'get_param_*', effect: 'block', message: 'Not that.', reason: 'I was told.'}";
        FakeModel model = FakeModel.that(calls("propose_rule", proposal, "get_param_a", "{}"), says("Done."));
        TestFlow flow = model.flow(
                "{tools: [{type: 'proposeRule'}, {type: 'param', param: 'a'}]}",
                "{params: [{name: 'a', type: 'integer', default: 7}]}");
        JsonNode run = flow.run();
        assertThat(model.results().getLast()).isEqualTo("7");
        JsonNode proposed = ADMIN.items("rules")
                .valueStream()
                .filter(rule -> rule.path("proposedIn").equals(run.path("id")))
                .findFirst()
                .orElseThrow();
        ADMIN.post("rules/" + proposed.path("id").stringValue() + "/accept", null)
                .ok();
        flow.run();
        assertThat(model.results())
                .containsExactly(
                        "Tool propose_rule failed: That rule has been proposed already.",
                        "Tool get_param_a failed: A rule blocks this call. Not that.");
    }
}
