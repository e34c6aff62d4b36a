package dev.sluice.policy;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.flow.NoAnswerText;
import dev.sluice.model.Usage;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class BudgetNoticesTest {
    private static final String VISITORS = "{auth: {type: 'public'}}";

    /** Each reply uses 110 tokens. */
    private final FakeModel model = FakeModel.that(says("Done."));

    private static void allow(String subject, int tokens) {
        ADMIN.send("PUT", "allowances/" + subject, json("{maxTokens: %s}", tokens))
                .ok();
    }

    /** The oldest first, and without the alerts that a flow's owners get for any failure. */
    private static List<String> toldOf(String name) {
        return Documents.each(ADMIN.items("notifications?limit=1000"), "title").reversed().stream()
                .filter(title -> title.contains(" " + name + " ") && !title.startsWith("An automation of"))
                .map(title -> title.split(name + " ", 2)[1])
                .toList();
    }

    @Test
    void adminsAreToldOnceAt80AndOnceAt100AndAgainOfARaisedBudget() {
        TestFlow flow = model.flow("{}", "{}");
        allow("flow/" + flow.name(), 550);
        IntStream.range(0, 3).forEach(_ -> flow.result());
        assertThat(toldOf(flow.name())).isEmpty();

        flow.result();
        Awaitility.await().untilAsserted(() -> assertThat(toldOf(flow.name())).containsExactly("has reached 80%"));
        IntStream.range(0, 3).forEach(_ -> flow.run());
        Awaitility.await()
                .untilAsserted(
                        () -> assertThat(toldOf(flow.name())).containsExactly("has reached 80%", "is used up (100%)"));

        allow("flow/" + flow.name(), 660);
        IntStream.range(0, 2).forEach(_ -> flow.run());
        Awaitility.await().untilAsserted(() -> assertThat(toldOf(flow.name())).hasSize(4));
    }

    @Test
    void ofServersThatNoticeTogetherOnlyOneTells() {
        String name = unique("shared");
        var budget = new MonthlyBudget(
                Spending.thisMonth(),
                UUID.randomUUID(),
                () -> "flow " + name,
                new Allowance(null, null, BigDecimal.TEN, false),
                new Usage(10, 0, BigDecimal.ZERO));

        IntStream.range(0, 4)
                .parallel()
                .forEach(
                        _ -> new BudgetNotices(App.bean(Database.class), App.bean(Notifications.class)).report(budget));

        assertThat(toldOf(name)).containsExactly("is used up (100%)");
    }

    @Test
    void aVisitorIsToldPlainlyWithoutNamesOrFigures() {
        String account = App.account();
        TestChat chat = TestChat.of(model, "{auth: {type: 'public'}, runAs: '%s'}".formatted(account), "{}", "{}");
        allow("user/" + account, 0);
        TestChat.Conversation visit = chat.begin(App.NOBODY);

        JsonNode error = visit.send("Hello").ok().path("error");

        assertThat(error)
                .isEqualTo(
                        json("{code: 'limit'}")
                                .asObject()
                                .put(
                                        "message",
                                        "This assistant has used up its budget, so it can't answer now. Please try again later."));
        assertThat(visit.get().at("/last/error")).isEqualTo(error);
        assertThat(toldOf(account)).containsExactly("is used up (100%)");
        assertThat(toldOf(chat.name())).isEmpty();
    }

    @Test
    void anAgentsOwnBudgetIsReportedOnceAndItsUserReadsNoApiWords() {
        TestChat chat = TestChat.of(model, "{}", "{limits: {maxTotalTokens: 0}}", "{}");

        for (int i = 0; i < 2; i++)
            assertThat(chat.begin(ADMIN).send("Hello").ok().at("/error/message").stringValue())
                    .isEqualTo(
                            "The agent stopped: it had used up its budget of 0 tokens (its limit “Max total tokens”).");

        Awaitility.await()
                .untilAsserted(() -> assertThat(toldOf(chat.name())).containsExactly("ran out of its own budget"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", conversation: null"})
    void aBudgetThatDoesNotFailTheRunIsToldToTheVisitorAndTheAdmins(String more) {
        TestChat chat = TestChat.of(
                model, VISITORS, "{limits: {maxTotalTokens: 0, onLimit: 'complete'}%s}".formatted(more), "{}");
        TestChat.Conversation visit = chat.begin(App.NOBODY);

        JsonNode turn = visit.send("Hello").ok();

        assertThat(turn.path("status").stringValue()).isEqualTo("succeeded");
        assertThat(Documents.each(turn.path("messages"), "content")).containsExactly(NoAnswerText.OUT_OF_BUDGET);
        if (more.isEmpty()) visit.untilSaid("user: Hello", "assistant: " + NoAnswerText.OUT_OF_BUDGET);
        Awaitility.await()
                .untilAsserted(() -> assertThat(toldOf(chat.name())).containsExactly("ran out of its own budget"));
    }

    @Test
    void aLaterErrorIsNotBlamedOnAnEarlierAgentsBudget() {
        JsonNode spent = TestChat.agent("spent", model, "{limits: {maxTotalTokens: 0, onLimit: 'complete'}}");
        TestChat looping = TestChat.of(
                FakeModel.that(FakeTurn.calls("nothing")),
                VISITORS,
                "{limits: {maxIterations: 1}}",
                "{nodes: [%s]}".formatted(spent));
        TestChat throwing = TestChat.of(
                model,
                VISITORS,
                "{}",
                "{nodes: [%s, {id: 'no', type: 'throw', code: 'limit', status: 429, message: 'Call us.'}]}"
                        .formatted(spent));

        assertThat(Stream.of(looping, throwing)
                        .map(chat -> chat.begin(App.NOBODY)
                                .send("Hello")
                                .ok()
                                .at("/error/message")
                                .stringValue()))
                .containsExactly("Something went wrong, and there is no answer.", "Call us.");
    }
}
