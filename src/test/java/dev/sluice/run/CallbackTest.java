package dev.sluice.run;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.App.NOBODY;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.ownership.Runner;
import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CallbackTest {
    private final FakeServer partner = RefundAgent.newBank();

    /** @param settings the node's, and {@code after} the nodes in it that follow the request to the partner */
    private TestFlow flow(String settings, String after) {
        return App.flow("""
                {variables: [{name: 'back', type: 'string'}, {name: 'answer', type: 'json'}], returns: ['answer'], nodes: [
                 {id: 'wait', type: 'callback', url: 'back', into: 'answer'%s, nodes: [{id: 'tell', type: 'http', method: 'POST', url: '%s', body: {to: '{{ back }}'}}%s]}]}""", settings, partner.url(), after);
    }

    private String address() {
        Awaitility.await().until(() -> !partner.received().isEmpty());
        return pathOf(partner.received().getLast().json());
    }

    private static String pathOf(JsonNode told) {
        return told.path("to").stringValue().replace("https://sluice.example", "");
    }

    @Test
    void aRunWaitsOffItsThreadAndTakesOneRequestOfMany() {
        JsonNode run = flow("", "").run();
        assertThat(run.path("status").stringValue()).isEqualTo("waiting");
        assertThat(App.bean(Runner.class).active())
                .noneMatch(here -> here.id().toString().equals(run.path("id").stringValue()));
        String address = address();
        assertThat(address).matches("/callbacks/[\\w-]{43}");
        NOBODY.post(address + "x", "{}").is(404);
        NOBODY.send("POST", address, "{broken".getBytes(UTF_8), "Content-Type", "application/json")
                .is(400);

        List<Integer> statuses = IntStream.range(0, 8)
                .parallel()
                .mapToObj(n -> NOBODY.send(
                                "POST", address + "?from=bank", "{paid: %d}".formatted(n), "Cookie", "a=SECRET")
                        .status())
                .toList();
        assertThat(statuses).containsOnlyOnce(200).containsOnly(200, 409);
        JsonNode ended = ADMIN.until("succeeded", run);
        assertThat(ended.at("/result/answer").deepCopy().asObject().retain("method", "query", "body"))
                .isEqualTo(json("{method: 'POST', query: {from: 'bank'}, body: {paid: %d}}", statuses.indexOf(200)));
        assertThat(ended.toString()).doesNotContain("SECRET");
        NOBODY.post(address, "{}").is(409);
        assertThat(FinishedRun.of(ended).replay("1").path("same").booleanValue())
                .isTrue();
    }

    @Test
    void anEarlyRequestIsKeptAndDoesntKeepWakingTheRun() {
        JsonNode run =
                flow("", ", {id: 'ask', type: 'approval', message: 'Go on?'}").run();
        NOBODY.post(address(), "{early: true}").ok();
        Waits.approve(ADMIN, run);
        assertThat(ADMIN.until("succeeded", run).at("/result/answer/body")).isEqualTo(json("{early: true}"));
        assertThat(ADMIN.events(run, "run.continued")).hasSize(1);
    }

    @Test
    void aCrashAtAnyCommitKeepsTheAddressAndTheRequest() {
        var answering = new FakeServer((request, exchange) -> {
            NOBODY.post(pathOf(json("{to: '%s'}", exchange.getRequestHeaders().getFirst("Reply-To"))), "{n: 1}");
            FakeServer.send(exchange, 200, "application/json", "{}");
        });
        TestFlow flow = App.flow("""
                {variables: [{name: 'back', type: 'string'}, {name: 'answer', type: 'json'}], returns: ['answer'], nodes: [
                 {id: 'wait', type: 'callback', url: 'back', into: 'answer', nodes: [{id: 'tell', type: 'http', url: '%s', headers: {'Reply-To': '{{ back }}'}}]}]}""", answering.url());
        List<JsonNode> resumed = Stream.iterate(1, commit -> commit + 1)
                .map(commit -> Crash.afterCommit(commit, flow, Json.object()))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
        assertThat(resumed)
                .hasSizeGreaterThan(2)
                .allSatisfy(run -> assertThat(run.at("/result/answer/body")).isEqualTo(json("{n: 1}")));
    }

    @Test
    void noRequestInTimeThrowsTimeoutAndALateOneIsRefused() {
        JsonNode run = flow(", timeoutSeconds: 0.3", "").run();
        assertThat(ADMIN.until("failed", run).at("/error/code").stringValue()).isEqualTo("timeout");
        NOBODY.post(address(), "{}").is(410);
    }

    @Test
    void anAddressThatNothingWaitsAtIsRefusedThoughTheRunGoesOn() {
        JsonNode run = App.flow("""
                {variables: [{name: 'back', type: 'string'}], nodes: [{id: 'try', type: 'try', nodes: [
                 {id: 'wait', type: 'callback', url: 'back', nodes: [{id: 'tell', type: 'http', method: 'POST', url: '%s', body: {to: '{{ back }}'}}, {id: 'no', type: 'throw'}]}]},
                 {id: 'nap', type: 'sleep', seconds: 3600}]}""", partner.url()).run();
        assertThat(run.path("status").stringValue()).isEqualTo("waiting");
        NOBODY.post(address(), "{}").is(410);

        JsonNode cancelled = flow("", "").run();
        ADMIN.post("runs/%s/cancel".formatted(cancelled.path("id").stringValue()), null)
                .ok();
        NOBODY.post(address(), "{}").is(410);
    }

    @Test
    void aLinkPreviewDoesntUseTheAddressUp() {
        JsonNode run = flow("", "").run();
        assertThat(NOBODY.send("HEAD", address(), null).status()).isEqualTo(200);
        assertThat(NOBODY.get(address()).refused(405)).contains("acceptGet");
        assertThat(NOBODY.send("GET", address(), null, "Accept", "text/html", "Accept-Language", "de")
                        .text())
                .contains("Bestätigen");
        NOBODY.post(address(), "{}").ok();
        ADMIN.until("succeeded", run);

        JsonNode byGet = flow(", acceptGet: true", "").run();
        NOBODY.get(address() + "?ok=1").ok();
        assertThat(ADMIN.until("succeeded", byGet).at("/result/answer/query")).isEqualTo(json("{ok: '1'}"));
    }

    @Test
    void aRehearsalSendsNothingAndDoesntWait() {
        JsonNode run = FinishedRun.rehearsalOf(flow("", "")).run();
        assertThat(run.at("/result/answer/body")).isEqualTo(json("{}"));
        assertThat(partner.received()).isEmpty();
    }
}
