package dev.sluice.debug;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StepDataTest {
    private static JsonNode step(JsonNode run, String query) {
        return ADMIN.get("runs/%s/step?%s".formatted(run.path("id").stringValue(), query))
                .ok();
    }

    @Test
    void aRequestShowsWhatWentOutAndCameBackWithoutItsCredentials() {
        var api = new FakeServer((request, exchange) -> FakeServer.send(
                exchange,
                201,
                "application/json",
                json(
                                "{state: 'paid', access_token: 'given-out-0123456789', echo: '%s'}",
                                request.headers().getFirst("X-Key"))
                        .toString()));
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, json("{value: 'the-stored-secret', hosts: ['%s']}", FakeServer.HOST))
                .ok();
        JsonNode run = App.flow("""
                {params: [{name: 'order', type: 'string'}, {name: 'unused', type: 'integer'}], variables: [{name: 'got', type: 'json'}], returns: [],
                 nodes: [{id: 'pay', type: 'http', method: 'POST', url: '%s/pay', body: {order: '{{ order }}'}, into: 'got',
                   headers: {Authorization: 'Bearer typed-in-0123456789', 'X-Key': {secret: '%s'}}}]}""", api.url(), secret).run(ADMIN, "{order: 'A-7', unused: 3}");

        JsonNode data = step(run, "node=pay");
        assertThat(data.path("given")).isEqualTo(json("{order: 'A-7'}"));
        assertThat(data.at("/others/unused").intValue()).isEqualTo(3);
        assertThat(data.at("/changed/got/body/state").stringValue()).isEqualTo("paid");
        JsonNode ended = ADMIN.events(run, "node.finished").getFirst();
        for (JsonNode shown : List.of(data, ended)) {
            assertThat(shown.at("/requests/0/request/body")).isEqualTo(json("{order: 'A-7'}"));
            assertThat(shown.at("/requests/0/answer/status").intValue()).isEqualTo(201);
            assertThat(shown.at("/requests/0/answer/body/access_token").stringValue())
                    .isEqualTo("[hidden]");
            assertThat(shown.toString()).doesNotContain("the-stored-secret", "typed-in", "given-out");
        }
        assertThat(ended.at("/edits/0/value/body/state").stringValue()).isEqualTo("paid");
    }

    @Test
    void aRefusedRequestShowsItsAnswerAlsoOnALaterPageOfTheLog() {
        var shop = new Shop("/pay");
        JsonNode run = App.flow("{nodes: [%s]}", shop.post("pay", "/pay")).run();
        int end = ADMIN.events(run, "node.finished").getFirst().path("seq").intValue();
        JsonNode request = ADMIN.get("runs/%s/events?limit=1&after=%d"
                        .formatted(run.path("id").stringValue(), end - 1))
                .ok()
                .at("/items/0/requests/0");
        assertThat(request.at("/answer/body")).isEqualTo(json("{at: '/pay'}"));
        assertThat(request.path("error").stringValue()).endsWith("answered 422.");
    }

    @Test
    void eachRoundAndEachCallHasItsOwnValues() {
        JsonNode run = App.flow(json("""
                {variables: [{name: 'all', type: 'string', list: true, default: []}], nodes: [{id: 'each', type: 'forEach', items: ['a', 'b', 'c'], nodes: [
                  {id: 'add', type: 'setVariable', variable: 'all', value: '{{ [...all, item] }}'},
                  {id: 'call', type: 'runAction', action: 'twice', params: {word: '{{ item }}'}}]}]}"""), json("""
                {name: 'twice', params: [{name: 'word', type: 'string'}], variables: [{name: 'out', type: 'string'}],
                 nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: '{{ word }}{{ word }}'}]}""")).run();

        JsonNode third = step(run, "path=each/3/add");
        assertThat(third.path("given")).isEqualTo(json("{item: 'c', all: ['a', 'b']}"));
        assertThat(third.path("changed")).isEqualTo(json("{all: ['a', 'b', 'c']}"));
        assertThat(third.path("paths")).isEqualTo(json("['each/1/add', 'each/2/add', 'each/3/add']"));
        assertThat(step(run, "path=each/2/call/set").path("changed")).isEqualTo(json("{out: 'bb'}"));
        assertThat(step(run, "action=twice&node=set").path("given")).isEqualTo(json("{word: 'a'}"));
        assertThat(step(run, "path=each/2/call").path("changed")).isEmpty();
        assertThat(ADMIN.get("runs/%s/step?node=nowhere"
                                .formatted(run.path("id").stringValue()))
                        .refused(404))
                .contains("nowhere");
    }

    @Test
    void dataStepsShowTheirObjectsAndLargeValuesAreCut() {
        String notes = App.objectClass("{properties: [{name: 'text', type: 'string'}]}", "{text: 'old'}");
        JsonNode run = App.flow("""
                {dataSources: [{name: 'notes', class: '%s'}], variables: [{name: 'big', type: 'json'}], returns: [], nodes: [
                  {id: 'read', type: 'readObjects', dataSource: 'notes'},
                  {id: 'edit', type: 'updateObjects', dataSource: 'notes', values: {text: 'new'}},
                  {id: 'save', type: 'persistObjects', dataSources: ['notes']},
                  {id: 'big', type: 'runCode', into: 'big', code: 'return {text: "x".repeat(500000), list: Array(5000).fill(1), last: true}'}]}""", notes).run();

        assertThat(step(run, "node=read").at("/changed/notes/0/text").stringValue())
                .isEqualTo("old");
        assertThat(step(run, "node=edit").at("/given/notes/0/text").stringValue())
                .isEqualTo("old");
        assertThat(step(run, "node=edit").at("/changed/notes/0/text").stringValue())
                .isEqualTo("new");
        assertThat(step(run, "node=save").at("/saved/0/after/text").stringValue())
                .isEqualTo("new");
        JsonNode big = step(run, "node=big").at("/changed/big");
        assertThat(big.path("text").stringValue()).isEqualTo("x".repeat(2_000) + "… 498,000 more characters");
        assertThat(big.at("/list/100").stringValue()).isEqualTo("… 4,900 more items");
        assertThat(big.path("last").booleanValue()).isTrue();
        assertThat(ADMIN.events(run, "node.finished").getLast().toString()).hasSizeLessThan(5_000);
    }

    @Test
    void onlyThoseWhoCouldHaveReadItThemselvesSeeIt() {
        String role = unique("role");
        Client editor = App.user("builder", role), colleague = App.user("builder", role), caller = App.user(role + "s");
        var flow = new TestFlow(unique("flow"));
        ADMIN.apply("flows", flow.document(json("""
                {runBy: ['%s', '%1$ss'], returns: [], variables: [{name: 'v', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'v', value: 'INSIDE'}]}""", role)).set("editors", Json.of(List.of(role))))
                .ok();
        JsonNode own = flow.run(editor, "{}"), others = flow.run(caller, "{}");

        assertThat(editor.events(own, "node.finished").toString()).contains("INSIDE");
        for (var seen : List.of(Map.entry(colleague, own), Map.entry(editor, others), Map.entry(caller, others))) {
            assertThat(seen.getKey().events(seen.getValue(), "node.finished"))
                    .singleElement()
                    .asString()
                    .doesNotContain("INSIDE");
            String run = "runs/" + seen.getValue().path("id").stringValue();
            seen.getKey().get(run + "/step?node=set").is(403);
            seen.getKey().post(run + "/from-step", "{node: 'set'}").is(403);
            seen.getKey().post(run + "/continue", "{}").is(403);
        }
    }

    @Test
    void aChatsMessagesComeWithoutTheirTraceAndOnlyForTheirOwner() {
        TestChat chat = TestChat.of(FakeModel.that(FakeTurn.says("Hello.")));
        chat.begin(ADMIN).send("Hi").ok();
        JsonNode run = new TestFlow(chat.name()).allRuns().getFirst();
        JsonNode reply = step(run, "node=agent").at("/changed/history/1");
        assertThat(reply.path("content").stringValue()).isEqualTo("Hello.");
        assertThat(reply.has("trace")).isFalse();
        assertThat(App.user("admin")
                        .get("runs/%s/step?node=agent".formatted(run.path("id").stringValue()))
                        .ok()
                        .findValues("history"))
                .isEmpty();
    }
}
