package dev.sluice.catalog;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.TestProject.changesIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The application is the test installation, and production is a second server with a database of its own. */
class TwoInstallationsTest {
    private static final String PRODUCTION = unique("production");

    private static OtherServer server;
    private static Client production;

    private final String project = unique("shop");
    private final String shopUrl = unique("SHOP_URL");
    private final String shopKey = unique("SHOP_KEY");
    private final String model = unique("smart");
    private final String orders = unique("Order");
    private final TestFlow intake = new TestFlow(unique("intake"));
    private final TestFlow legacy = new TestFlow(unique("legacy"));

    @BeforeAll
    static void start() throws IOException {
        server = OtherServer.with(Map.of(
                "SLUICE_DATA_DIR",
                App.DATA.resolve("production").toString(),
                "SLUICE_ADMIN_KEY",
                Ids.token(),
                "SLUICE_INSTALLATION_NAME",
                "Production"));
        production = server.admin();
        ADMIN.send(
                        "PUT",
                        "installations/" + PRODUCTION,
                        json("{url: '%s', key: '%s'}", production.address(), production.key()))
                .ok();
    }

    @AfterAll
    static void stop() {
        server.close();
        ADMIN.send("DELETE", "installations/" + PRODUCTION, null).is(204);
    }

    /** Gives the installation its own shop, key and model, and returns the shop. */
    private FakeServer setUp(Client installation, String says) {
        var shop = new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "application/json", "{}"));
        installation
                .send("PUT", "env/" + shopUrl, json("{value: '%s'}", shop.url()))
                .ok();
        installation
                .send("PUT", "secrets/" + shopKey, "{value: 'the-key-of-the-shop'}")
                .ok();
        installation
                .send(
                        "PUT",
                        "models/" + model,
                        json(
                                "{provider: 'openai-chat', model: 'fake', baseUrl: '%s/v1'}",
                                FakeModel.serving(FakeTurn.says(says)).url()))
                .ok();
        return shop;
    }

    private JsonNode intake() {
        return json("""
                {variables: [{name: 'said', type: 'string'}], nodes: [
                 {id: 'get', type: 'http', url: '{{ $env.%s }}/orders', headers: {Key: {secret: '%s'}}},
                 {id: 'agent', type: 'agent', model: '%s', task: 'Say where you are.', outputs: {lastMessage: 'said'}}]}""", shopUrl, shopKey, model);
    }

    private void applyOnTest(String properties, JsonNode... flows) {
        ADMIN.post(
                        "apply?createAccounts=true",
                        json(
                                "{format: 1, project: '%s', classes: [{name: '%s', properties: %s}], flows: %s}",
                                project, orders, properties, Json.of(flows)))
                .ok();
    }

    private static Client.Answer promote(String what, String query) {
        return ADMIN.post("installations/%s/promote?%s".formatted(PRODUCTION, query), what);
    }

    private static String asPlanned(JsonNode plan) {
        return "plan=" + plan.path("planId").stringValue();
    }

    @Test
    void aProjectGoesToProductionAndComesBack() {
        String whole = "{project: '%s'}".formatted(project);
        FakeServer testShop = setUp(ADMIN, "On test.");
        applyOnTest("[{name: 'title', type: 'string'}]", intake.document(intake()), legacy.document(json("{}")));
        FinishedRun.of(intake.run()).keepAs("asks the shop");

        assertThat(each(promote(whole, "dryRun=true").is(422).at("/plan/missing"), "name"))
                .containsExactlyInAnyOrder(shopUrl, shopKey, model);
        FakeServer realShop = setUp(production, "In production.");
        JsonNode first = promote(whole, "dryRun=true").ok();
        assertThat(changesIn(first))
                .containsExactlyInAnyOrder("create " + orders, "create " + intake.name(), "create " + legacy.name());
        assertThat(first.path("tests").findValuesAsString("passed")).containsExactly("true");
        production.post(intake.runs(), "{}").is(404);
        promote(whole, asPlanned(first)).ok();
        assertThat(intake.result(production, "{}").path("said").stringValue()).isEqualTo("In production.");
        assertThat(List.of(testShop.received().size(), realShop.received().size()))
                .containsExactly(1, 1);

        String robot = unique("robot");
        applyOnTest(
                "[{name: 'title', type: 'string'}, {name: 'note', type: 'string'}]",
                intake.document(
                        intake(),
                        json(
                                "{name: 'tick', runBy: ['%1$s'], triggers: [{type: 'schedule', cron: '* * * * * *', runAs: '%1$s'}]}",
                                robot)));
        intake.make("paused").ok();
        JsonNode second = promote(whole, "createAccounts=true&dryRun=true").ok();
        assertThat(changesIn(second))
                .containsExactlyInAnyOrder("update " + orders, "update " + intake.name(), "retire " + legacy.name());
        promote(whole, "createAccounts=true&" + asPlanned(second)).ok();
        production.post(legacy.runs(), "{}").is(404);
        production
                .post("classes/" + orders + "/objects", "{title: 'Skis', note: 'Gift wrap'}")
                .ok();
        Awaitility.await()
                .until(() -> each(production.items("runs?flow=" + intake.name()), "action")
                        .contains("tick"));

        production.post("projects/" + project + "/rollback", null).ok();
        assertThat(production.items("automations?flow=" + intake.name())).isEmpty();
        int runs = production.items("runs?flow=" + intake.name()).size();
        Awaitility.await()
                .during(Duration.ofMillis(2_200))
                .until(() -> production.items("runs?flow=" + intake.name()).size() == runs);
        legacy.result(production, "{}");
        assertThat(each(production.objects(orders), "note")).containsExactly("Gift wrap");
        assertThat(intake.result(production, "{}").path("said").stringValue()).isEqualTo("In production.");
        assertThat(ADMIN.items("audit?action=flow.promoted&search=" + project)).hasSize(2);
    }

    @Test
    void nothingIsAppliedUnlessBothSidesAreAsTheyWereShown() {
        TestFlow called = App.flow("{}");
        Function<String, JsonNode> version = text -> intake.document(json(
                "{description: '%s', nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}",
                text, called.name()));
        String one = "{flows: ['%s']}".formatted(intake.name());
        ADMIN.apply("flows", version.apply("Shown.")).ok();
        JsonNode shown = promote(one, "dryRun=true").ok();
        assertThat(changesIn(shown)).containsExactlyInAnyOrder("create " + intake.name(), "create " + called.name());
        assertThat(promote(one, "force=true").refused(422)).contains("dryRun=true");
        App.user("builder")
                .post("installations/%s/promote?dryRun=true".formatted(PRODUCTION), one)
                .is(403);

        ADMIN.apply("flows", version.apply("Changed here.")).ok();
        JsonNode newer = promote(one, asPlanned(shown)).is(409).path("plan");
        production.get("flows/" + intake.name() + "/draft").is(404);
        production
                .apply("flows", intake.document(json("{description: 'Changed there.'}")))
                .ok();
        JsonNode newest = promote(one, asPlanned(newer)).is(409).path("plan");
        promote(one, asPlanned(newest)).ok();
        assertThat(production.get("flows/" + intake.name() + "/export").text()).contains("Changed here.");
        assertThat(changesIn(promote(one, asPlanned(newest)).is(409).path("plan")))
                .isEmpty();
    }

    @Test
    void renamesTravelAndProductionsModelStays() {
        String saying = "{name: '%s', provider: 'scripted', turns: [{text: '%%s'}]}".formatted(model);
        ADMIN.apply("models", json(saying, "Test")).ok();
        production.apply("models", json(saying, "Production")).ok();
        JsonNode main = json(
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Go'}]}",
                orders, model);
        applyOnTest("[{name: 'a', type: 'string'}]", legacy.document(main));
        production.post("apply", ADMIN.get("export?project=" + project).ok()).ok();
        production.post("classes/" + orders + "/objects", "{a: 'Skis'}").ok();
        String renamed =
                "{name: '%s', renamedFrom: '%s', properties: [{name: '%s', renamedFrom: '%s', type: 'string'}]}";
        ADMIN.apply("classes", json(renamed, orders + "B", orders, "b", "a")).ok();
        ADMIN.apply("classes", json(renamed, orders + "C", orders + "B", "c", "b"))
                .ok();
        ADMIN.send("PATCH", "flows/" + legacy.name(), json("{name: '%s'}", intake.name()))
                .is(204);
        String one = "{flows: ['%s']}".formatted(intake.name());
        JsonNode plan =
                promote(one, asPlanned(promote(one, "dryRun=true").ok())).ok();
        assertThat(changesIn(plan)).containsExactly("update " + orders + "C", "update " + intake.name());
        assertThat(each(production.objects(orders + "C"), "c")).containsExactly("Skis");
    }

    @Test
    void anAgentOnTestRunsAFlowInProductionOnceItIsApproved() {
        production.send("PUT", "env/" + shopUrl, "{value: 'the real shop'}").ok();
        production
                .apply(
                        "flows",
                        intake.document(json(
                                "{variables: [{name: 'shop', type: 'string', default: '{{ $env.%s }}'}]}", shopUrl)))
                .ok();
        FakeModel asking = FakeModel.that(
                FakeTurn.calls("%s_%s-main".formatted(PRODUCTION, intake.name())), FakeTurn.says("Done."));
        JsonNode run = asking.flow(
                        "{tools: [{type: 'mcp', name: '%s', only: ['%s-main'], approval: 'person'}]}"
                                .formatted(PRODUCTION, intake.name()),
                        "{}")
                .start();
        Waits.forApprovals(ADMIN, run, 1);
        assertThat(production.items("runs?flow=" + intake.name())).isEmpty();
        Waits.approve(ADMIN, run);
        ADMIN.until("succeeded", run);
        assertThat(asking.results()).singleElement().asString().contains("the real shop");
        assertThat(production.items("runs?flow=" + intake.name())).hasSize(1);
    }

    @Test
    void anAdminSeesWhatIsMissingAndAPlanThatHasChangedAndThenPromotes() {
        ADMIN.send("PUT", "env/" + shopUrl, "{value: 'https://test.example'}").ok();
        production
                .apply("classes", json("{name: '%s', properties: [{name: 'old', type: 'string'}]}", orders))
                .ok();
        production
                .post("classes/" + orders + "/objects", "{old: 'Only in production'}")
                .ok();
        Consumer<String> publish = path -> applyOnTest(
                "[]",
                intake.document(json("{nodes: [{id: 'get', type: 'http', url: '{{ $env.%s }}/%s'}]}", shopUrl, path)));
        publish.accept("orders");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.visit("flows");
            screen.press("Promote");
            screen.choose(
                    screen.page.locator("vaadin-dialog[opened] vaadin-select").last(), "The project " + project);
            screen.sees("$env.%s is missing".formatted(shopUrl));
            screen.fits("promote-missing");
            screen.confirm("Promote");
            screen.sees("would refuse this");
            production
                    .send("PUT", "env/" + shopUrl, "{value: 'https://shop.example'}")
                    .ok();
            screen.press("Check again");
            Locator drop = screen.page.getByLabel("Delete the values and tests that would be lost there");
            Runnable agree = () -> {
                drop.check();
                screen.page
                        .locator("vaadin-dialog[opened] .plan:not(:has(.notice.danger))")
                        .waitFor();
            };
            drop.waitFor();
            screen.fits("promote-loss");
            assertThat(screen.page.locator(".plan").innerText()).contains("old").doesNotContain("=true");
            agree.run();
            publish.accept("invoices");
            screen.confirm("Promote");
            screen.sees(PRODUCTION + " refuses this");
            screen.page
                    .locator("vaadin-dialog[opened] .plan .notice.danger")
                    .first()
                    .waitFor();
            screen.fits("promote-changed");
            agree.run();
            production.get("flows/" + intake.name() + "/draft").is(404);
            screen.confirm("Promote");
            screen.sees("Promoted to " + PRODUCTION);
        }
        assertThat(production.get("flows/" + intake.name() + "/export").text()).contains("/invoices");
    }
}
