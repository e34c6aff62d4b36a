package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.POLL_STATES;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.sluice.flow.trigger.Poller;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.DirectWrites;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The trigger is {@code NewOrders}, which is declared in one file of the tests. */
class PollingTest {
    private final List<JsonNode> orders = new CopyOnWriteArrayList<>();
    private final AtomicReference<FakeServer.Handler> once = new AtomicReference<>();
    private final FakeServer shop = new FakeServer((request, exchange) -> {
        FakeServer.Handler special = once.getAndSet(null);
        (special == null ? (FakeServer.Handler) this::listOrders : special).answer(request, exchange);
    });
    private final String robot = App.account();
    private final String key = secret("shop-key");
    private final TestFlow flow = new TestFlow(unique("flow"));

    @AfterEach
    void stopPolling() {
        ADMIN.send("DELETE", "flows/" + flow.name(), null);
    }

    private void listOrders(FakeServer.Received request, HttpExchange exchange) throws IOException {
        int after = Integer.parseInt(request.target().replaceFirst(".*after=", ""));
        FakeServer.send(
                exchange,
                200,
                "application/json",
                Json.text(Json.object().set("orders", Json.of(orders.subList(after, orders.size())))));
    }

    private static String secret(String value) {
        String name = unique("KEY");
        ADMIN.send("PUT", "secrets/" + name, json("{value: '%s'}", value)).ok();
        return name;
    }

    private void order(String... customers) {
        for (String customer : customers) orders.add(json("{number: %s, customer: '%s'}", orders.size() + 1, customer));
    }

    private void answerOnce(int status, String body) {
        once.set((_, exchange) -> FakeServer.send(exchange, status, "application/json", body));
    }

    private ObjectNode trigger(String id) {
        return json(
                        "{type: 'newOrders', id: '%s', url: '%s/orders', key: '%s', runAs: '%s', everySeconds: 600}",
                        id, shop.url(), key, robot)
                .asObject();
    }

    private ObjectNode document(JsonNode... triggers) {
        return flow.document(json(
                        "{runBy: ['%s'], params: [{name: 'customer', type: 'string', required: true}], returns: ['customer']}",
                        robot)
                .asObject()
                .set("triggers", Json.of(triggers)));
    }

    /** Publishing makes a poll due. */
    private void publish(JsonNode... triggers) {
        ADMIN.apply("flows", document(triggers)).ok();
        Clocks.untilPolled(flow);
    }

    private List<String> served() {
        return each(
                Json.of(flow.allRuns().stream()
                        .map(run -> ADMIN.until("succeeded", run))
                        .toList()),
                "result/customer");
    }

    private String lastAsked() {
        return shop.received().getLast().target();
    }

    private ActiveTrigger active() {
        return App.bean(TriggerRegistry.class)
                .find(UUID.fromString(flow.automation().path("id").stringValue()))
                .orElseThrow();
    }

    /** As another server would, by a clock at which any claim has run out. */
    private static void pollElsewhere(ActiveTrigger active, Duration timeout) {
        App.bean(PollRunner.class)
                .poll(active, (Poller) active.trigger(), Instant.now().plus(Duration.ofDays(1)), timeout);
    }

    /** Begins a poll, and lets the shop answer it only after that has been done. */
    private void duringAPoll(Runnable meanwhile) {
        var answer = new CountDownLatch(1);
        once.set((request, exchange) -> {
            answer.await();
            listOrders(request, exchange);
        });
        ActiveTrigger active = active();
        var slow = CompletableFuture.runAsync(
                () -> pollElsewhere(active, Duration.ofMinutes(1)), Thread::startVirtualThread);
        Awaitility.await().until(() -> once.get() == null);
        meanwhile.run();
        answer.countDown();
        slow.join();
    }

    private String trouble() {
        return flow.automation().path("trouble").stringValue("");
    }

    private long minutesToNextPoll() {
        return Math.round(Duration.between(
                                Instant.now(),
                                Instant.parse(flow.automation().path("nextAt").stringValue()))
                        .toSeconds()
                / 60.0);
    }

    @Test
    void eachEventRunsOnceAsItsAccountAndTheCursorMovesOn() {
        order("Ada", "Bo");
        publish(trigger("a"));
        Clocks.poll(flow);
        order("Cy");
        Clocks.poll(flow);

        assertThat(served()).containsExactly("Ada", "Bo", "Cy");
        assertThat(shop.received())
                .map(FakeServer.Received::target)
                .containsExactly("/orders?after=0", "/orders?after=2", "/orders?after=2");
        assertThat(shop.received().getFirst().headers().getFirst("Authorization"))
                .isEqualTo("Bearer shop-key");
        assertThat(flow.allRuns().getFirst().asObject().retain("user", "trigger"))
                .isEqualTo(json("{user: '%s', trigger: 'New orders'}", robot));
        assertThat(flow.automation().asObject().retain("type", "title", "trouble"))
                .isEqualTo(json("{type: 'newOrders', title: 'New orders', trouble: null}"));
        assertThat(minutesToNextPoll()).isEqualTo(10);
    }

    @Test
    void aPollThatAnotherServerHasOvertakenIsNotStored() {
        publish(trigger("a"));
        order("Ada");
        duringAPoll(() -> pollElsewhere(active(), Duration.ofMinutes(1)));
        assertThat(served()).containsExactly("Ada");
    }

    @Test
    void aPollWhoseServerDiedIsMadeAgain() {
        publish(trigger("a"));
        order("Ada");
        assertThat(App.bean(PollStore.class).claim(active(), Instant.now().plusSeconds(601), Duration.ofSeconds(30)))
                .isPresent();
        assertThat(minutesToNextPoll()).isEqualTo(1);
        Clocks.poll(flow);
        assertThat(served()).containsExactly("Ada");
    }

    @Test
    void aPauseDropsThePollUnderWayAndKeepsTheCursor() {
        order("Ada");
        publish(trigger("a"));
        assertThat(served()).containsExactly("Ada");
        order("Bo");
        duringAPoll(() -> flow.make("paused").ok());
        int asked = shop.received().size();
        Clocks.tick(flow);
        pollElsewhere(active(), Duration.ofMinutes(1));
        assertThat(shop.received()).hasSize(asked);
        assertThat(flow.allRuns()).hasSize(1);

        flow.make("idle").ok();
        Clocks.untilPolled(flow);
        assertThat(served()).containsExactly("Ada", "Bo");
    }

    @Test
    void stateFollowsTheIdAndTheSource() {
        order("Ada");
        publish(trigger("a"));
        publish(trigger("b"), trigger("a").put("key", secret("new-key")));
        assertThat(served()).containsExactly("Ada", "Ada");

        publish(trigger("b").put("everySeconds", 900));
        assertThat(lastAsked()).isEqualTo("/orders?after=1");
        publish(trigger("b").put("url", shop.url() + "/other"));
        assertThat(lastAsked()).isEqualTo("/other?after=0");

        UUID removed = active().id();
        publish(trigger("a"));
        assertThat(lastAsked()).isEqualTo("/orders?after=0");
        assertThat(App.bean(Database.class).sql().fetchExists(POLL_STATES, POLL_STATES.AUTOMATION.eq(removed)))
                .isFalse();
    }

    @Test
    void itGoesOnFromItsStateWhenItsPluginIsBack() {
        order("Ada");
        publish(trigger("a"));
        assertThat(served()).containsExactly("Ada");
        DirectWrites.version(flow, document(trigger("a").put("type", "uninstalled")));
        flow.make("paused").ok();
        flow.make("idle").ok();
        order("Bo");

        DirectWrites.version(flow, document(trigger("a")));
        Clocks.untilPolled(flow);
        assertThat(served()).containsExactly("Ada", "Bo");
    }

    @Test
    void failedPollsAreShownBackOffAndLoseNothing() {
        Client viewer = App.user("viewer");
        ADMIN.apply("flows", document(trigger("a")).set("viewers", json("['viewer']")))
                .ok();
        Clocks.untilPolled(flow);
        order("Ada");

        answerOnce(503, "{}");
        Clocks.poll(flow);
        assertThat(trouble()).isEqualTo("Its last poll failed: 127.0.0.1 answered 503.");
        assertThat(viewer.items("automations?flow=" + flow.name())
                        .at("/0/trouble")
                        .stringValue())
                .isEqualTo("Its last poll failed.");
        assertThat(minutesToNextPoll()).isEqualTo(20);
        for (int i = 0; i < 5; i++) {
            answerOnce(200, "{}");
            Clocks.poll(flow);
        }
        assertThat(trouble()).contains("Exception", "orders");
        assertThat(minutesToNextPoll()).isEqualTo(60);
        assertThat(flow.automation().asObject().retain("state", "failures"))
                .isEqualTo(json("{state: 'idle', failures: 6}"));
        assertThat(each(ADMIN.items("notifications"), "title"))
                .containsOnlyOnce("An automation of %s / main can't poll".formatted(flow.name()));

        Clocks.poll(flow);
        assertThat(served()).containsExactly("Ada");
        assertThat(flow.automation().asObject().retain("trouble", "failures"))
                .isEqualTo(json("{trouble: null, failures: 0}"));
    }

    @Test
    void aPollOverALimitStoresNothing() {
        publish(trigger("a"));
        answerOnce(
                200,
                Json.text(Json.object()
                        .set(
                                "orders",
                                Json.of(IntStream.rangeClosed(0, 1_000)
                                        .mapToObj(i -> json("{number: %s}", i))
                                        .toList()))));
        Clocks.poll(flow);
        assertThat(trouble()).contains("at most 1,000 events");
        answerOnce(200, "{\"orders\": [{\"number\": \"%s\"}]}".formatted("9".repeat(70_000)));
        Clocks.poll(flow);
        assertThat(trouble()).contains("state can be at most 64 kB");
        answerOnce(200, "{\"orders\": [{\"number\": 1, \"customer\": \"%s\"}]}".formatted("x".repeat(17 << 20)));
        Clocks.poll(flow);
        assertThat(trouble()).contains("at most 16 MB");

        var never = new CountDownLatch(1);
        once.set((_, _) -> never.await());
        pollElsewhere(active(), Duration.ofSeconds(1));
        never.countDown();
        once.set(null);
        assertThat(trouble()).contains("A poll can take at most 1 second");

        Clocks.poll(flow);
        assertThat(lastAsked()).isEqualTo("/orders?after=0");
        assertThat(flow.allRuns()).isEmpty();
    }

    @Test
    void anEventThatDoesNotFitTheParamsFailsOnlyItsOwnRun() {
        orders.add(json("{number: 1}"));
        order("Bo");
        publish(trigger("a"));
        assertThat(flow.untilRuns("failed", "succeeded")
                        .getFirst()
                        .at("/error/message")
                        .stringValue())
                .contains("customer is required");
    }

    @Test
    void fiveFailedRunsDisableItAsTheyWouldASchedule() {
        IntStream.rangeClosed(1, 5).forEach(number -> orders.add(json("{number: %s}", number)));
        publish(trigger("a"));
        Awaitility.await()
                .until(() -> flow.automation().path("state").stringValue().equals("disabled"));
        assertThat(flow.automation().path("nextAt")).isEqualTo(Json.NULL);
    }

    @Test
    void itWaitsWhileItsAccountMayNotRunTheAction() {
        publish(trigger("a"));
        ADMIN.send("PATCH", "users/" + robot, "{roles: []}").ok();
        order("Ada");
        Clocks.tick(flow);
        assertThat(trouble()).contains("may not run main");

        ADMIN.send("PATCH", "users/" + robot, json("{roles: ['%s']}", robot)).ok();
        Clocks.untilPolled(flow);
        assertThat(served()).containsExactly("Ada");
    }

    @Test
    void itsSettingsAreCheckedOnSave() {
        assertThat(App.refusal(
                        "{triggers: [{type: 'newOrders', key: '%s', runAs: '%s', everySeconds: 4}]}", key, robot))
                .satisfiesExactlyInAnyOrder(
                        problem -> assertThat(problem).startsWith("triggers/0/url: url is required"),
                        problem -> assertThat(problem).startsWith("triggers/0/everySeconds: This must be at least 5"));
        assertThat(App.user("builder").apply("flows", document(trigger("a"))).refused(403))
                .contains("No admin has shared a secret");
    }

    @Test
    void aSecretThatTheShopQuotesDoesNotReachTheRun() {
        order("shop-key");
        publish(trigger("a"));
        assertThat(served()).singleElement().asString().doesNotContain("shop-key");
    }
}
