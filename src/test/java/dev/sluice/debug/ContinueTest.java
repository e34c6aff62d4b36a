package dev.sluice.debug;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.data.DataGate;
import dev.sluice.flow.RunOrigin;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.Runner;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ContinueTest {
    private static Client.Answer go(JsonNode failed) {
        assertThat(failed.path("status").stringValue()).isEqualTo("failed");
        return FinishedRun.of(failed).post("continue");
    }

    private static JsonNode result(JsonNode failed) {
        JsonNode run = go(failed).ok();
        assertThat(run.path("status").stringValue()).as(run::toString).isEqualTo("succeeded");
        return run.path("result");
    }

    private static void publish(TestFlow flow, String place, JsonNode value) {
        flow.edit(place, value);
        ADMIN.apply("flows", flow.draft().path("flow")).ok();
    }

    @Test
    void itGoesOnOnceAndUndoTakesBackBothParts() {
        var shop = new Shop("/ship");
        String orders = App.objectClass("{properties: [{name: 'state', type: 'string'}]}");
        TestFlow flow = App.flow("""
                {oneAtATime: 'orders', dataSources: [{name: 'orders', class: '%s'}], nodes: [
                  {id: 'new', type: 'createObjects', dataSource: 'orders', values: {state: 'paid'}},
                  {id: 'save', type: 'persistObjects', dataSources: ['orders']}, %s, %s,
                  {id: 'edit', type: 'updateObjects', dataSource: 'orders', values: {state: 'shipped'}},
                  {id: 'again', type: 'persistObjects', dataSources: ['orders']}]}""", orders, shop.post("pay", "/pay"), shop.post("ship", "/ship"));
        JsonNode first =
                ADMIN.send("POST", flow.runs(), "{}", "Idempotency-Key", "k").ok();
        JsonNode second = go(first).ok();
        shop.down.clear();
        var third = FinishedRun.of(go(second).ok());

        assertThat(third.run().path("status").stringValue()).isEqualTo("succeeded");
        assertThat(shop.asked()).containsExactly("/pay", "/ship", "/ship", "/ship");
        assertThat(each(ADMIN.objects(orders), "state")).containsExactly("shipped");
        assertThat(go(first).refused(409)).contains("continued already");
        assertThat(FinishedRun.of(first).post("undo").refused(409)).contains("has been continued");
        assertThat(ADMIN.send("POST", flow.runs(), "{}", "Idempotency-Key", "k")
                        .ok()
                        .path("id")
                        .stringValue())
                .isEqualTo(third.id());
        assertThat(third.replay("1")).isEqualTo(json("{same: true, difference: null}"));
        assertThat(third.post("undo").ok().path("stays")).hasSize(2);
        assertThat(ADMIN.objects(orders)).isEmpty();
    }

    @Test
    void ofSeveralWhoContinueAtOnceOnlyOneDoes() {
        var shop = new Shop("/ship");
        JsonNode failed = App.flow("{nodes: [%s]}", shop.post("ship", "/ship")).run();
        shop.down.clear();
        assertThat(IntStream.range(0, 4)
                        .parallel()
                        .mapToObj(_ -> go(failed).response().statusCode()))
                .containsExactlyInAnyOrder(200, 409, 409, 409);
        assertThat(shop.asked()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aLoopGoesOnAtItsFailedRoundWithTheMendedVersion(int concurrency) {
        var shop = new Shop("/b/5");
        TestFlow flow = App.flow("""
                {variables: [{name: 'seen', type: 'integer', list: true, default: []}, {name: 'all', type: 'integer', list: true}], nodes: [
                  {id: 'each', type: 'forEach', concurrency: %d, items: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], collect: {value: '{{ item }}', into: 'all'}, nodes: [
                    {id: 'if', type: 'if', condition: '{{ item == 2 }}', then: [{id: 'skip', type: 'continue'}]},
                    %s, {id: 'note', type: 'setVariable', variable: 'seen', value: '{{ [...seen, item] }}'}, %s]}]}""", concurrency, shop.post("a", "/a/{{ item }}"), shop.post("b", "/b/{{ item }}"));
        JsonNode failed = flow.run();
        List<String> before = shop.asked();
        JsonNode body = flow.draft().at("/flow/actions/0/nodes/0/nodes");
        body.get(3).asObject().put("url", shop.server.url() + "/c/{{ item }}");
        publish(flow, "nodes/0/nodes", body.asArray().insert(3, json(shop.post("new", "/new/{{ item }}"))));

        JsonNode result = result(failed);
        List<Integer> items =
                IntStream.rangeClosed(1, 12).filter(item -> item != 2).boxed().toList();
        List<Integer> left = items.stream()
                .filter(item -> item == 5 || !before.contains("/b/" + item))
                .toList();
        assertThat(result.path("all")).isEqualTo(json(items.toString()));
        assertThat(result.path("seen").valueStream().map(JsonNode::intValue))
                .containsExactlyInAnyOrderElementsOf(items);
        assertThat(shop.asked().subList(before.size(), shop.asked().size()))
                .containsExactlyInAnyOrderElementsOf(left.stream()
                        .flatMap(item -> Stream.of("/a/" + item, "/new/" + item, "/c/" + item))
                        .filter(path -> !before.contains(path))
                        .toList());
    }

    @Test
    void anAgentGoesOnAfterItsLastToolCall() {
        var shop = new Shop();
        var isDown = new AtomicBoolean(true);
        FakeModel model = FakeModel.that(
                FakeTurn.calls("pay"),
                FakeTurn.reading(_ -> isDown.get() ? FakeTurn.fails(401, "No key.") : FakeTurn.says("Paid.")));
        TestFlow flow = App.flow(
                model.action("{tools: [{type: 'action', action: 'pay'}]}", "{}"),
                json("{name: 'pay', nodes: [%s]}", shop.post("pay", "/pay")));
        JsonNode failed = flow.run();
        isDown.set(false);

        var run = FinishedRun.of(go(failed).ok());
        assertThat(run.run().at("/result/lastMessage").stringValue()).isEqualTo("Paid.");
        assertThat(run.run().at("/result/toolCallCount").intValue()).isOne();
        assertThat(model.requests())
                .hasSize(3)
                .last()
                .isEqualTo(model.requests().get(1));
        assertThat(shop.asked()).containsExactly("/pay");
        assertThat(run.replay("1").path("difference")).isEqualTo(Json.NULL);
    }

    @Test
    void aLimitThatIsRaisedHolds() {
        var shop = new Shop();
        FakeModel model = FakeModel.that(FakeTurn.calls("pay"), FakeTurn.calls("pay"), FakeTurn.says("Paid."));
        TestFlow flow = App.flow(
                model.action(
                        "{limits: {maxIterations: 2, onLimit: 'fail'}, tools: [{type: 'action', action: 'pay'}]}",
                        "{}"),
                json("{name: 'pay', nodes: [%s]}", shop.post("pay", "/pay")));
        JsonNode failed = flow.run();
        publish(flow, "nodes/0/limits/maxIterations", Json.of(3));
        assertThat(result(failed).path("terminationReason").stringValue()).isEqualTo("completed");
        assertThat(model.requests()).hasSize(3);
        assertThat(shop.asked()).hasSize(2);
    }

    @Test
    void eachFailedBranchIsMadeAgainAndNoCaughtFailure() {
        var shop = new Shop("/caught", "/one", "/two");
        TestFlow flow = App.flow(
                "{nodes: [{id: 'try', type: 'try', nodes: [%s], catch: [{id: 'both', type: 'parallel', branches: [[%s], [%s], [%s]]}]}]}",
                shop.post("caught", "/caught"),
                shop.post("one", "/one"),
                shop.post("two", "/two"),
                shop.post("fine", "/fine"));
        JsonNode failed = flow.run();
        shop.down.clear();
        result(failed);
        assertThat(shop.asked()).containsExactlyInAnyOrder("/caught", "/one", "/two", "/fine", "/one", "/two");
    }

    @Test
    void aFinishedNodeThatHasMovedStopsItAndAFailedOneMayMove() {
        var shop = new Shop("/ship");
        TestFlow flow = App.flow("{nodes: [%s, %s]}", shop.post("pay", "/pay"), shop.post("ship", "/ship"));
        JsonNode failed = flow.run();
        publish(
                flow,
                "nodes",
                json(
                        "[{id: 'try', type: 'try', nodes: [%s, %s]}]",
                        shop.post("pay", "/pay"), shop.post("ship", "/ship")));
        assertThat(go(failed).refused(409)).contains("pay has been moved");
        publish(
                flow,
                "nodes",
                json(
                        "[%s, {id: 'try', type: 'try', nodes: [%s]}]",
                        shop.post("pay", "/other"), shop.post("ship", "/ship")));
        result(failed);
        assertThat(shop.asked()).containsExactly("/pay", "/ship", "/ship");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 500, 504})
    void aCallThatMayHaveArrivedIsSentAgainOnlyOnRequest(int status) {
        var isCut = new AtomicBoolean(true);
        var server = new FakeServer((_, exchange) -> {
            if (isCut.get() && status == 0) exchange.close();
            else FakeServer.send(exchange, isCut.get() ? status : 200, "text/plain", "");
        });
        JsonNode failed = App.flow("{nodes: [{id: 'pay', type: 'http', method: 'POST', url: '%s'}]}", server.url())
                .run();
        assertThat(go(failed).refused(409)).contains("may have taken effect");
        assertThat(server.received()).hasSize(1);
        isCut.set(false);
        assertThat(FinishedRun.of(failed)
                        .post("continue?force=true")
                        .ok()
                        .path("status")
                        .stringValue())
                .isEqualTo("succeeded");
    }

    @Test
    void aYesStandsAQuestionThatLapsedIsAskedAgainAndANoIsFinal() {
        var shop = new Shop("/pay");
        TestFlow flow = App.flow(
                "{nodes: [{id: 'ask', type: 'approval', message: 'Pay?', timeoutSeconds: 0.05}, %s]}",
                shop.post("pay", "/pay"));
        JsonNode lapsed = ADMIN.until("failed", flow.start());
        publish(flow, "nodes/0/timeoutSeconds", Json.of(3_600));
        JsonNode asking = ADMIN.send(
                        "POST",
                        "runs/%s/continue".formatted(lapsed.path("id").stringValue()),
                        "{}",
                        "Prefer",
                        "respond-async")
                .is(202);
        JsonNode approved = answer(asking, true);
        shop.down.clear();
        result(approved);
        assertThat(shop.asked()).hasSize(2);
        assertThat(go(answer(flow.start(), false)).refused(409)).contains("said no");
    }

    private static JsonNode answer(JsonNode run, boolean yes) {
        ADMIN.until("waiting", run);
        ADMIN.post(
                        "approvals/"
                                + ADMIN.events(run, "approval.requested")
                                        .getLast()
                                        .path("id")
                                        .stringValue(),
                        json("{approve: %s}", yes))
                .ok();
        return ADMIN.until("failed", run);
    }

    @Test
    void itSurvivesACrashAndKeepsTheFilesThatWereNotSavedYet() {
        var shop = new Shop("/check");
        String files = App.objectClass("{file: true}");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'files', class: '%s'}], nodes: [
                  {id: 'make', type: 'createFile', dataSource: 'files', name: 'a.txt', content: 'Kept'}, %s, %s,
                  {id: 'rest', type: 'sleep', seconds: 1}, {id: 'save', type: 'persistObjects', dataSources: ['files']}]}""", files, shop.post("pay", "/pay"), shop.post("check", "/check"));
        JsonNode failed = flow.run();
        App.bean(DataGate.class).sweepFiles(Instant.now());
        shop.down.clear();
        JsonNode run = ADMIN.send(
                        "POST",
                        "runs/%s/continue".formatted(failed.path("id").stringValue()),
                        "{}",
                        "Prefer",
                        "respond-async")
                .is(202);
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .until(() -> ADMIN.events(run, "node.started").size() == 4);
        Crash.now(run);

        ADMIN.until("succeeded", run);
        assertThat(shop.asked()).containsExactly("/pay", "/check", "/check");
        assertThat(each(ADMIN.objects(files), "size")).containsExactly("4");
    }

    @Test
    void anEditorContinuesAnAutomationThatRunsAsAnAccountWhichTheyMayUse() {
        var shop = new Shop("/ship");
        String account = App.account(), role = unique("role");
        Client editor = App.user("builder", role);
        var flow = new TestFlow(unique("flow"));
        ADMIN.apply(
                        "flows",
                        flow.document(json(
                                        "{runBy: ['%s'], triggers: [{type: 'schedule', cron: '0 3 1 1 *', runAs: '%1$s'}], nodes: [%s, %s]}",
                                        account, shop.post("pay", "/pay"), shop.post("ship", "/ship")))
                                .set("editors", Json.of(List.of(role))))
                .ok();
        Clocks.tick(flow);
        String failed = "runs/" + flow.untilRuns("failed").getFirst().path("id").stringValue();
        shop.down.clear();

        editor.post(failed + "/continue", "{}").is(403);
        ADMIN.send("PATCH", "users/" + account, json("{sharedWith: ['%s']}", role))
                .ok();
        assertThat(editor.post(failed + "/continue", "{}").ok().path("user").stringValue())
                .isEqualTo(account);
        assertThat(editor.post(failed + "/again", "{}").refused(409)).contains("has been continued");
        assertThat(shop.asked()).containsExactly("/pay", "/ship", "/ship");
    }

    @Test
    void aNodeThatIsAddedStaysOutOfFinishedRoundsHoweverOftenItIsContinued() {
        var shop = new Shop("/b/2", "/b/3");
        TestFlow flow = App.flow(
                "{nodes: [{id: 'each', type: 'forEach', items: [1, 2, 3], nodes: [{id: 'try', type: 'try', nodes: [{id: 'no', type: 'throw'}]}, %s]}]}",
                shop.post("b", "/b/{{ item }}"));
        JsonNode failed = flow.run();
        flow.edit("nodes/0/nodes/0/catch", json("[%s]", shop.post("caught", "/caught/{{ item }}")));
        publish(
                flow,
                "nodes/0/nodes",
                flow.draft()
                        .at("/flow/actions/0/nodes/0/nodes")
                        .asArray()
                        .insert(1, json(shop.post("new", "/new/{{ item }}"))));
        shop.down.remove("/b/2");
        JsonNode again = go(failed).ok();
        shop.down.clear();
        result(again);
        assertThat(shop.asked())
                .containsExactly("/b/1", "/b/2", "/new/2", "/b/2", "/caught/3", "/new/3", "/b/3", "/b/3");
    }

    @Test
    void whatWasOnlyChangedInMemoryIsNeitherDoubledNorLost() {
        var shop = new Shop("/ship");
        String count = "{id: 'count', type: 'setVariable', variable: 'n', value: '{{ n + 1 }}'}";
        TestFlow flow = App.flow(
                "{variables: [{name: 'n', type: 'integer', default: 0}], nodes: [%s, %s]}",
                count, shop.post("ship", "/ship"));
        JsonNode failed = flow.run();
        JsonNode first = flow.draft().path("flow");
        publish(flow, "nodes/0", json("{id: 'try', type: 'try', nodes: [%s]}", count));
        assertThat(go(failed).refused(409)).contains("count has been moved");
        ADMIN.apply(
                        "flows",
                        Json.parse(first.toString().replace("\"n\"", "\"m\"").replace("{{ n", "{{ m")))
                .ok();
        assertThat(go(failed).refused(409)).contains("n, which count had filled, has been renamed");
    }

    @Test
    void aCallThatIsMendedGetsItsNewParamsUnlessItHadSentSomething() {
        var shop = new Shop("/to/wrong");
        Function<String, TestFlow> calling = first -> App.flow(
                json("{nodes: [{id: 'call', type: 'runAction', action: 'send', params: {to: 'wrong'}}]}"),
                json(
                        "{name: 'send', params: [{name: 'to', type: 'string'}], nodes: [%s, %s]}",
                        first, shop.post("send", "/to/{{ to }}")));
        TestFlow logging = calling.apply("{id: 'log', type: 'log', message: 'Sending'}"),
                paying = calling.apply(shop.post("pay", "/pay"));
        JsonNode logged = logging.run(), paid = paying.run();
        Stream.of(logging, paying).forEach(flow -> publish(flow, "nodes/0/params/to", Json.of("right")));
        result(logged);
        assertThat(shop.asked()).endsWith("/to/right");
        assertThat(go(paid).refused(409)).contains("call was half done, and has been edited");
    }

    @Test
    void anAgentMakesTheCallsAgainThatFailedWhileAServiceWasDown() {
        var shop = new Shop("/ship");
        FakeModel model =
                FakeModel.that(FakeTurn.given(results -> results.stream().anyMatch(result -> !result.contains("422"))
                        ? FakeTurn.says("Sent.")
                        : FakeTurn.calls("send")));
        JsonNode failed = App.flow(
                        model.action(
                                "{limits: {maxConsecutiveFailures: 2, onLimit: 'fail'}, tools: [{type: 'action', action: 'send'}]}",
                                "{}"),
                        json("{name: 'send', nodes: [%s]}", shop.post("ship", "/ship")))
                .run();
        shop.down.clear();
        assertThat(result(failed).path("lastMessage").stringValue()).isEqualTo("Sent.");
        assertThat(model.requests()).hasSize(3);
        assertThat(shop.asked()).hasSize(3);
    }

    @Test
    void anAgentIsAskedAgainForAnAnswerThatWasCutOff() {
        var shop = new Shop();
        FakeModel model = FakeModel.that(
                FakeTurn.calls("pay"),
                FakeTurn.inTurn(FakeTurn.streams("length", List.of(json("{content: 'Pa'}"))), FakeTurn.says("Paid.")));
        JsonNode failed = App.flow(
                        model.action("{tools: [{type: 'action', action: 'pay'}]}", "{}"),
                        json("{name: 'pay', nodes: [%s]}", shop.post("pay", "/pay")))
                .run();
        assertThat(result(failed).path("lastMessage").stringValue()).isEqualTo("Paid.");
        assertThat(shop.asked()).hasSize(1);
    }

    @Test
    void anAgentWhoseTimeRanOutInACallMakesItAgainOnRequest() {
        var answer = new CountDownLatch(1);
        var slow = new FakeServer(
                FakeTurn.after(answer, (_, exchange) -> FakeServer.send(exchange, 200, "text/plain", "")));
        FakeModel model = FakeModel.that(FakeTurn.calls("pay"), FakeTurn.says("Paid."));
        TestFlow flow = App.flow(
                model.action(
                        "{limits: {timeoutSeconds: 1, onLimit: 'fail'}, tools: [{type: 'action', action: 'pay'}]}",
                        "{}"),
                json("{name: 'pay', nodes: [{id: 'pay', type: 'http', method: 'POST', url: '%s'}]}", slow.url()));
        var failed = FinishedRun.of(flow.run());
        answer.countDown();
        publish(flow, "nodes/0/limits/timeoutSeconds", Json.of(60));
        assertThat(failed.post("continue").refused(409)).contains("call of pay may have taken effect");
        assertThat(failed.post("continue?force=true")
                        .ok()
                        .at("/result/lastMessage")
                        .stringValue())
                .isEqualTo("Paid.");
        assertThat(slow.received()).hasSize(2);
    }

    @Test
    void whatWasReadUnderAKeyMayHaveChanged() {
        JsonNode failed = App.flow(
                        "{oneAtATime: 'slots', dataSources: [{name: 'slots', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 'slots'}, %s]}",
                        App.objectClass("{}"), new Shop("/book").post("book", "/book"))
                .run();
        assertThat(go(failed).refused(409)).contains("oneAtATime key");
    }

    @Test
    void aFailedRunWhoseEventWasDeliveredAgainIsNotContinued() {
        TestFlow flow = App.flow("{nodes: [{id: 'no', type: 'throw'}]}");
        User admin = App.bean(Users.class).admin();
        var start = new RunInput(
                admin,
                App.bean(RunnableActions.class).published(admin, flow.name(), "main"),
                dev.sluice.flow.variable.Arguments.NOTHING,
                RunOrigin.of("a webhook"));
        App.bean(Runner.class).start(start, IdempotencyKey.untilFailure(flow.name()));
        flow.untilRuns("failed");
        App.bean(Runner.class).start(start, IdempotencyKey.untilFailure(flow.name()));
        assertThat(go(flow.untilRuns("failed", "failed").getFirst()).refused(409))
                .contains("run again already");
    }
}
