package dev.sluice.nodes.agent;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.nodes.agent.call.ModelFunction;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AgentTest {
    private static final String ECHO = """
            {name: 'echo', description: 'Says it back.', variables: [{name: 'said', type: 'string'}],
             params: [{name: 'text', type: 'string', required: true}, {name: 'wait', type: 'decimal', default: 0}],
             nodes: [{id: 'nap', type: 'sleep', seconds: '{{ wait }}'}, {id: 'say', type: 'setVariable', variable: 'said', value: '{{ text }}'}]}""";
    private static final FakeTurn GOOD = calls("echo", "{text: 'a'}");

    private FakeModel model;

    private TestFlow echoing(String limits, FakeTurn... turns) {
        model = FakeModel.that(turns);
        return App.flow(
                model.action("{tools: [{type: 'action', action: 'echo'}], limits: " + limits + "}", "{}"), json(ECHO));
    }

    private static List<Boolean> failures(JsonNode result) {
        return result.path("toolCallLog")
                .valueStream()
                .map(call -> call.has("error"))
                .toList();
    }

    @Test
    void itLoopsUntilAReplyHasNoCalls() {
        JsonNode result = echoing("{}", GOOD, says("Done.")).result();
        result.at("/toolCallLog/0").asObject().remove("durationMs");
        assertThat(result).isEqualTo(json("""
                {lastMessage: 'Done.', terminationReason: 'completed', response: ['Done.'], iterations: 2, inputTokens: 200, outputTokens: 20,
                 toolCallCount: 1, toolCallLog: [{iteration: 1, name: 'echo', input: {text: 'a'}, output: {said: 'a'}}]}"""));
        assertThat(model.results()).containsExactly("{\"said\":\"a\"}");
    }

    @Test
    void theTaskReachesTheModelUnchanged() {
        model = FakeModel.that(says("Hi."));
        model.flow("{system: 'Be kind.', task: '{{ text }}'}", "{params: [{name: 'text', type: 'string'}]}")
                .result("{text: '{{ text }} $1 Ås'}");
        assertThat(FakeModel.said(model.requests().getFirst(), "user")).containsExactly("{{ text }} $1 Ås");
        assertThat(FakeModel.said(model.requests().getFirst(), "system"))
                .singleElement()
                .asString()
                .startsWith("Be kind.\n\n");
    }

    @Test
    void badCallsGoBackToTheModelAndASuccessResetsTheCount() {
        FakeTurn broken = FakeTurn.streams("tool_calls", List.of(FakeTurn.call(0, "echo", "{\"text\":")));
        FakeTurn cutOff = FakeTurn.streams("length", List.of(FakeTurn.call(0, "echo", "{\"text\":\"a\"}")));
        JsonNode result = echoing(
                        "{}",
                        broken,
                        calls("echo"),
                        GOOD,
                        calls("nothing"),
                        cutOff,
                        GOOD,
                        calls("echo", "{text: 'a', volume: 11}"),
                        says("Done."))
                .result();
        assertThat(failures(result)).containsExactly(true, true, false, true, true, false, true);
        assertThat(model.results().get(1)).isEqualTo("Tool echo failed: text is required.");
        assertThat(model.results().getLast()).contains("volume", "text, wait");
        assertThat(model.requests()
                        .get(1)
                        .at("/messages/2/tool_calls/0/function/arguments")
                        .stringValue())
                .isEqualTo("{}");
    }

    @Test
    void theLastAllowedReplysCallsStillRun() {
        JsonNode result =
                echoing("{maxIterations: 2, onLimit: 'complete'}", GOOD).result();
        assertThat(List.of(result.path("terminationReason").stringValue(), failures(result)))
                .containsExactly("max_iterations", List.of(false, false));
    }

    @Test
    void failuresOutrankIterationsAndALimitFailsTheNodeByDefault() {
        TestFlow flow = echoing("{maxIterations: 3}", calls("echo"));
        assertThat(flow.error()).startsWith("limit:").contains("max_failures", "maxConsecutiveFailures");
        assertThat(ADMIN.items("runs?terminationReason=max_failures&flow=" + flow.name()))
                .hasSize(1);
    }

    @Test
    void theTimeoutStopsAModelCall() {
        assertThat(echoing("{timeoutSeconds: 0.3}", FakeTurn.hangs()).error())
                .startsWith("limit:")
                .contains("timeoutSeconds");
    }

    @Test
    void theTimeoutStopsAToolAndTheLogStillHasItsCall() {
        JsonNode result = echoing("{timeoutSeconds: 2, onLimit: 'complete'}", calls("echo", "{text: 'a', wait: 50}"))
                .result();
        assertThat(List.of(result.path("terminationReason").stringValue(), failures(result)))
                .containsExactly("timeout", List.of(true));
    }

    @Test
    void callsInOneReplyOverlapAndAnswerInOrder() {
        // Each inner agent's model answers only once both have asked.
        var both = new CountDownLatch(2);
        FakeModel inner = FakeModel.that((request, exchange) -> {
            both.countDown();
            both.await();
            says(FakeModel.said(request.json(), "user").getFirst()).answer(request, exchange);
        });
        model = FakeModel.that(calls("ask", "{q: 'a'}", "ask", "{q: 'b'}"), says("Done."));
        JsonNode run = App.flow(
                        model.action("{tools: [{type: 'action', action: 'ask'}]}", "{}"),
                        inner.action(
                                "{task: '{{ q }}'}",
                                "{name: 'ask', params: [{name: 'q', type: 'string'}], returns: ['lastMessage']}"))
                .run();
        assertThat(model.results()).containsExactly("{\"lastMessage\":\"a\"}", "{\"lastMessage\":\"b\"}");
        assertThat(List.of(
                        run.at("/result/inputTokens").intValue(),
                        run.path("agents").size()))
                .containsExactly(400, 3);
    }

    @Test
    void aBadLimitIsNamedBeforeAnyModelCall() {
        assertThat(echoing("{maxIterations: '{{ 1 - 1 }}'}", GOOD).error())
                .startsWith("configuration:")
                .contains("maxIterations");
        assertThat(model.requests()).isEmpty();
    }

    @Test
    void anAnswerThatIsCutOffIsAnError() {
        JsonNode run = echoing(
                        "{onLimit: 'complete'}",
                        FakeTurn.streams("length", List.of(json("{content: 'The report so f'}"))))
                .run();
        assertThat(run.at("/error/message").stringValue()).contains("maxTokens");
        assertThat(run.at("/agents/0/terminationReason").stringValue()).isEqualTo("error");
    }

    @Test
    void aLongResultIsCutBetweenCharactersAndSaysSo() {
        echoing("{maxToolOutput: 20}", calls("echo", "{text: '" + "😀".repeat(50) + "'}"), says("Done."))
                .result();
        assertThat(model.results().getFirst()).startsWith("{\"said\":\"😀😀😀😀😀\n[Cut off");
    }

    @Test
    void aPinnedParamIsNotTheModelsToChoose() {
        model = FakeModel.that(calls("echo", "{}", "echo", "{text: 'mine'}"), says("Done."));
        JsonNode result = App.flow(
                        model.action("{tools: [{type: 'action', action: 'echo', params: {text: 'pinned'}}]}", "{}"),
                        json(ECHO))
                .result();
        assertThat(model.requests()
                        .getFirst()
                        .at("/tools/0/function/parameters/properties")
                        .propertyNames())
                .containsExactly("wait");
        assertThat(List.of(model.results().getFirst(), failures(result)))
                .containsExactly("{\"said\":\"pinned\"}", List.of(false, true));
    }

    @Test
    void namesThatAProviderWouldRefuseBecomeDistinctOnes() {
        Set<String> taken = new LinkedHashSet<>();
        for (String name : List.of("고객", "주문", "Kjøp", "Kjåp", "plain", "plain", "query_" + "x".repeat(64)))
            taken.add(ModelFunction.safeName(name, taken));
        assertThat(taken).hasSize(7).contains("plain").allMatch(name -> name.matches("[A-Za-z_]\\w{0,63}"));
    }

    @Test
    void anActionsErrorQuotesNoValueThatTheModelDidNotGive() {
        FakeModel model = FakeModel.that(calls("count", "{text: 'mine'}", "count", "{}"), says("Done."));
        App.flow(
                        model.action("{tools: [{type: 'action', action: 'count', params: {pinned: 'MARK'}}]}", "{}"),
                        json("""
                                {name: 'count', params: [{name: 'pinned', type: 'json'}, {name: 'text', type: 'string'}], variables: [{name: 'n', type: 'integer'}],
                                 nodes: [{id: 'set', type: 'setVariable', variable: 'n', value: '{{ text ?? pinned }}'}]}"""))
                .result();
        assertThat(model.results().getFirst()).contains("not \"mine\"");
        assertThat(model.results().getLast()).contains("n must be").doesNotContain("MARK");
    }

    @Test
    void aCalledAgentStopsAtItsCallersBudget() {
        FakeModel inner = FakeModel.that(calls("get_param_p"));
        FakeModel outer = FakeModel.that(calls("work"), says("Done."));
        JsonNode run = App.flow(
                        outer.action(
                                "{limits: {maxTotalTokens: 200}, tools: [{type: 'action', action: 'work'}]}", "{}"),
                        inner.action(
                                "{tools: [{type: 'param', param: 'p'}]}",
                                "{name: 'work', params: [{name: 'p', type: 'string'}]}"))
                .run();
        assertThat(Documents.each(run.path("agents"), "terminationReason")).containsExactly("tier_limit", "tier_limit");
        assertThat(inner.requests()).hasSize(1);
    }
}
