package dev.sluice.nodes.agent;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeModel.said;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.hangs;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestChat;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class GoalTest {
    private static final FakeTurn NOT_YET = says("Here: {\"met\": false, \"reason\": \"One ticket is open.\"}");
    private static final FakeTurn MET = says("{\"met\": true, \"reason\": \"All are closed.\"}");

    private static String judgedBy(FakeModel verifier, String more) {
        return "{verifier: '%s', %s}".formatted(verifier.name(), more);
    }

    private static void until(TestChat.Conversation talk, String status) {
        Awaitility.await().pollInterval(Duration.ofMillis(30)).untilAsserted(() -> {
            JsonNode now = talk.get();
            assertThat(now.at("/goal/status").stringValue("none")).isEqualTo(status);
            assertThat(now.path("run").isNull()).isTrue();
        });
    }

    @Test
    void itTakesTurnsUntilTheVerifierAgrees() {
        FakeModel model =
                FakeModel.that(calls("get_param_p"), says("All done."), calls("get_param_p"), says("Now it is."));
        FakeModel verifier = FakeModel.that(FakeTurn.inTurn(NOT_YET, MET));
        JsonNode run = model.flow(
                        judgedBy(
                                verifier,
                                "system: 'PRIVATE', goal: 'No ticket of {{ p }} is open', limits: {maxIterations: 2}, tools: [{type: 'param', param: 'p'}]"),
                        "{params: [{name: 'p', type: 'string', default: 'Ada'}]}")
                .run();
        assertThat(run.at("/agents/0"))
                .isEqualTo(
                        json(
                                "{node: 'agent', terminationReason: 'completed', iterations: 4, toolCallCount: 2, lastMessage: 'Now it is.'}"));
        assertThat(said(model.requests().getFirst(), "system").getFirst()).contains("No ticket of Ada is open");
        assertThat(said(model.requests().getLast(), "user").getLast()).contains("One ticket is open.");
        assertThat(verifier.requests().getFirst().toString())
                .contains("Result of get_param_p", "All done.")
                .doesNotContain("PRIVATE");
        assertThat(run.at("/usage/inputTokens").intValue()).isEqualTo(600);
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
    }

    @Test
    void theCapEndsItAndAnUnclearVerdictIsANo() {
        FakeModel verifier = FakeModel.that(FakeTurn.inTurn(says("Yes, I think so."), NOT_YET));
        assertThat(FakeModel.that(says("Done."))
                        .flow(judgedBy(verifier, "goal: 'Closed', maxTurns: 2"), "{}")
                        .error())
                .isEqualTo(
                        "limit: The agent stopped with max_iterations: its goal was not met in 2 turns (maxTurns). One ticket is open.");
    }

    @Test
    void aChatsGoalIsPausedChangedAndResumedAndSurvivesACrash() {
        var gate = new CountDownLatch(1);
        FakeModel model = FakeModel.that(
                says("First."), FakeTurn.inTurn(hangs(), hangs(), FakeTurn.after(gate, says("Second."))));
        FakeModel verifier = FakeModel.that(FakeTurn.inTurn(NOT_YET, MET));
        TestChat.Conversation talk = TestChat.of(model, "{}", judgedBy(verifier, "maxTurns: 10"), "{}")
                .begin(ADMIN);
        assertThat(talk.send("/goal").refused(422)).contains("what must be true");
        Thread.startVirtualThread(() -> talk.send("/goal Close every ticket"));
        Awaitility.await().until(() -> model.requests().size() == 2);
        assertThat(talk.get().path("goal"))
                .isEqualTo(
                        json(
                                "{text: 'Close every ticket', status: 'active', turns: 1, maxTurns: 10, reason: 'One ticket is open.'}"));

        ADMIN.post("runs/" + talk.get().path("run").stringValue() + "/cancel", null)
                .ok();
        until(talk, "paused");
        ADMIN.send("PATCH", talk.path() + "/goal", "{text: 'Close the urgent ones'}")
                .ok();
        until(talk, "paused");
        ADMIN.post(talk.path() + "/goal/resume", null).ok();
        Awaitility.await().until(() -> model.requests().size() == 3);
        Crash.now(Json.object().set("id", talk.get().path("run")));
        gate.countDown();
        until(talk, "met");
        assertThat(talk.said())
                .containsExactly(
                        "user: /goal Close every ticket",
                        "assistant: First.",
                        "user: Going on with the goal.",
                        "assistant: Second.");
        assertThat(verifier.requests().getLast().toString()).contains("The goal: \\\"Close the urgent ones");

        talk.send("Thanks").ok();
        assertThat(verifier.requests()).hasSize(2);
        ADMIN.send("DELETE", talk.path() + "/goal", null).ok();
        until(talk, "none");
    }

    @Test
    void aQuestionWaitsForThePersonAndAVisitorSetsNoGoalUnlessAllowed() {
        FakeModel model = FakeModel.that(calls("ask_user", "{question: 'Which?'}"), says("Done."));
        FakeModel verifier = FakeModel.that(MET);
        TestChat.Conversation talk = TestChat.of(
                        model, "{auth: {type: 'public'}, guestGoals: true}", judgedBy(verifier, "maxTurns: 10"), "{}")
                .begin(App.NOBODY);
        talk.send("/goal Fix it").ok();
        until(talk, "active");
        talk.send("That one").ok();
        until(talk, "met");
        assertThat(talk.get().toString()).doesNotContain("All are closed.");

        TestChat.Conversation plain =
                TestChat.of(model, "{auth: {type: 'public'}}", "{}", "{}").begin(App.NOBODY);
        plain.send("/goal Fix it").ok();
        until(plain, "none");
    }

    @Test
    void stoppingDropsAnEditThatIsStillQueuedAndALimitPausesIt() {
        FakeModel model = FakeModel.that(FakeTurn.inTurn(hangs(), calls("nope")));
        TestChat.Conversation talk = TestChat.of(model, "{}", "{limits: {onLimit: 'complete'}}", "{}")
                .begin(ADMIN);
        Thread.startVirtualThread(() -> talk.send("/goal One"));
        Awaitility.await().until(() -> model.requests().size() == 1);
        String queued = talk.send("/goal Two").is(202).at("/queued/id").stringValue();
        assertThat(ADMIN.send("DELETE", talk.path() + "/queue/" + queued, null).refused(409))
                .contains("stop the goal");
        ADMIN.send("PATCH", talk.path() + "/goal", "{text: 'Two'}").ok();
        ADMIN.send("DELETE", talk.path() + "/goal", null).ok();
        until(talk, "none");
        assertThat(talk.send("/goal Three").ok().path("terminationReason").stringValue())
                .isEqualTo("max_failures");
        until(talk, "paused");
        assertThat(model.requests().toString()).doesNotContain("Two");
    }

    @Test
    void aChatsGoalDoesNotLiftTheNodes() {
        FakeModel model = FakeModel.that(says("Done."));
        FakeModel verifier = FakeModel.that(FakeTurn.inTurn(MET, NOT_YET, MET));
        TestChat.of(model, "{}", judgedBy(verifier, "goal: 'Built in'"), "{}")
                .begin(ADMIN)
                .send("/goal Easy")
                .ok();
        assertThat(verifier.requests().stream()
                        .map(request -> said(request, "user")
                                .getFirst()
                                .lines()
                                .findFirst()
                                .orElseThrow()))
                .containsExactly("The goal: \"Easy\"", "The goal: \"Built in\"", "The goal: \"Built in\"");
    }
}
