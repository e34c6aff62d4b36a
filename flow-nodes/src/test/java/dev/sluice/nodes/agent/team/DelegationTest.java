package dev.sluice.nodes.agent.team;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeModel.said;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.fails;
import static dev.sluice.testing.FakeTurn.hangs;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class DelegationTest {
    private static final String TOP = "Do the work.";
    private static final String SELF = "{type: 'delegate', agents: ['self', 'explore']}";

    /** The agent makes that one call, and its workers do as they are told. */
    private static FakeModel delegating(String input, BiFunction<String, List<String>, FakeTurn> worker) {
        return FakeModel.byTask((task, results) -> !task.equals(TOP)
                ? worker.apply(task, results)
                : results.isEmpty() ? calls("delegate_to", input) : says("Merged."));
    }

    private static JsonNode children(JsonNode run) {
        return ADMIN.items("runs?parent=" + run.path("id").stringValue());
    }

    private static JsonNode findings(JsonNode run) {
        return ADMIN.events(run, "tool.finished").getLast().path("output");
    }

    @Test
    void workersRunSideBySideAnswerInOrderAndCountAsTheirParent() {
        var together = new CountDownLatch(3);
        FakeModel model = delegating("{agent: 'self', tasks: ['A', 'B', 'C']}", (task, _) -> {
            together.countDown();
            return FakeTurn.after(together, task.equals("B") ? fails(400, "No.") : says("Found " + task));
        });
        JsonNode run = model.flow("{mode: 'assistant', system: 'Be brief.', tools: [%s]}".formatted(SELF), "{}")
                .run();
        assertThat(each(findings(run), "status")).containsExactly("succeeded", "failed", "succeeded");
        assertThat(findings(run).at("/2/answer").stringValue()).isEqualTo("Found C");
        assertThat(findings(run).at("/1/error").stringValue()).contains("No.");
        assertThat(FakeModel.toolNames(model.requestFor("A"))).containsExactly("leave_note", "read_notes");
        assertThat(said(model.requestFor("A"), "system").getFirst())
                .startsWith("Be brief.")
                .doesNotContain("ask_user");
        assertThat(List.of(run.at("/usage/inputTokens"), run.at("/result/inputTokens")))
                .extracting(JsonNode::intValue)
                .containsOnly(400);
        assertThat(children(run)).hasSize(3);
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
    }

    @Test
    void wrongCallsStartNothing() {
        FakeModel model = FakeModel.that(
                calls(
                        "delegate_to", "{agent: 'self', tasks: ['1', '2', '3', '4', '5', '6', '7', '8', '9']}",
                        "delegate_to", "{agent: 'boss', tasks: ['1']}",
                        "delegate_to", "{agent: 'self', tasks: [' ']}",
                        "delegate_to", "{agent: 'self', tasks: ['1'], files: ['secret.txt']}"),
                says("Done."));
        JsonNode run = model.flow("{tools: [%s], limits: {maxConsecutiveFailures: 9}}".formatted(SELF), "{}")
                .run();
        assertThat(String.join("\n", model.results()))
                .contains("1 to 8 texts", "Use one of: self, explore", "Each of tasks", "You have no file");
        assertThat(children(run)).isEmpty();
    }

    @Test
    void aCopyKeepsItsParentsBoundsAndAnExplorerOnlyReads() {
        String things = App.objectClass(
                "{properties: [{name: 'shop', type: 'string'}, {name: 'pin', type: 'string', gdpr: 'sensitive'}]}",
                "{shop: 'north', pin: '1234'}",
                "{shop: 'south'}");
        FakeModel model = FakeModel.byTask((task, results) -> !task.equals(TOP)
                ? results.isEmpty() ? calls("query_s") : says(results.getFirst())
                : results.isEmpty()
                        ? calls(
                                "set_variable_shop",
                                "{value: 'south'}",
                                "delegate_to",
                                "{agent: 'explore', tasks: ['Look']}")
                        : says("Done."));
        JsonNode action = model.action(
                "{tools: [%s, {type: 'variable', variable: 'shop', update: true}, {type: 'dataSource', dataSource: 's', operations: ['query', 'create', 'persist'], filter: [{property: 'shop', op: 'in', value: ['{{ shop }}', '{{ item }}']}]}]}"
                        .formatted(SELF),
                "{variables: [{name: 'shop', type: 'string', default: 'north'}], dataSources: [{name: 's', class: '%s'}]}"
                        .formatted(things));
        action.asObject()
                .set(
                        "nodes",
                        json("[{id: 'each', type: 'forEach', items: ['east'], nodes: %s}]", action.path("nodes")));
        JsonNode run = App.flow(action).run();
        assertThat(findings(run).at("/0/answer").stringValue())
                .contains("north")
                .doesNotContain("south", "\"pin\"");
        assertThat(FakeModel.toolNames(model.requestFor("Look")))
                .containsExactly("get_variable_shop", "search_s", "query_s");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "approval: 'person'",
                "approval: 'person', approvers: ['admin']",
                "highRisk: true",
                "rules: [{when: '{{ $call.previous.length > 5 }}', effect: 'block'}]"
            })
    void whatNeedsAPersonOrItsParentsCountIsRefused(String guard) {
        FakeModel model = delegating(
                "{agent: 'self', tasks: ['Pay']}",
                (_, results) -> results.isEmpty() ? calls("pay") : says(results.getFirst()));
        JsonNode run = App.flow(
                        model.action("{tools: [%s, {type: 'action', action: 'pay', %s}]}".formatted(SELF, guard), "{}"),
                        json("{name: 'pay', nodes: []}"))
                .run();
        assertThat(findings(run).at("/0/answer").stringValue())
                .matches("Tool pay failed: .*(a worker asks nobody|only the agent that started you).*");
    }

    @Test
    void aWorkerHasHalfTheTimeAndAShareOfTheBudget() {
        FakeModel model = delegating(
                "{agent: 'self', tasks: ['Slow', 'Dear']}",
                (task, _) -> task.equals("Slow") ? hangs() : calls("read_notes"));
        JsonNode run = model.flow(
                        "{tools: [%s], limits: {timeoutSeconds: 8, maxTotalTokens: 510}}".formatted(SELF), "{}")
                .run();
        assertThat(each(findings(run), "stoppedBy")).containsExactly("timeout", "tier_limit");
        assertThat(findings(run).at("/0/error").stringValue()).contains("within 4 s");
        assertThat(run.at("/result/inputTokens").intValue()).isEqualTo(400);
    }

    @Test
    void cancellingStopsTheWorkers() {
        FakeModel model = delegating("{agent: 'self', tasks: ['A', 'B']}", (_, _) -> hangs());
        JsonNode run = model.flow("{tools: [%s]}".formatted(SELF), "{}").start();
        Awaitility.await().until(() -> model.requests().size() == 3);
        FinishedRun.of(run).post("cancel").ok();
        assertThat(ADMIN.until("cancelled", run)
                        .at("/agents/0/terminationReason")
                        .stringValue())
                .isEqualTo("aborted");
        assertThat(each(children(run), "status")).containsExactly("cancelled", "cancelled");
    }

    @Test
    void aWorkerAndItsParentResumeAfterACrash() {
        var gate = new CountDownLatch(1);
        FakeModel model = delegating(
                "{agent: 'self', tasks: ['A']}",
                (_, results) -> results.isEmpty()
                        ? calls("get_param_p")
                        : FakeTurn.after(gate, says("Got " + results.getFirst())));
        JsonNode run = model.flow(
                        "{tools: [%s, {type: 'param', param: 'p'}]}".formatted(SELF),
                        "{params: [{name: 'p', type: 'integer', default: 7}]}")
                .start();
        Awaitility.await().until(() -> model.requests().size() == 3);
        JsonNode worker = children(run).path(0);
        Crash.now(run, worker);
        gate.countDown();
        ADMIN.until("succeeded", run);
        assertThat(findings(run).at("/0/answer").stringValue()).isEqualTo("Got 7");
        assertThat(children(run)).hasSize(1);
        assertThat(ADMIN.events(worker, "run.resumed|tool.finished")).hasSize(2);
        assertThat(ADMIN.events(run, "run.resumed")).hasSize(1);
    }

    @Test
    void workersChangesAreRehearsedCommittedAndUndoneWithTheirParents() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        FakeModel model = FakeModel.byTask((task, results) -> List.of("A", "B").contains(task)
                ? results.isEmpty()
                        ? calls("create_s", "{title: '%s'}".formatted(task), "persist_s", "{}")
                        : says("Saved.")
                : results.isEmpty()
                        ? calls(
                                "create_s",
                                "{title: 'Unsaved'}",
                                "delegate_to",
                                "{agent: 'self', tasks: ['A', 'B']}",
                                "aggregate_s",
                                "{function: 'count'}")
                        : says(results.getLast()));
        TestFlow flow = model.flow(
                "{tools: [%s, {type: 'dataSource', dataSource: 's', operations: ['aggregate', 'create', 'persist']}]}"
                        .formatted(SELF),
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(things));
        FinishedRun rehearsal = FinishedRun.rehearsalOf(flow);
        assertThat(rehearsal.run().at("/result/lastMessage").stringValue()).contains("\"value\":2");
        assertThat(ADMIN.objects(things)).isEmpty();
        assertThat(FinishedRun.of(children(rehearsal.run()).path(0))
                        .post("commit")
                        .refused(409))
                .contains("part of its parent");
        rehearsal.post("commit").ok();
        assertThat(each(ADMIN.objects(things), "title")).containsExactlyInAnyOrder("A", "B");

        FinishedRun real = FinishedRun.of(flow.run());
        assertThat(real.replay("1").path("same").booleanValue()).isTrue();
        assertThat(real.post("undo").ok().path("undone").intValue()).isEqualTo(2);
        assertThat(ADMIN.objects(things)).hasSize(2);
    }

    @Test
    void siblingsLeaveNotesAndAreHandedFiles() {
        String docs = App.objectClass("{file: true}");
        String id = ADMIN.upload(docs, "brief.txt", "The code is 4417.".getBytes(UTF_8))
                .ok()
                .path("id")
                .stringValue();
        var noted = new CountDownLatch(1);
        FakeModel model = delegating(
                "{agent: 'self', tasks: ['Write', 'Read'], files: ['%s']}".formatted(id), (task, results) -> {
                    if (!results.isEmpty()) noted.countDown();
                    if (!results.isEmpty()) return says(results.getFirst());
                    return task.equals("Write")
                            ? calls("leave_note", "{text: 'Skip page 2.'}")
                            : FakeTurn.after(noted, calls("read_notes"));
                });
        JsonNode run = model.flow(
                        "{tools: [%s, {type: 'files', dataSource: 's', operations: ['read']}]}".formatted(SELF),
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'}]}"
                                .formatted(docs))
                .run();
        assertThat(findings(run).at("/1/answer").stringValue()).isEqualTo("[{\"by\":1,\"text\":\"Skip page 2.\"}]");
        assertThat(said(model.requestFor("Read"), "user").getFirst()).contains("brief.txt", "4417");
    }

    @Test
    void aNamedAgentRunsAsTheCallerOnAModelThatTheyMayUse() {
        String role = unique("staff");
        String tag = unique("quick");
        String people = App.objectClass(
                "{properties: [{name: 'title', type: 'string'}, {name: 'email', type: 'string', gdpr: 'personal'}], permissions: [{role: '%s', operations: ['read'], where: [{property: 'title', op: 'eq', value: 'Mine'}]}]}"
                        .formatted(role),
                "{title: 'Mine', email: 'a@example.com'}",
                "{title: 'Theirs'}");
        FakeModel barred = FakeModel.with("{tags: ['%s']}".formatted(tag), says("Barred."));
        FakeModel quick = FakeModel.with("{tags: ['%s']}".formatted(tag), says("Quickly."));
        TestFlow expert = barred.flow(
                "{task: 'Look into: {{ topic }}'}",
                "{runBy: ['%s'], params: [{name: 'topic', type: 'string', required: true}], dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'}], returns: ['s']}"
                        .formatted(role, people));
        FakeModel model = FakeModel.that(
                calls("delegate_to", "{agent: 'expert', tasks: ['tax'], model: '%s'}".formatted(tag)), says("Done."));
        ADMIN.send("PUT", "allowances/role/" + role, json("{models: ['%s', '%s']}", quick.name(), model.name()))
                .ok();
        model.flow(
                        "{tools: [{type: 'delegate', modelTags: ['%s'], agents: [{name: 'expert', flow: '%s', action: 'main', whenToUse: 'For hard cases.'}]}]}"
                                .formatted(tag, expert.name()),
                        "{runBy: ['%s']}".formatted(role))
                .result(App.user(role), "{}");
        assertThat(model.requests().getFirst().toString()).contains("expert: For hard cases.");
        assertThat(said(quick.requests().getFirst(), "user")).containsExactly("Look into: tax");
        assertThat(model.results().getFirst()).contains("Quickly.", "Mine").doesNotContain("Theirs", "example.com");
    }

    @Test
    void aJudgeChoosesAmongAttempts() {
        var attempts = new AtomicInteger();
        FakeModel model = FakeModel.byTask((task, results) -> {
            if (task.equals("Guess")) return says(attempts.incrementAndGet() == 2 ? "Good" : "Poor");
            if (task.equals(TOP))
                return results.isEmpty() ? calls("best_of_n", "{task: 'Guess', n: '3'}") : says("Done.");
            return says("{\"best\": %s, \"reason\": \"It is.\"}"
                    .formatted(task.replaceFirst(".*attempt (\\d)\":\"Good.*", "$1")));
        });
        JsonNode run = model.flow("{tools: [%s]}".formatted(SELF), "{}").run();
        assertThat(findings(run)).isEqualTo(json("{attempts: 3, reason: 'It is.', answer: 'Good'}"));
        assertThat(model.requestFor("Guess").path("temperature").doubleValue()).isEqualTo(0.7);
        assertThat(model.requestFor("Guess").has("tools")).isFalse();
    }

    @Test
    void findingsFromTheBackgroundArriveAsALaterTurn() {
        var gate = new CountDownLatch(1);
        FakeModel model = FakeModel.byTask((task, results) -> switch (task) {
            case "Research" ->
                results.isEmpty()
                        ? calls("delegate_to", "{agent: 'self', tasks: ['A', 'B'], background: true}")
                        : says("I have started.");
            case "A", "B" -> FakeTurn.after(gate, says("SECRET-" + task));
            default -> says("Here is what I found.");
        });
        String role = unique("staff");
        TestChat chat = TestChat.of(model, "{}", "{tools: [%s]}".formatted(SELF), "{runBy: ['%s']}".formatted(role));
        TestChat.Conversation talk = chat.begin(App.user(role));
        assertThat(talk.send("Research").ok().at("/messages/0/content").stringValue())
                .isEqualTo("I have started.");
        assertThat(talk.owner()
                        .get(talk.path() + "/subagents")
                        .ok()
                        .at("/totals/active")
                        .intValue())
                .isEqualTo(2);
        gate.countDown();
        talk.untilSaid(
                "user: Research",
                "assistant: I have started.",
                "user: The work in the background has ended.",
                "assistant: Here is what I found.");
        assertThat(talk.get().toString()).doesNotContain("SECRET");
        talk.send("And then?").ok();
        assertThat(model.requests().getLast().toString()).containsSubsequence("SECRET-A", "SECRET-B", "And then?");

        JsonNode drawer = talk.owner().get(talk.path() + "/subagents").ok();
        assertThat(each(drawer.path("items"), "task"))
                .as("they may not open the flow")
                .doesNotContain("A");
        assertThat(drawer.at("/totals/usage/inputTokens").intValue()).isEqualTo(200);
        JsonNode worker =
                ADMIN.get("runs/" + drawer.at("/items/0/run").stringValue()).ok();
        assertThat(ADMIN.get("runs/" + worker.path("parent").stringValue())
                        .ok()
                        .at("/usage/inputTokens")
                        .intValue())
                .as("two replies of its own, and one for each worker")
                .isEqualTo(400);
        talk.owner().send("DELETE", talk.path(), null).ok();
        assertThat(ADMIN.events(Json.object().set("id", drawer.at("/items/0/run")), ".*"))
                .isEmpty();
    }

    @Test
    void aChainOfTriggeredRunsStopsAtFive() {
        FakeModel model = FakeModel.that(calls("trigger_agent", "{agent: 'self', context: 'Again.'}"), says("Done."));
        TestFlow flow = model.flow("{tools: [{type: 'trigger', agents: ['self']}]}", "{}");
        JsonNode first = flow.run();
        List<JsonNode> runs = flow.untilRuns(Collections.nCopies(6, "succeeded").toArray(String[]::new));
        assertThat(findings(first).path("run")).isEqualTo(runs.get(1).path("id"));
        assertThat(ADMIN.events(runs.getLast(), "warning")
                        .getFirst()
                        .path("message")
                        .stringValue())
                .contains("stops at 5");
    }

    @Test
    void anAgentSchedulesItsOwnLaterRun() {
        FakeModel model = FakeModel.byTask((task, results) -> task.equals(TOP) && results.isEmpty()
                ? calls(
                        "schedule_run",
                        "{context: 'Soon.', inSeconds: 1}",
                        "schedule_run",
                        "{context: 'Then.', inSeconds: 86400}",
                        "schedule_run",
                        "{context: 'Never.', at: '2001-01-01T00:00:00Z'}")
                : says("Did: " + task));
        TestFlow flow = model.flow("{parallelTools: false, tools: [{type: 'trigger', schedule: true}]}", "{}");
        JsonNode run = flow.run();
        List<JsonNode> runs = flow.untilRuns("succeeded", "succeeded", "waiting");
        assertThat(runs.get(1).at("/agents/0/lastMessage").stringValue()).isEqualTo("Did: Soon.");
        assertThat(run.at("/result/toolCallLog/2/error").stringValue()).contains("within a year from now");
        FinishedRun.of(runs.getLast()).post("cancel").ok();
        ADMIN.until("cancelled", runs.getLast());
    }

    @Test
    void theListOfAgentsIsChecked() {
        FakeModel model = FakeModel.that(says("Done."));
        TestFlow needy = App.flow("{params: [{name: 'n', type: 'integer', required: true}], nodes: []}");
        assertThat(App.refusal(
                        "%s",
                        model.action(
                                "{tools: [{type: 'delegate', agents: ['myself', {name: 'x'}, {name: 'y', flow: '%s', action: 'main'}]}, {type: 'trigger'}]}"
                                        .formatted(needy.name()),
                                "{}")))
                .containsExactlyInAnyOrder(
                        "nodes/0/tools/0/agents/0: This must be self, explore or an object, not \"myself\".",
                        "nodes/0/tools/0/agents/1/flow: A named agent needs a flow and an action.",
                        "nodes/0/tools/0/agents/2/action: It is given only its task, but also needs the param n.",
                        "nodes/0/tools/1/agents: List 1 to 30 agents.");
        TestFlow flow = model.flow("{tools: [%s]}".formatted(SELF), "{}");
        assertThat(ADMIN.get("flows/" + flow.name() + "/versions/1").ok().findValue("agents"))
                .isEqualTo(json("['self', 'explore']"));
    }

    @Test
    void findingsCannotKeepAChatGoingWithoutEnd() {
        FakeModel model = FakeModel.that(
                FakeTurn.reading(request -> said(request, "user").getLast().equals("A")
                                || request.path("messages")
                                        .valueStream()
                                        .toList()
                                        .getLast()
                                        .has("tool_call_id")
                        ? says("Done.")
                        : calls("delegate_to", "{agent: 'self', tasks: ['A'], background: true}")));
        TestChat.Conversation talk =
                TestChat.of(model, "{}", "{tools: [%s]}".formatted(SELF), "{}").begin(ADMIN);
        talk.send("Go").ok();
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .until(() -> model.results().toString().contains("at most 5 deep"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void severalCallsShareOneBudget(boolean background) {
        String input = "{agent: 'self', tasks: ['Spend'], background: %s}".formatted(background);
        FakeModel model = FakeModel.byTask((task, results) -> !task.equals(TOP)
                ? calls("get_param_p")
                : results.isEmpty()
                        ? calls("delegate_to", input, "delegate_to", input, "delegate_to", input)
                        : says("Done."));
        TestFlow flow = model.flow(
                "{tools: [%s, {type: 'param', param: 'p'}], limits: {maxTotalTokens: 990}}".formatted(SELF),
                "{params: [{name: 'p', type: 'string'}]}");
        children(flow.run()).forEach(worker -> ADMIN.until("failed", worker));
        assertThat(model.requests()).as("at 110 tokens each").hasSize(9);
    }
}
