package dev.sluice.run;

import static dev.sluice.server.jooq.Tables.ACTION_LOCKS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OneAtATimeTest {
    private static final String TAKE_ONE = """
            {id: 'read', type: 'readObjects', dataSource: 's'}, {id: 'nap', type: 'sleep', seconds: 0.005},
            {id: 'take', type: 'updateObjects', dataSource: 's', values: {n: '{{ s[0].n - 1 }}'}}, {id: 'save', type: 'persistObjects', dataSources: ['s']}""";
    private static final String ASKING =
            "{oneAtATime: '{{ key }}', params: [{name: 'key', type: 'string', default: 'a'}], nodes: [{id: 'ask', type: 'approval', message: 'May I?'}]}";

    private static String stock(int n) {
        return App.objectClass("{properties: [{name: 'n', type: 'integer'}]}", "{n: %d}".formatted(n));
    }

    private static int left(String stock) {
        return ADMIN.objects(stock).at("/0/n").intValue();
    }

    private static JsonNode start(TestFlow flow, String action, String params) {
        return ADMIN.send(
                        "POST",
                        "flows/%s/actions/%s/runs".formatted(flow.name(), action),
                        "{params: " + params + "}",
                        "Prefer",
                        "respond-async")
                .is(202);
    }

    private static JsonNode untilItWaitsItsTurn(JsonNode run) {
        return Awaitility.await()
                .pollInterval(Duration.ofMillis(20))
                .until(() -> ADMIN.events(run, "lock.awaited"), events -> !events.isEmpty())
                .getFirst();
    }

    private static String path(JsonNode run) {
        return "runs/" + run.path("id").stringValue();
    }

    @Test
    void callersWhoComeAtOnceLoseNoUpdateAndAllGetTheirAnswer() throws Exception {
        String stock = stock(100);
        TestFlow flow = App.flow(
                "{oneAtATime: 'stock', dataSources: [{name: 's', class: '%s'}], nodes: [%s]}", stock, TAKE_ONE);
        flow.result();
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (var answer : pool.<JsonNode>invokeAll(
                    Collections.nCopies(99, () -> ADMIN.post(flow.runs(), "{}").is(200))))
                assertThat(answer.get().path("status").stringValue()).isEqualTo("succeeded");
        }
        assertThat(left(stock)).isZero();
    }

    @Test
    void theRunsOfOneImportGoInTheOrderOfItsRows() {
        String robot = App.account();
        String things = App.objectClass(
                "{properties: [{name: 'n', type: 'integer'}], permissions: [{role: '%s', operations: ['read']}]}"
                        .formatted(robot));
        var log = new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "application/json", "{}"));
        App.triggered(
                robot,
                "{type: 'dataChange', class: '%s', param: 'thing'}".formatted(things),
                "{oneAtATime: 'all', params: [{name: 'thing', type: 'json'}], nodes: [{id: 'tell', type: 'http', url: '%s{{ thing.n }}'}]}",
                log.url());
        List<String> rows = IntStream.range(0, 40).mapToObj(String::valueOf).toList();
        ADMIN.send(
                        "POST",
                        "classes/" + things + "/import",
                        ("n\n" + String.join("\n", rows)).getBytes(UTF_8),
                        "Content-Type",
                        "text/csv")
                .ok();

        Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .until(() -> log.received().size() == rows.size());
        assertThat(log.received().stream().map(FakeServer.Received::target)).containsExactlyElementsOf(rows);
    }

    @Test
    void theKeyIsKeptThroughAnApprovalAndHoldsUpNoOtherKeyFlowOrRehearsal() {
        TestFlow flow = App.flow(ASKING);
        JsonNode first = ADMIN.until("waiting", flow.start());
        JsonNode second = ADMIN.post(flow.runs(), "{}").is(202);

        assertThat(untilItWaitsItsTurn(second).asObject().retain("key", "heldBy"))
                .isEqualTo(json("{key: 'a', heldBy: %s}", first.path("id")));
        assertThat(Waits.waiting(ADMIN, second)).isEmpty();
        Waits.approve(ADMIN, start(flow, "main", "{key: 'b'}"));
        Waits.approve(ADMIN, App.flow(ASKING).start());
        Waits.approve(ADMIN, ADMIN.post(flow.runs() + "?rehearse=true", "{}").is(202));
        Waits.approve(ADMIN, first);
        Waits.approve(ADMIN, second);

        assertThat(FinishedRun.of(ADMIN.until("succeeded", second)).replay("1").path("difference"))
                .isEqualTo(Json.NULL);
        assertThat(ADMIN.events(second, "lock.acquired")).hasSize(1);
    }

    @Test
    void itIsGivenBackHoweverARunEnds() {
        TestFlow flow = App.flow(ASKING);
        List<JsonNode> runs = Stream.generate(flow::start)
                .limit(5)
                .map(run -> ADMIN.until("waiting", run))
                .toList();

        ADMIN.post(path(runs.get(1)) + "/cancel", null).ok();
        ADMIN.post(path(runs.get(0)) + "/cancel", null).ok();
        Waits.answer(ADMIN, Waits.forApprovals(ADMIN, runs.get(2), 1).getFirst(), "{approve: false}")
                .ok();
        Waits.forApprovals(ADMIN, runs.get(3), 1);
        ADMIN.post(path(runs.get(3)) + "/erase", null).ok();
        Waits.approve(ADMIN, runs.get(4));

        flow.untilRuns("cancelled", "cancelled", "failed", "cancelled", "succeeded");
    }

    @Test
    void aCrashAfterAnyCommitNeitherLosesTheKeyNorKeepsIt() {
        String stock = stock(100);
        TestFlow flow = App.flow(
                "{oneAtATime: 'stock', dataSources: [{name: 's', class: '%s'}], nodes: [%s]}", stock, TAKE_ONE);
        int runs = 1;
        while (Crash.afterCommit(runs, flow, Json.object()).isPresent()) runs++;

        assertThat(runs).isGreaterThan(3);
        assertThat(left(stock)).isEqualTo(100 - runs);
    }

    @Test
    void branchesTakeTurnsInsideACallThatHasTheSameKey() {
        String stock = stock(10);
        String call = "[{id: 'c%d', type: 'runAction', action: 'take'}]";
        TestFlow flow = App.flow(
                json(
                        "{oneAtATime: 'stock', nodes: [{id: 'all', type: 'parallel', branches: [%s]}]}",
                        IntStream.range(0, 4).mapToObj(call::formatted).collect(joining(", "))),
                json(
                        "{name: 'take', oneAtATime: 'stock', dataSources: [{name: 's', class: '%s'}], nodes: [%s]}",
                        stock, TAKE_ONE));

        JsonNode run = ADMIN.post(flow.runs(), "{}").is(200);

        assertThat(left(stock)).isEqualTo(6);
        assertThat(FinishedRun.of(run).replay("1").path("difference")).isEqualTo(Json.NULL);
    }

    @Test
    void aWorkerDoesNotWaitForTheKeyOfTheRunThatWaitsForIt() {
        var flow = new TestFlow(Documents.unique("flow"));
        FakeModel lead =
                FakeModel.that(calls("delegate_to", "{agent: 'helper', tasks: ['One.', 'Two.']}"), says("Done."));
        ADMIN.apply(
                        "flows",
                        flow.document(
                                lead.action(
                                        "{tools: [{type: 'delegate', agents: [{name: 'helper', flow: '%s', action: 'help'}]}]}"
                                                .formatted(flow.name()),
                                        "{oneAtATime: 'k'}"),
                                FakeModel.that(says("Helped.")).action("{}", "{name: 'help', oneAtATime: 'k'}")))
                .ok();

        flow.result();

        flow.untilRuns("succeeded", "succeeded", "succeeded");
    }

    @Test
    void ofTwoRunsThatWaitForEachOthersKeysOneFailsAndTheOtherGoesOn() {
        TestFlow flow = App.flow(
                json("""
                {oneAtATime: '{{ mine }}', params: [{name: 'mine', type: 'string'}, {name: 'other', type: 'string'}],
                 nodes: [{id: 'ask', type: 'approval', message: 'May I?'}, {id: 'call', type: 'runAction', action: 'inner', params: {key: '{{ other }}'}}]}"""), json("{name: 'inner', oneAtATime: '{{ key }}', params: [{name: 'key', type: 'string'}]}"));
        JsonNode one = ADMIN.until("waiting", start(flow, "main", "{mine: 'a', other: 'b'}"));
        JsonNode two = ADMIN.until("waiting", start(flow, "main", "{mine: 'b', other: 'a'}"));

        Waits.approve(ADMIN, one);
        untilItWaitsItsTurn(one);
        Waits.approve(ADMIN, two);

        JsonNode failed = flow.untilRuns("succeeded", "failed").getLast();
        assertThat(failed.at("/error/code").stringValue()).isEqualTo("conflict");
        assertThat(FinishedRun.of(failed).replay("1").path("difference")).isEqualTo(Json.NULL);
    }

    @Test
    void anObjectThatIsPassedInIsReadAgainAfterTheWait() {
        String stock = stock(10);
        TestFlow flow = App.flow(
                json(
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'}, {id: 'call', type: 'runAction', action: 'take', params: {s: '{{ s }}'}}]}",
                        stock),
                json("""
                {name: 'take', oneAtATime: '{{ s[0].id }}', dataSources: [{name: 's', class: '%s', input: true}], nodes: [{id: 'ask', type: 'approval', message: 'May I?'},
                 {id: 'take', type: 'updateObjects', dataSource: 's', values: {n: '{{ s[0].n - 1 }}'}}, {id: 'save', type: 'persistObjects', dataSources: ['s']}]}""", stock));
        List<JsonNode> runs = Stream.generate(flow::start)
                .limit(2)
                .map(run -> ADMIN.until("waiting", run))
                .toList();

        runs.forEach(run -> Waits.approve(ADMIN, run));

        JsonNode last = flow.untilRuns("succeeded", "succeeded").getLast();
        assertThat(left(stock)).isEqualTo(8);
        assertThat(FinishedRun.of(last).replay("1").path("difference")).isEqualTo(Json.NULL);
    }

    @Test
    void anAgentsTimeLimitEndsItsToolsWaitAndTakesItOutOfTheQueue() {
        FakeModel model = FakeModel.that(calls("ask"));
        TestFlow flow = App.flow(
                model.action(
                        "{tools: [{type: 'action', action: 'ask'}], limits: {timeoutSeconds: 2, onLimit: 'complete'}}",
                        "{}"),
                json(ASKING).asObject().put("name", "ask"));
        JsonNode holder = ADMIN.until("waiting", start(flow, "ask", "{}"));

        assertThat(ADMIN.until("succeeded", flow.start())
                        .at("/result/terminationReason")
                        .stringValue())
                .isEqualTo("timeout");

        Waits.approve(ADMIN, holder);
        Waits.approve(ADMIN, start(flow, "ask", "{}"));
    }

    @Test
    void anIncognitoTurnWaitsOnItsServer() throws Exception {
        TestChat chat = TestChat.of(
                FakeModel.that(says("Hello.")),
                "{}",
                "{}",
                "{oneAtATime: 'a'}",
                json(ASKING).asObject().put("name", "ask"));
        JsonNode holder = ADMIN.until("waiting", start(chat.flow(), "ask", "{}"));
        TestChat.Conversation talk = chat.begin(ADMIN, "{incognito: true}");
        var sent = CompletableFuture.supplyAsync(() -> talk.send("Hi."), Thread::startVirtualThread);
        Awaitility.await()
                .until(() -> App.bean(Database.class)
                        .sql()
                        .fetchExists(ACTION_LOCKS, ACTION_LOCKS.SERVER.isNotNull(), ACTION_LOCKS.GRANTED.isFalse()));

        Waits.approve(ADMIN, holder);

        assertThat(sent.get().is(200).path("status").stringValue()).isEqualTo("succeeded");
        Waits.approve(ADMIN, start(chat.flow(), "ask", "{}"));
    }

    @Test
    void aKeyThatIsTooLongFailsTheRun() {
        assertThat(App.flow(ASKING).error(ADMIN, "{key: '%s'}".formatted("k".repeat(1_001))))
                .startsWith("limit: The key of oneAtATime");
    }
}
