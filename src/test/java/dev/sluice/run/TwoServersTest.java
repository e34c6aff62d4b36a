package dev.sluice.run;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TwoServersTest {
    private static final FakeServer COLLECTOR = new FakeServer((_, exchange) -> exchange.sendResponseHeaders(200, -1));
    private static OtherServer other;
    private static Client there;

    @BeforeAll
    static void start() throws IOException {
        other = OtherServer.with(Map.of(
                "SLUICE_MAX_RUNS",
                "3",
                "SLUICE_PROXIES",
                "127.0.0.1",
                "OTEL_EXPORTER_OTLP_ENDPOINT",
                COLLECTOR.url(),
                "OTEL_BSP_SCHEDULE_DELAY",
                "50"));
        there = other.admin();
    }

    @AfterAll
    static void stop() {
        other.close();
    }

    private static TestFlow onBoth(TestFlow flow) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .until(() -> there.get("export").text().contains('"' + flow.name() + '"'));
        return flow;
    }

    private static JsonNode startThere(TestFlow flow) {
        return there.send("POST", flow.runs(), "{}", "Prefer", "respond-async").is(202);
    }

    private static FakeServer heldBy(CountDownLatch gate) {
        return new FakeServer((_, exchange) -> {
            gate.await();
            FakeServer.send(exchange, 200, "application/json", "{}");
        });
    }

    @Test
    void aValueThatIsChangedOnOneIsReadOnTheOther() {
        String name = unique("VALUE");
        ADMIN.send("PUT", "env/" + name, "{value: 'before'}").ok();
        TestFlow flow =
                onBoth(App.flow("{variables: [{name: 'got', type: 'string', default: '{{ $env.%s }}'}]}", name));
        ADMIN.send("PUT", "env/" + name, "{value: 'after'}").ok();
        Awaitility.await().until(() -> flow.result(there, "{}").path("got").stringValue(), "after"::equals);
    }

    @Test
    void whatIsPublishedOrPausedOnOneHoldsOnTheOtherWhichBelievesItsProxy() {
        String path = unique("hook");
        TestFlow flow = App.triggered(
                App.account(),
                "{type: 'http', path: '%s', auth: {type: 'public', perMinute: 1}}".formatted(path),
                "{}");
        var addresses = new AtomicInteger();
        Supplier<Integer> call = () -> there.send(
                        "POST", "/hooks/" + path, "{}", "X-Forwarded-For", "203.0.113." + addresses.incrementAndGet())
                .status();
        Awaitility.await().until(() -> call.get() == 200);
        assertThat(call.get()).isEqualTo(200);
        addresses.decrementAndGet();
        assertThat(call.get()).isEqualTo(429);
        flow.make("paused").ok();
        Awaitility.await().until(() -> call.get() == 503);
    }

    @Test
    void aKeyThatIsGivenBackOnOneGoesToTheRunThatWaitsOnTheOther() {
        var gate = new CountDownLatch(1);
        FakeServer slow = heldBy(gate);
        TestFlow flow =
                onBoth(App.flow("{oneAtATime: 'k', nodes: [{id: 'call', type: 'http', url: '%s'}]}", slow.url()));
        flow.start();
        JsonNode second = startThere(flow);
        Awaitility.await()
                .until(() -> slow.received().size() == 1
                        && !ADMIN.events(second, "lock.awaited").isEmpty());

        gate.countDown();

        flow.untilRuns("succeeded", "succeeded");
        assertThat(ADMIN.events(second, "run.waiting")).isEmpty();
    }

    @Test
    void aRunOnOneIsFollowedTokenByTokenAndCancelledFromTheOther() {
        FakeTurn rambles = (_, exchange) -> {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            // Reasoning in a field of its own shows that the text has none, so even this first reply is streamed.
            exchange.getResponseBody()
                    .write("data: {\"choices\":[{\"delta\":{\"reasoning\":\"Hm.\"}}]}\n\n".getBytes(UTF_8));
            for (int i = 0; i < 1_000; i++) {
                exchange.getResponseBody()
                        .write("data: {\"choices\":[{\"delta\":{\"content\":\"%d\"}}]}\n\n"
                                .formatted(i / 2)
                                .getBytes(UTF_8));
                exchange.getResponseBody().flush();
                Thread.sleep(i % 2 * 20L);
            }
        };
        String path = "runs/"
                + startThere(onBoth(FakeModel.that(rambles).flow("{}", "{}")))
                        .path("id")
                        .stringValue();
        Iterator<JsonNode> events = ADMIN.stream("GET", path + "/events", null).iterator();
        List<Integer> heard = new ArrayList<>();
        while (heard.size() < 21)
            Optional.of(events.next())
                    .filter(event -> event.has("text"))
                    .ifPresent(delta -> heard.add(delta.path("text").asInt()));
        assertThat(heard)
                .as("none is lost, not even one that repeats")
                .isSorted()
                .endsWith(heard.getFirst() + 10);
        ADMIN.post(path + "/cancel", null).ok();
        List<JsonNode> rest = new ArrayList<>();
        events.forEachRemaining(rest::add);
        assertThat(rest.getLast().path("status").stringValue()).isEqualTo("cancelled");
    }

    @Test
    void eachTickIsOneRun() {
        TestFlow flow =
                App.triggered(App.account(), "{type: 'schedule', cron: '* * * * * *', allowOverlap: true}", "{}");
        Awaitility.await().until(() -> flow.allRuns().size() >= 3);
        flow.make("archived").ok();
        assertThat(flow.allRuns().stream()
                        .map(run -> Instant.parse(run.path("startedAt").stringValue())
                                .getEpochSecond()))
                .doesNotHaveDuplicates();
    }

    @Test
    void aFullServerAnswers429AndLosesNothingThatItTook() {
        var gate = new CountDownLatch(1);
        TestFlow flow = onBoth(App.flow(
                "{nodes: [{id: 'a', type: 'http', url: '%s'}]}", heldBy(gate).url()));
        for (int i = 0; i < 3; i++) startThere(flow);
        Client.Answer refused = there.post(flow.runs(), "{}");
        assertThat(refused.refused(429)).contains("3 runs at once");
        assertThat(refused.header("Retry-After")).isEqualTo("2");
        assertThat(there.get("/actuator/prometheus").text())
                .contains("sluice_runs_limit 3.0", "sluice_http_answers_total{status=\"429\"}");
        gate.countDown();
        flow.untilRuns("succeeded", "succeeded", "succeeded");
        Awaitility.await().until(() -> there.post(flow.runs(), "{}").status() == 200);
    }

    @Test
    void aRunIsOneTraceWithoutItsContent() {
        FakeModel model = FakeModel.that(calls("get_param_p"), says("A private answer."));
        TestFlow flow = onBoth(model.flow(
                "{tools: [{type: 'param', param: 'p'}]}",
                "{params: [{name: 'p', type: 'string', default: 'A private value.'}]}"));
        String trace =
                there.post(flow.runs(), "{}").ok().path("id").stringValue().replace("-", "");
        List<Span> spans = Awaitility.await().until(() -> spans(trace), all -> all.size() == 5);
        Map<Object, String> names = spans.stream().collect(Collectors.toMap(Span::getSpanId, Span::getName));
        assertThat(spans.stream().map(span -> names.get(span.getParentSpanId()) + " > " + span.getName()))
                .containsExactly(
                        "invoke_agent agent > chat fake",
                        "invoke_agent agent > execute_tool get_param_p",
                        "invoke_agent agent > chat fake",
                        "invoke_workflow %s/main > invoke_agent agent".formatted(flow.name()),
                        "null > invoke_workflow %s/main".formatted(flow.name()));
        assertThat(spans.getFirst().getAttributesList().stream()
                        .map(one -> one.getKey() + "="
                                + (one.getValue().hasIntValue()
                                        ? one.getValue().getIntValue()
                                        : one.getValue().getStringValue())))
                .contains(
                        "gen_ai.operation.name=chat",
                        "gen_ai.provider.name=openai",
                        "gen_ai.request.model=fake",
                        "gen_ai.usage.input_tokens=100",
                        "gen_ai.usage.output_tokens=10");
        assertThat(spans.toString()).doesNotContain("private");
        assertThat(App.user("monitor")
                        .at(there.address())
                        .get("/actuator/prometheus")
                        .text())
                .contains(
                        "sluice_model_tokens_total{model=\"%s\",type=\"input\"} 200.0".formatted(model.name()),
                        "sluice_runs_seconds_count{flow=\"%s\",status=\"succeeded\"} 1".formatted(flow.name()));
        App.user("builder").get("/actuator/prometheus").is(403);
        App.NOBODY.get("/actuator/prometheus").is(401);
    }

    private static List<Span> spans(String trace) throws IOException {
        List<Span> spans = new ArrayList<>();
        for (FakeServer.Received export : COLLECTOR.received())
            ExportTraceServiceRequest.parseFrom(export.bytes())
                    .getResourceSpans(0)
                    .getScopeSpansList()
                    .forEach(scope -> spans.addAll(scope.getSpansList()));
        return spans.stream()
                .filter(span -> HexFormat.of()
                        .formatHex(span.getTraceId().toByteArray())
                        .equals(trace))
                .toList();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aServerThatStopsFinishesItsCallsAndHandsItsRunsOver() {
        var gate = new CountDownLatch(1);
        FakeServer bank = heldBy(gate);
        TestFlow paying = onBoth(App.flow(
                "{nodes: [{id: 'pay', type: 'http', method: 'POST', url: '%s/pay'}, {id: 'tell', type: 'http', method: 'POST', url: '%s/tell'}]}",
                bank.url(), bank.url()));
        TestFlow napping = onBoth(App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 50}]}"));
        JsonNode payment = startThere(paying);
        var caller = CompletableFuture.supplyAsync(() -> there.post(napping.runs(), "{}"));
        napping.untilRuns("running");
        Awaitility.await().until(() -> bank.received().size() == 1);

        Runnable finishWaits = waitsBegunThere();

        var stopped = CompletableFuture.runAsync(other::close);
        JsonNode nap = caller.join().is(202);
        there.get("/actuator/health").is(503);
        there.post(paying.runs(), "{}").is(503);
        gate.countDown();
        stopped.join();
        ADMIN.until("succeeded", payment);
        assertThat(bank.received().stream().map(FakeServer.Received::target)).containsExactly("/pay", "/tell");
        assertThat(Documents.each(Json.of(ADMIN.events(payment, "run\\..*")), "type"))
                .containsExactly("run.started", "run.released", "run.resumed", "run.finished");
        ADMIN.post("runs/%s/cancel".formatted(nap.path("id").stringValue()), null)
                .ok();
        ADMIN.until("cancelled", nap);
        finishWaits.run();
    }

    /** A form's run that waits for a callback and for an approver's values. Gives what answers both here, and checks its page. */
    private static Runnable waitsBegunThere() {
        FakeServer partner = RefundAgent.newBank();
        String form = unique("form");
        String role = unique("manager");
        TestFlow flow = onBoth(App.triggered(
                App.account(),
                "{type: 'form', path: '%s', auth: {type: 'public'}}".formatted(form),
                """
                {variables: [{name: 'back', type: 'string'}, {name: 'paid', type: 'json'}, {name: 'reply', type: 'string'}], returns: ['reply'], nodes: [{id: 'both', type: 'parallel', branches: [
                 [{id: 'wait', type: 'callback', url: 'back', into: 'paid', nodes: [{id: 'tell', type: 'http', method: 'POST', url: '%s', body: ['{{ back }}']}]}],
                 [{id: 'ask', type: 'approval', message: 'Reply?', edit: ['reply'], approvers: ['%s']}]]},
                 {id: 'sum', type: 'setVariable', variable: 'reply', value: '{{ reply }} {{ paid.body.amount }}'}]}""",
                partner.url(),
                role));
        String submission = "a-secret-of-twenty-letters";
        Awaitility.await()
                .until(() -> there.post("/forms/" + form, "{'form.submission': '%s'}".formatted(submission))
                                .status()
                        == 202);
        JsonNode run = flow.untilRuns("waiting").getFirst();
        return () -> {
            Client manager = App.user(role);
            App.NOBODY
                    .post(
                            URI.create(partner.received()
                                            .getFirst()
                                            .json()
                                            .path(0)
                                            .stringValue())
                                    .getPath(),
                            "{amount: 42}")
                    .ok();
            Waits.answer(
                            manager,
                            Waits.forApprovals(manager, run, 1).getFirst(),
                            "{approve: true, values: {reply: 'Received'}}")
                    .ok();
            flow.untilRuns("succeeded");
            assertThat(App.NOBODY
                            .get("/forms/%s?form.submission=%s".formatted(form, submission))
                            .text())
                    .contains("Received 42");
        };
    }
}
