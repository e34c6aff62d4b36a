package dev.sluice.chat;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.flow.ChatContext;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunFormat;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.log.Runs;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What a chat keeps of a turn depends on how the whole run ends, and not on its first agent alone. */
class DeferredMessagesTest {
    private static final String REFUNDS = "{tools: %s}".formatted(RefundAgent.tools("{}"));
    private static final JsonNode REFUNDED = json("[{label: 'Refund an order', failed: false}]");
    private static final String NO_AGENT = "{disabled: true}";
    private static final String CREATES =
            "{id: 'sorry', type: 'createObjects', dataSource: 'history', values: {role: 'assistant', content: 'Sorry.'}}";

    private static String trying(JsonNode node, Object caught) {
        return "{id: 'guard', type: 'try', nodes: [%s], catch: [%s]}".formatted(node, caught);
    }

    private static TestChat.Conversation talk(FakeModel model, String agent, String nodes) {
        return TestChat.of(
                        model, "{}", agent, "{nodes: [%s]}".formatted(nodes), RefundAgent.action(RefundAgent.newBank()))
                .begin(ADMIN);
    }

    private static JsonNode withoutItsTools(FakeModel model) {
        var down = new FakeServer((_, exchange) -> exchange.sendResponseHeaders(404, -1));
        return TestChat.agent(
                "first", model, "{tools: [{type: 'mcp', name: 'shop', url: '%s'}]}".formatted(down.url()));
    }

    /** Sends a message, and approves what its run asks. */
    private static void sendAndApprove(TestChat.Conversation talk) {
        var _ = CompletableFuture.runAsync(() -> talk.send("Refund me"));
        Waits.approve(ADMIN, Awaitility.await().until(talk::get, shown -> shown.hasNonNull("run")));
        Awaitility.await().until(() -> !talk.get().hasNonNull("run"));
    }

    @Test
    void aMessageIsKeptOnceWhenASecondAgentTakesOver() {
        FakeModel model = FakeModel.that(says("Hello."));
        TestChat.Conversation talk =
                talk(model, NO_AGENT, trying(withoutItsTools(model), TestChat.agent("second", model, "{}")));
        talk.send("One").is(200);
        talk.send("Two").is(200);
        talk.untilSaid("user: One", "assistant: Hello.", "user: Two", "assistant: Hello.");
        assertThat(FakeModel.said(model.requests().getLast(), "user")).containsExactly("One", "Two");
    }

    @Test
    void aMessageThatNoAgentTookComesBeforeTheCatchsReply() {
        FakeModel model = FakeModel.that(says("Hello."));
        TestChat.Conversation talk = talk(model, NO_AGENT, trying(withoutItsTools(model), CREATES));
        talk.send("One").is(200);
        talk.untilSaid("user: One", "assistant: Sorry.");
    }

    @Test
    void stepsStayWithoutANoticeWhenACatchAnswers() {
        FakeModel model = FakeModel.that(RefundAgent.asking(40), fails(400, "No."));
        TestChat.Conversation talk = talk(model, NO_AGENT, trying(TestChat.agent("first", model, REFUNDS), CREATES));

        JsonNode turn = talk.send("Refund me").is(200);

        assertThat(each(turn.path("messages"), "content")).containsExactly("", "Sorry.");
        talk.untilSaid("user: Refund me", "assistant: ", "assistant: Sorry.");
        assertThat(talk.get().at("/messages/1/steps")).isEqualTo(REFUNDED);
        assertThat(talk.get().toString()).doesNotContain("unfinished");
        assertThat(ADMIN.post("runs/%s/replay".formatted(turn.path("run").stringValue()), "{}")
                        .ok()
                        .path("same")
                        .booleanValue())
                .isTrue();
    }

    @Test
    void anAnswerThatCameWithACallIsAnAnswer() {
        FakeTurn both = FakeTurn.streams(
                "tool_calls", List.of(json("{content: 'Refunded.'}"), FakeTurn.call(0, "refund", "{\"amount\": 40}")));
        TestChat chat = TestChat.of(
                FakeModel.that(both, says(" ")), "{}", REFUNDS, "{}", RefundAgent.action(RefundAgent.newBank()));
        TestChat.Conversation talk = chat.begin(ADMIN);
        talk.send("Refund me").is(200);
        talk.untilSaid("user: Refund me", "assistant: Refunded.", "assistant: ");
        assertThat(talk.get().at("/messages/2/steps")).isEqualTo(REFUNDED);
    }

    @Test
    void aTimeoutThatDoesNotFailTheRunSaysSo() {
        TestChat.Conversation talk =
                talk(FakeModel.that(FakeTurn.hangs()), "{limits: {timeoutSeconds: 0.5, onLimit: 'complete'}}", "");
        talk.send("Hi").is(200);
        talk.untilSaid("user: Hi", "assistant: The turn ended before the assistant could answer.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anApprovalNodesYesStaysIfTheTurnThenFails(boolean failing) {
        FakeModel model = FakeModel.that(failing ? fails(400, "No.") : says("Done."));
        TestChat.Conversation talk = talk(
                model,
                "{}",
                "{id: 'once', type: 'if', condition: '{{ history.length === 0 }}', then: [{id: 'ask', type: 'approval', message: 'Refund 40'}]}");
        sendAndApprove(talk);
        talk.send("Well?").is(200);

        String line = "“Refund 40” was approved";
        assertThat(talk.said().toString().contains(line)).isEqualTo(failing);
        assertThat(Json.text(model.requests().getLast()).contains(line)).isEqualTo(failing);
    }

    @Test
    void aSaveThatIsApprovedAfterTheAgentStaysIfTheTurnThenFails() {
        String tickets = App.objectClass("{properties: [{name: 'name', type: 'string'}]}");
        FakeModel model = FakeModel.that(calls("create_s", "{name: 'New'}"), says("Filed."));
        JsonNode agent = TestChat.agent(
                "first",
                model,
                "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create'], approval: 'person'}]}");
        TestChat.Conversation talk = TestChat.of(
                        model,
                        "{}",
                        NO_AGENT,
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [%s, {id: 'save', type: 'persistObjects', dataSources: ['s']}, {id: 'no', type: 'throw'}]}"
                                .formatted(tickets, agent))
                .begin(ADMIN);
        sendAndApprove(talk);
        assertThat(talk.said().getLast()).contains("Saving the assistant's changes was approved");
    }

    /** A run that resumes goes through its earlier nodes again, and would take any step there that its journal lacks. */
    @ParameterizedTest
    @EnumSource(names = {"V1", "V2"})
    void aRunOfAnEarlierFormatTakesNoneOfTheseSteps(RunFormat format) throws InterruptedException {
        String tickets = App.objectClass("{properties: [{name: 'name', type: 'string'}]}");
        FakeModel model = FakeModel.that(calls("create_s", "{name: 'New'}"), fails(400, "No."));
        TestChat.Conversation talk = TestChat.of(
                        model,
                        "{}",
                        "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'persist']}]}",
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [%s]}"
                                .formatted(tickets, trying(withoutItsTools(model), "")))
                .begin(ADMIN);
        ChatAccess access = App.bean(ChatAccess.class);
        Conversation conversation = App.bean(ConversationStores.class)
                .find(UUID.fromString(talk.get().path("id").stringValue()))
                .orElseThrow();
        Chat chat = access.requireChatOf(conversation);
        ChatUser owner = access.owner(conversation);
        FlowContext context = chat.active().context();
        var start = new RunInput(
                owner.account(),
                context,
                App.bean(RunnableActions.class)
                        .arguments(owner.user(), context)
                        .read(json("{text: 'File it'}"), ValueType.Spelling.EXACT, ""),
                chat.active()
                        .origin("a chat", Map.of())
                        .inChat(new ChatContext(conversation.id(), "history", List.of(), null, false))
                        .in(format));

        try (var turn = new ChatTurn(App.bean(Runs.class).startForChat(start, _ -> {}), owner, "")) {
            assertThat(turn.await().messages()).isEmpty();
            assertThat(ADMIN.events(Json.object().put("id", turn.run().toString()), "message.deferred"))
                    .isEmpty();
        }
        assertThat(talk.said()).containsExactly("user: File it");
    }
}
