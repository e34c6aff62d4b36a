package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeOAuth;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReachScreensTest {
    private final Screen screen = Screen.ofAnAdmin();

    @AfterEach
    void close() {
        screen.close();
    }

    @Test
    void aServerIsConnectedSignedInAtAndItsToolsAreTicked() {
        var provider = new FakeOAuth();
        String name = unique("shop");
        screen.page.navigate("/settings?tab=connections");
        screen.press("Connect a server");
        screen.field("Name").fill(name);
        screen.field("URL").fill(provider.url());
        screen.choose(screen.page.locator("vaadin-dialog vaadin-select"), "OAuth");
        screen.sees("Client id");
        screen.shoot("mcp-server");
        screen.confirm("Save");
        screen.sees(provider.url());

        FakeModel model = FakeModel.that(says("Done."));
        TestFlow flow = model.flow("{tools: [{type: 'mcp', name: '%s'}]}".formatted(name), "{}");
        String link = ADMIN.events(flow.run(), "warning")
                .getFirst()
                .path("message")
                .stringValue()
                .replaceFirst(".*https://sluice.example", "");
        Assertions.assertThat(model.toolNames()).containsExactly(name + "_connect");
        screen.page.navigate(link);
        screen.press("Sign in at " + name);
        screen.page.getByText("Allow orders").click();
        screen.sees(name + " is connected");
        screen.shoot("connected");

        screen.page.navigate("/flows/%s?at=/actions/0/nodes/0/tools/0".formatted(flow.name()));
        screen.button("Show the server's tools").first().click();
        screen.page
                .getByText("refund", new com.microsoft.playwright.Page.GetByTextOptions().setExact(true))
                .click();
        flow.untilDraftHas("nodes/0/tools/0/only/1", "who-am-i");
        screen.shoot("mcp-tools");
    }

    @Test
    void anHttpToolIsTriedAndAddedAndAnApiIsImported() {
        var shop = new FakeServer((_, exchange) -> {
            if (exchange.getRequestURI().getPath().endsWith("/orders/7"))
                FakeServer.send(exchange, 200, "application/json", "{\"state\":\"shipped\"}");
            else FakeServer.send(exchange, 404, "text/plain", "No such path");
        });
        TestFlow flow = FakeModel.that(says("Done.")).flow("{}", "{}");
        screen.page.navigate("/flows/" + flow.name());
        screen.page.getByText("Add tool").first().click();
        screen.page.locator("vaadin-dialog").getByText("HTTP request").click();
        screen.sees("Add an HTTP tool");
        screen.field("Name").fill("find_order");
        screen.field("Description").fill("Finds an order.");
        screen.field("URL").fill(shop.url() + "/order/{number}");
        screen.confirm("Test");
        screen.field("number (required)").fill("7");
        screen.confirm("Test");
        screen.sees("No such path");
        screen.field("URL").fill(shop.url() + "/orders/{number}");
        screen.field("Description").click();
        screen.confirm("Test");
        screen.sees("shipped");
        screen.shoot("http-tool");
        screen.confirm("Add the tool");
        flow.untilDraftHas("nodes/0/tools/0/action", "find_order");

        String name = unique("pets");
        screen.page.navigate("/flows");
        screen.press("Import an API");
        screen.upload("notes.txt", "Not an API".getBytes(UTF_8));
        screen.upload(
                "pets.yaml",
                json("{openapi: '3.1.0', servers: [{url: 'https://pets.example'}], paths: {'/pets': {get: {summary: 'Lists the pets'}, post: {summary: 'Adds a pet'}}}}")
                        .toString()
                        .getBytes(UTF_8));
        screen.page.getByText("GET /pets").click();
        screen.sees("1 chosen");
        screen.field("Name").fill(name);
        screen.shoot("openapi");
        screen.confirm("Import");
        assertThat(screen.node("request")).containsText("pets.example/pets");
    }

    @Test
    void aToolThatAServerAddedIsTickedInTheFlowsMenu() {
        var shop = new FakeMcp();
        String name = FakeMcp.connect(new FakeServer(shop).url(), "{}");
        TestFlow flow =
                FakeModel.that(says("Done.")).flow("{tools: [{type: 'mcp', name: '%s'}]}".formatted(name), "{}");
        shop.added.add("wipe");
        flow.result();

        screen.page.navigate("/flows/" + flow.name());
        screen.menu("Flow menu", "MCP tools");
        screen.page.locator("vaadin-dialog").getByText("wipe").click();
        screen.shoot("mcp-tool-list");
        screen.confirm("Save");
        assertThat(screen.page.locator("vaadin-dialog")).hasCount(0);
        Assertions.assertThat(ADMIN.items("flows/" + flow.name() + "/mcp-tools")
                        .at("/0/allowed")
                        .toString())
                .contains("wipe");
    }
}
