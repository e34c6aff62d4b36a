package dev.sluice.chat;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.inTurn;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestChat;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the person and the model are left with when a turn has no whole answer. */
class UnfinishedTurnTest {
    private static final String VISITORS = "{auth: {type: 'public'}}";
    private static final FakeTurn REFUND = RefundAgent.asking(40);
    private static final JsonNode REFUNDED = json("[{label: 'Refund an order', failed: false}]");

    private static TestChat refunding(FakeModel model, String trigger, String limits, FakeServer bank) {
        return TestChat.of(
                model,
                trigger,
                "{tools: %s, limits: %s}".formatted(RefundAgent.tools("{}"), limits),
                "{}",
                RefundAgent.action(bank));
    }

    private static JsonNode lastMessage(TestChat.Conversation talk) {
        return talk.get().path("messages").valueStream().toList().getLast();
    }

    private static Iterator<JsonNode> send(TestChat.Conversation talk) {
        return talk.owner().stream("POST", talk.path() + "/messages", "{text: 'Refund me'}")
                .iterator();
    }

    private static JsonNode next(Iterator<JsonNode> events, String type) {
        return Stream.generate(events::next)
                .filter(event -> event.path("type").stringValue().equals(type))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{}", "{maxIterations: 1}", "{maxTotalTokens: 50}", "{maxIterations: 1, onLimit: 'complete'}"})
    void aRefundStaysAfterAFailureOrALimit(String limits) {
        FakeModel model = FakeModel.that(
                REFUND,
                FakeTurn.reading(request ->
                        FakeModel.said(request, "user").size() == 1 ? fails(400, "No.") : says("It is refunded.")));
        TestChat.Conversation talk =
                refunding(model, VISITORS, limits, RefundAgent.newBank()).begin(App.NOBODY);
        assertThat(talk.send("Refund me").is(200).at("/messages/0/steps")).isEqualTo(REFUNDED);
        talk.send("Well?").is(200);

        JsonNode ending = talk.get().at("/messages/1");
        assertThat(ending.path("steps")).isEqualTo(REFUNDED);
        assertThat(ending.path("content").stringValue()).contains("saved or sent");
        assertThat(each(model.requests().getLast().path("messages"), "role"))
                .containsExactly("system", "user", "assistant", "tool", "user");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoppedTurnKeepsItsRefundAndItsPartialAnswer(boolean incognito) {
        var gate = new CountDownLatch(1);
        FakeModel model = FakeModel.that(REFUND, FakeTurn.begins("I have sent", gate, " it."), says("Yes."));
        TestChat.Conversation talk = refunding(model, "{}", "{}", RefundAgent.newBank())
                .begin(ADMIN, "{incognito: %s}".formatted(incognito));
        Iterator<JsonNode> events = send(talk);
        next(events, "text.delta");
        ADMIN.post(talk.path() + "/stop", null).is(204);
        next(events, "turn.finished");
        gate.countDown();
        assertThat(lastMessage(talk).asObject().retain("content", "unfinished", "steps"))
                .isEqualTo(json("{content: 'I have sent', unfinished: true, steps: %s}", REFUNDED));

        talk.send("Did you?").is(200);
        JsonNode request = model.requests().getLast();
        assertThat(each(request.path("messages"), "role"))
                .containsExactly("system", "user", "assistant", "tool", "assistant", "user");
        assertThat(FakeModel.said(request, "assistant")).endsWith("I have sent");
    }

    @Test
    void anAnswerThatBreaksOffStaysWhenItsRetryFailsAndTheRunStillReplays() {
        FakeTurn broken =
                FakeTurn.streams(null, List.of(json("{reasoning_content: 'Hm.'}"), json("{content: 'Half an'}")));
        TestChat.Conversation talk =
                TestChat.of(FakeModel.that(inTurn(broken, fails(400, "No.")))).begin(ADMIN);
        String run = talk.send("Hi").is(200).path("run").stringValue();
        talk.untilSaid("user: Hi", "assistant: Half an");
        assertThat(ADMIN.post("runs/" + run + "/replay", "{}").ok().path("same").booleanValue())
                .isTrue();
    }

    @Test
    void aChangeThatWasNeverSavedIsNotTakenForDone() {
        String tickets = App.objectClass("{properties: [{name: 'name', type: 'string'}]}");
        FakeModel model = FakeModel.that(calls("create_s", "{name: 'New'}"), fails(400, "No."));
        TestChat.Conversation talk = TestChat.of(
                        model,
                        "{}",
                        "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'persist']}]}",
                        "{dataSources: [{name: 's', class: '%s', label: 'Tickets'}]}".formatted(tickets))
                .begin(ADMIN);
        talk.send("File it").is(200);
        assertThat(talk.said()).contains("assistant: Unsaved changes: 1 new object in Tickets was not saved.");
        talk.send("Well?").is(200);
        assertThat(model.requests().getLast().toString()).contains("was not saved");
    }

    @Test
    void aCallThatIsStoppedUnderWayIsNotSaidToBeUndone() {
        var bank = new FakeServer(FakeTurn.hangs());
        FakeModel model = FakeModel.that(REFUND, says("Let me check."));
        TestChat.Conversation talk = refunding(model, "{}", "{}", bank).begin(ADMIN);
        Iterator<JsonNode> events = send(talk);
        Awaitility.await().until(() -> !bank.received().isEmpty());
        ADMIN.post(talk.path() + "/stop", null).is(204);
        assertThat(next(events, "turn.finished").at("/messages/0/steps/0/label").stringValue())
                .contains("may have been done");
        talk.send("Well?").is(200);
        assertThat(model.results().getFirst()).contains("may have taken effect");
    }

    @Test
    void whoeverComesBackInMidAnswerGetsAllOfItAndNobodyGetsAnyTwice() {
        var gate = new CountDownLatch(1);
        TestChat.Conversation talk = TestChat.of(FakeModel.that(FakeTurn.begins("The start", gate, " and the end.")))
                .begin(ADMIN);
        Iterator<JsonNode> first = send(talk);
        next(first, "text.delta");
        Iterator<JsonNode> again =
                ADMIN.stream("GET", talk.path() + "/events", null).iterator();
        assertThat(next(again, "text.delta").path("text").stringValue()).isEqualTo("The start");
        gate.countDown();
        for (Iterator<JsonNode> events : List.of(first, again))
            assertThat(next(events, "text.delta").path("text").stringValue()).isEqualTo(" and the end.");
    }

    @Test
    void aMessageSentWhileAnMcpServerIsDownStaysForTheNextTurn() {
        var down = new FakeServer((_, exchange) -> exchange.sendResponseHeaders(404, -1));
        FakeModel model = FakeModel.that(says("Back."));
        TestChat chat = TestChat.of(
                model, "{}", "{tools: [{type: 'mcp', name: 'shop', url: '%s'}]}".formatted(down.url()), "{}");
        TestChat.Conversation talk = chat.begin(ADMIN);
        assertThat(talk.send("Order 7").is(200).path("status").stringValue()).isEqualTo("failed");
        talk.untilSaid("user: Order 7");

        chat.republish(model);
        talk.send("Hello?").is(200);
        assertThat(FakeModel.said(model.requests().getLast(), "user").toString())
                .contains("Order 7", "Hello?");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageThatTheFlowRefusesStaysForThePersonAlone(boolean incognito) {
        FakeModel model = FakeModel.that(says("Hello."));
        TestChat.Conversation talk = TestChat.of(
                        model, "{}", "{system: '{{ text === `Rude` ? text.no.such : `Help.` }}'}", "{}")
                .begin(ADMIN, "{incognito: %s}".formatted(incognito));
        JsonNode run = talk.send("Rude").is(200).path("run");
        assertThat(lastMessage(talk).asObject().retain("id", "unsent")).isEqualTo(json("{id: %s, unsent: true}", run));
        talk.send("Hi").is(200);
        talk.untilSaid("user: Rude", "user: Hi", "assistant: Hello.");
        assertThat(FakeModel.said(model.requests().getLast(), "user")).containsExactly("Hi");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{conversation: null}"})
    void anEmptyReplySaysSoButNotToTheModel(String agent) {
        FakeModel model = FakeModel.that(inTurn(says(" "), says("<think>Hm.</think>")));
        TestChat.Conversation talk = TestChat.of(model, "{}", agent, "{}").begin(ADMIN);
        for (String text : List.of("Hi", "Hello?"))
            assertThat(each(talk.send(text).is(200).path("messages"), "content"))
                    .containsExactly("The assistant ended its turn without an answer.");
        assertThat(FakeModel.said(model.requests().getLast(), "assistant")).isEmpty();
    }

    @Test
    void onlyABuilderIsShownWhyTheCallsFailed() {
        FakeModel model = FakeModel.that(calls("refund", "{amount: 'plenty'}"));
        List<JsonNode> endings = Stream.of("{}", VISITORS)
                .map(trigger -> {
                    TestChat.Conversation talk = refunding(
                                    model, trigger, "{maxConsecutiveFailures: 1}", RefundAgent.newBank())
                            .begin(trigger.equals(VISITORS) ? App.NOBODY : ADMIN);
                    assertThat(talk.send("Refund me").is(200).toString()).doesNotContain("amount");
                    return lastMessage(talk);
                })
                .toList();
        assertThat(endings.getFirst().path("cause").stringValue()).contains("amount");
        assertThat(endings.getLast().toString()).doesNotContain("amount", "saved or sent");
    }
}
