package dev.sluice.debug;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RunFromStepTest {
    private final FakeModel model = FakeModel.that(FakeTurn.says("urgent"));
    private final Shop shop = new Shop();

    private static String set(String id, String variable, String value) {
        return "{id: '%s', type: 'setVariable', variable: '%s', value: '%s'}".formatted(id, variable, value);
    }

    private String agent(String id) {
        return "{id: '%s', type: 'agent', model: '%s', task: 'Judge.', outputs: {lastMessage: 'a'}}"
                .formatted(id, model.name());
    }

    private static TestFlow flow(String... nodes) {
        return App.flow(
                "{variables: [{name: 'a', type: 'json'}, {name: 'b', type: 'json'}], nodes: [%s]}",
                String.join(",", nodes));
    }

    private static Client.Answer from(JsonNode run, String how) {
        return ADMIN.post("runs/%s/from-step".formatted(run.path("id").stringValue()), how);
    }

    private static JsonNode changed(JsonNode run, String query) {
        return ADMIN.get("runs/%s/step?%s".formatted(run.path("id").stringValue(), query))
                .ok()
                .path("changed");
    }

    private static Client.Answer pin(TestFlow flow, String node, Object pin) {
        return ADMIN.send("PUT", "flows/%s/pins/main/%s".formatted(flow.name(), node), pin);
    }

    @Test
    void theDraftGoesOnWithoutAskingTheModelAgain() {
        TestFlow flow = flow(agent("judge"), set("tell", "b", "It is {{ a }}"), shop.post("send", "/send"));
        JsonNode past = flow.run();
        flow.edit("nodes/0/task", Json.of("Judge harder."));
        flow.edit("nodes/1/value", Json.of("{{ a }}!"));

        JsonNode run = from(past, "{node: 'tell'}").ok();
        assertThat(run.path("result")).isEqualTo(json("{a: 'urgent', b: 'urgent!'}"));
        assertThat(run.at("/usage/inputTokens").intValue()).isZero();
        assertThat(model.requests()).hasSize(1);
        assertThat(shop.asked()).hasSize(1);
        assertThat(ADMIN.events(run, "call.held")).hasSize(1);
    }

    @Test
    void oneStepRunsAloneAndTheNextGoesOnFromIt() {
        TestFlow flow = flow(set("one", "a", "1"), set("two", "b", "{{ a }}2"), agent("later"));
        JsonNode past = flow.run();
        flow.edit("nodes/0/value", Json.of("x"));

        JsonNode first = from(past, "{node: 'one', only: true}").ok();
        JsonNode second = from(first, "{node: 'two', only: true}").ok();
        assertThat(second.path("status").stringValue()).isEqualTo("succeeded");
        assertThat(changed(second, "node=two")).isEqualTo(json("{b: 'x2'}"));
        assertThat(model.requests()).hasSize(1);
        assertThat(FinishedRun.of(second).post("commit").refused(409)).contains("ended after one step");
    }

    @Test
    void aStepThatFailsAloneIsNotCaught() {
        TestFlow flow =
                flow("{id: 'try', type: 'try', nodes: [{id: 'oops', type: 'throw', message: 'No.'}], catch: [%s]}"
                        .formatted(agent("later")));
        JsonNode run = from(flow.run(), "{node: 'oops', only: true}").ok();
        assertThat(run.at("/error/message").stringValue()).isEqualTo("No.");
        assertThat(model.requests()).hasSize(1);
    }

    @Test
    void nodesThatThePastRunNeverHadAreRunInTheirPlace() {
        TestFlow flow = flow(agent("judge"));
        JsonNode past = flow.run();
        flow.edit(
                "nodes",
                json(
                        "[%s, %s, {id: 'if', type: 'if', condition: '{{ a == \"urgent\" }}', then: [%s], else: [%s]}]",
                        agent("judge"),
                        set("new", "b", "{{ a }}?"),
                        set("yes", "b", "{{ b }}!"),
                        set("no", "b", "calm")));

        assertThat(changed(from(past, "{node: 'yes', only: true}").ok(), "node=yes"))
                .isEqualTo(json("{b: 'urgent?!'}"));
        assertThat(from(past, "{node: 'no', only: true}")
                        .ok()
                        .at("/error/message")
                        .stringValue())
                .contains("didn't come to that step");
        pin(flow, "judge", "{values: {a: 'dull'}}").is(204);
        assertThat(changed(from(past, "{node: 'no', only: true}").ok(), "node=no"))
                .isEqualTo(json("{b: 'calm'}"));
        assertThat(model.requests()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void oneRoundOfALoopIsRunAgain(int concurrency) {
        TestFlow flow = flow(
                "{id: 'each', type: 'forEach', concurrency: %d, items: [1, 2, 3, 4], variables: [{name: 'own', type: 'json'}], nodes: [%s, %s]}"
                        .formatted(concurrency, agent("judge"), set("note", "own", "{{ item }}")));
        JsonNode past = flow.run();
        flow.edit("nodes/0/nodes/1/value", Json.of("{{ a }} {{ item }}"));

        JsonNode run =
                from(past, "{node: 'note', path: 'each/3/note', only: true}").ok();
        assertThat(changed(run, "path=each/3/note")).isEqualTo(json("{own: 'urgent 3'}"));
        assertThat(model.requests()).hasSize(4);
    }

    @Test
    void aStepInsideAnAgentsToolIsRunWithThatCallsArguments() {
        FakeModel calling = FakeModel.that(FakeTurn.calls("greet", "{name: 'Ada'}"), FakeTurn.says("Done."));
        TestFlow flow = App.flow(
                calling.action("{tools: [{type: 'action', action: 'greet'}]}", "{}"),
                json(
                        "{name: 'greet', params: [{name: 'name', type: 'string'}], variables: [{name: 'b', type: 'string'}], nodes: [%s]}",
                        set("hi", "b", "Hi {{ name }}")));
        JsonNode run =
                from(flow.run(), "{action: 'greet', node: 'hi', only: true}").ok();
        assertThat(changed(run, "action=greet&node=hi")).isEqualTo(json("{b: 'Hi Ada'}"));
        assertThat(calling.requests()).hasSize(2);
    }

    @Test
    void aPinStandsInForALaterStepAndNeverReachesARealRun() {
        TestFlow flow = flow(set("start", "b", "go"), agent("judge"), set("tell", "b", "It is {{ a }}"));
        JsonNode past = flow.run();
        pin(flow, "judge", json("{fromRun: '%s'}", past.path("id").stringValue()))
                .is(204);
        assertThat(from(past, "{node: 'start'}").ok().at("/result/b").stringValue())
                .isEqualTo("It is urgent");
        pin(flow, "judge", "{values: {a: 'PINNED'}}").is(204);

        var pinned = FinishedRun.of(from(past, "{node: 'tell'}").ok());
        assertThat(pinned.run().at("/result/b").stringValue()).isEqualTo("It is PINNED");
        assertThat(model.requests()).hasSize(1);
        assertThat(pinned.post("commit").refused(409)).contains("with pins");
        assertThat(pinned.post("replay").refused(409)).contains("with pins");
        assertThat(from(past, "{node: 'judge', only: true}")
                        .ok()
                        .at("/usage/inputTokens")
                        .intValue())
                .isPositive();

        assertThat(flow.draft().toString()
                        + ADMIN.get("flows/" + flow.name() + "/export").ok())
                .doesNotContain("PINNED");
        assertThat(ADMIN.post(flow.runs() + "?version=draft", "{}")
                        .ok()
                        .at("/result/b")
                        .stringValue())
                .isEqualTo("It is urgent");
        assertThat(App.user("admin").items("flows/" + flow.name() + "/pins")).isEmpty();
        ADMIN.post("runs/%s/erase".formatted(past.path("id").stringValue()), "{}")
                .is(204);
        assertThat(ADMIN.items("flows/" + flow.name() + "/pins")).isEmpty();
    }

    @Test
    void aPinThatALaterStepHasOverwrittenSaysSo() {
        TestFlow flow = flow(set("one", "a", "1"), set("two", "a", "{{ a }}2"), set("tell", "b", "{{ a }}"));
        JsonNode past = flow.run();
        pin(flow, "one", "{values: {a: 'x'}}").is(204);
        JsonNode run = from(past, "{node: 'tell'}").ok();
        assertThat(run.at("/result/b").stringValue()).isEqualTo("12");
        assertThat(ADMIN.events(run, "warning").toString()).contains("The pin of one didn't reach two");
        assertThat(from(past, "{node: 'two'}").ok().at("/result/b").stringValue())
                .isEqualTo("x2");
    }

    @Test
    void aHeldBackRequestGetsTheAnswerThatIsPinned() {
        TestFlow flow =
                flow(shop.post("order", "/orders").replace("}", ", into: 'a'}"), set("tell", "b", "{{ a.body.id }}"));
        JsonNode past = FinishedRun.rehearsalOf(flow).run();
        assertThat(pin(flow, "order", "{answers: {http: {id: 7}}}").refused(422))
                .contains("status from 200 to 599");
        pin(flow, "order", "{answers: {http: {status: 201, body: {id: 7}}}}").is(204);
        assertThat(from(past, "{node: 'order'}").ok().at("/result/b").intValue())
                .isEqualTo(7);
        pin(flow, "order", "{answers: {http: {status: 402}}}").is(204);
        assertThat(from(past, "{node: 'order'}").ok().at("/error/message").stringValue())
                .endsWith("answered 402.");
        assertThat(shop.asked()).isEmpty();
    }

    @Test
    void theDataIsAsThePastRunFoundItAndPinnedObjectsCanBeEdited() {
        String notes = App.objectClass("{properties: [{name: 'n', type: 'integer'}]}", "{n: 1}");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'notes', class: '%s'}], nodes: [
                  {id: 'read', type: 'readObjects', dataSource: 'notes'},
                  {id: 'edit', type: 'updateObjects', dataSource: 'notes', values: {n: 2}},
                  {id: 'save', type: 'persistObjects', dataSources: ['notes']}]}""", notes);
        var past = FinishedRun.of(flow.run());
        flow.edit("nodes/1/values/n", Json.of(3));

        var again = FinishedRun.of(from(past.run(), "{node: 'edit'}").ok());
        assertThat(again.changes().at("/0/before/n") + " " + again.changes().at("/0/after/n"))
                .isEqualTo("1 3");
        assertThat(again.post("commit").refused(409)).contains("Undo that run first");

        assertThat(pin(flow, "edit", "{values: {notes: [{n: 'many'}]}}").refused(422))
                .contains("many");
        pin(flow, "edit", json("{fromRun: '%s'}", past.id())).is(204);
        JsonNode values = ADMIN.items("flows/" + flow.name() + "/pins").at("/0/values");
        values.at("/notes/0").asObject().put("n", 9);
        values.path("notes").asArray().add(json("{n: 10}"));
        pin(flow, "edit", Json.object().set("values", values)).is(204);
        assertThat(each(FinishedRun.of(from(past.run(), "{node: 'read'}").ok()).changes(), "after/n"))
                .containsExactlyInAnyOrder("9", "10");

        past.post("undo").ok();
        again.post("commit").ok();
        assertThat(each(ADMIN.objects(notes), "n")).containsExactly("3");
    }

    @Test
    void aRunThatAPinnedOneStartsCannotBeCommittedEither() {
        TestFlow other = flow(set("one", "a", "1"));
        TestFlow flow = flow(
                set("one", "a", "1"),
                "{id: 'start', type: 'runFlow', flow: '%s', action: 'main', async: true}".formatted(other.name()));
        JsonNode past = FinishedRun.rehearsalOf(flow).run();
        pin(flow, "one", "{values: {a: 'x'}}").is(204);
        from(past, "{node: 'start'}").ok();
        assertThat(FinishedRun.of(other.untilRuns("succeeded", "succeeded").getLast())
                        .post("commit")
                        .refused(409))
                .contains("with pins");
    }

    @Test
    void anAutomationsRetryStaysDone() {
        var asked = new AtomicInteger();
        var busy = new FakeServer(
                (_, exchange) -> FakeServer.send(exchange, asked.incrementAndGet() == 1 ? 503 : 200, "text/plain", ""));
        TestFlow flow = App.triggered(
                App.account(),
                "{type: 'schedule', cron: '0 3 1 1 *'}",
                "{variables: [{name: 'a', type: 'json'}], nodes: [{id: 'get', type: 'http', url: '%s'}, %s]}",
                busy.url(),
                set("one", "a", "1"));
        Clocks.tick(flow);
        assertThat(from(flow.untilRuns("succeeded").getFirst(), "{node: 'one'}")
                        .ok()
                        .path("result"))
                .isEqualTo(json("{a: '1'}"));
        assertThat(asked).hasValue(2);
    }

    @Test
    void anMcpCallAndAnAppsRequestAreAnsweredToo() {
        var server = new FakeServer(new FakeMcp());
        String connection = unique("slack");
        ADMIN.send(
                        "PUT",
                        "connections/" + connection,
                        json("{type: 'key', app: 'slack', key: 'the-key', baseUrl: '%s/'}", shop.server.url()))
                .ok();
        TestFlow flow = flow(
                "{id: 'mcp', type: 'callMcp', name: 'shop', url: '%s', tool: 'order', into: 'a'}"
                        .formatted(server.url()),
                "{id: 'app', type: 'app', app: 'slack', connection: '%s', operation: 'send_message', params: {channel: 'C1', text: 'x'}, into: 'b'}"
                        .formatted(connection));
        JsonNode past = FinishedRun.rehearsalOf(flow).run();
        pin(flow, "mcp", "{answers: {order: {state: 'shipped'}}}").is(204);
        pin(flow, "app", "{answers: {http: {body: {channel: 'C1', ts: '7'}}}}").is(204);
        assertThat(from(past, "{node: 'mcp'}").ok().path("result"))
                .isEqualTo(json("{a: {state: 'shipped'}, b: {channel: 'C1', ts: '7'}}"));
    }

    @Test
    void steppingThroughALoopStaysInTheRoundThatFailed() {
        shop.down.add("/2");
        TestFlow flow = flow("{id: 'each', type: 'forEach', items: [1, 2, 3], nodes: [%s, %s, %s]}"
                .formatted(
                        shop.post("post", "/{{ item }}"), set("one", "a", "{{ item }}"), set("two", "b", "{{ a }}!")));
        JsonNode run = flow.run();
        for (String node : List.of("post", "one", "two"))
            run = from(run, "{node: '%s', only: true}".formatted(node)).ok();
        assertThat(changed(run, "node=two")).isEqualTo(json("{b: '2!'}"));
        assertThat(changed(run, "path=each/1/two")).isEqualTo(json("{b: '1!'}"));
    }

    @Test
    void aPinnedNodeStaysUnrunInTheNextStepAndALoopThatAPinCameTooLateForIsNamed() {
        TestFlow flow = flow(
                agent("judge"),
                set("list", "b", "{{ [1, 2] }}"),
                "{id: 'each', type: 'forEach', items: '{{ b }}', nodes: [{id: 'log', type: 'log', message: 'At {{ item }}'}]}");
        JsonNode past = flow.run();
        pin(flow, "judge", "{values: {a: 'x'}}").is(204);
        JsonNode run = from(from(past, "{node: 'list'}").ok(), "{node: 'log', path: 'each/2'}")
                .ok();
        assertThat(ADMIN.events(run, "warning")).isEmpty();
        pin(flow, "list", "{values: {b: [8, 9]}}").is(204);
        assertThat(ADMIN.events(from(run, "{node: 'log', path: 'each/2'}").ok(), "warning")
                        .toString())
                .contains("The pin of list didn't reach each");

        flow.edit("nodes", flow.draft().at("/flow/actions/0/nodes").asArray().insert(0, json(set("first", "b", "1"))));
        JsonNode pinned = from(past, "{node: 'first'}").ok();
        ADMIN.send("DELETE", "flows/%s/pins/main/judge".formatted(flow.name()), "{}")
                .is(204);
        assertThat(from(pinned, "{node: 'each'}").ok().at("/result/a").stringValue())
                .isEqualTo("x");
        assertThat(model.requests()).hasSize(1);
    }
}
