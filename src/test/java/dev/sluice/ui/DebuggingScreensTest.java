package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DebuggingScreensTest {
    private final Screen screen = Screen.ofAnAdmin();
    private final Set<String> down = ConcurrentHashMap.newKeySet();
    private final FakeServer shop = new FakeServer((request, exchange) -> FakeServer.send(
            exchange,
            down.contains(request.target()) ? 422 : 200,
            "application/json",
            json("{orders: [{id: 'A-7', customer: 'Ada', total: 19.90}, {id: 'A-8', customer: 'Grace', total: 250}]}")
                    .toString()));
    private final FakeModel model = FakeModel.that(FakeTurn.says("Refund it."));

    private final TestFlow flow = App.flow("""
            {variables: [{name: 'got', type: 'json'}, {name: 'advice', type: 'string'}, {name: 'note', type: 'string'}, {name: 'refund', type: 'json'}], nodes: [
              {id: 'fetch', label: 'Fetch orders', type: 'http', url: '%s/orders', into: 'got'},
              {id: 'judge', type: 'agent', model: '%s', task: 'Judge {{ got.body.orders }}', outputs: {lastMessage: 'advice'}},
              {id: 'note', label: 'Write the note', type: 'setVariable', variable: 'note', value: '{{ advice }} For '},
              {id: 'refund', label: 'Refund', type: 'http', method: 'POST', url: '%1$s/refunds', body: {note: '{{ note }}'}, into: 'refund'}]}""", shop.url(), model.name());

    @AfterEach
    void close() {
        screen.close();
    }

    private Locator section(String title) {
        return screen.page.locator("sluice-data:has(h3:text-is('%s'))".formatted(title));
    }

    private void select(String node, String title) {
        screen.node(node).click();
        assertThat(screen.page.locator(".step-panel:not([disabled]) h2")).hasText(title);
    }

    @Test
    void aValueIsDraggedIntoAFieldAndTheStepIsRunPinnedAndAnswered() {
        flow.result();
        screen.visit("flows/%s?action=main&node=note".formatted(flow.name()));
        assertThat(section("Given")).containsText("Refund it.");
        Locator others = section("Also available");
        assertThat(others.locator("th")).hasText(new String[] {"id", "customer", "total"});
        screen.shoot("step-data");

        others.locator("[data-binding='got.body.orders[1].customer']")
                .dragTo(
                        screen.setting("value").locator(".cm-content"),
                        new Locator.DragToOptions().setTargetPosition(250, 10));
        flow.untilDraftHas("nodes/2/value", "{{ advice }} For {{ got.body.orders[1].customer }}");
        others.getByText("Tree").click();
        assertThat(others.locator("table")).hasCount(0);

        screen.press("Run this step");
        assertThat(section("Changed")).containsText("Refund it. For Grace");

        screen.press("Edit result");
        screen.field("note").fill("Not JSON");
        screen.confirm("Pin");
        screen.sees("note: ");
        screen.field("note").fill("\"A pinned note\"");
        screen.confirm("Pin");
        assertThat(section("Pinned result")).containsText("A pinned note");
        assertThat(screen.node("note").getByLabel("pinned")).isVisible();

        select("refund", "Refund");
        screen.press("Run from here");
        assertThat(section("Request, held back")).containsText("A pinned note");
        screen.press("Answer the call");
        screen.field("Answer").fill("{\"status\": 201, \"body\": {\"id\": \"R-1\"}}");
        screen.shoot("step-answer");
        screen.confirm("Pin");
        assertThat(section("Pinned answer")).containsText("R-1");
        screen.press("Run this step");
        assertThat(section("Changed")).containsText("R-1");
        screen.shoot("step-answered");
        screen.fits("step-panel");

        screen.press("Unpin");
        assertThat(section("Pinned answer")).hasCount(0);
        assertThat(model.requests()).hasSize(1);
        assertThat(shop.received()).hasSize(2);
    }

    @Test
    void aFailedRunShowsItsRequestAndIsContinued() {
        down.add("/refunds");
        String run = flow.run().path("id").stringValue();
        screen.visit("runs?run=" + run);
        assertThat(section("Request")).containsText("Refund it. For");
        assertThat(section("Answer")).containsText("422");
        screen.shoot("run-step-data");
        screen.fits("run-step-data");

        down.clear();
        screen.press("Continue");
        screen.confirm("Continue");
        screen.sees("earlier run · 200");
        flow.untilRuns("failed", "succeeded");
        screen.shoot("run-continued");
        assertThat(model.requests()).hasSize(1);
        assertThat(shop.received().stream().map(FakeServer.Received::target))
                .containsExactly("/orders", "/refunds", "/refunds");

        screen.follow("runs?run=" + run);
        screen.sees("The run that continues it");
        screen.page.getByText("Show in designer").last().click();
        assertThat(screen.page.locator(".step-panel")).containsText("answered 422");
    }
}
