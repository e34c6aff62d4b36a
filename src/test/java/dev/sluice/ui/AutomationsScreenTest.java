package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;

import com.microsoft.playwright.Locator;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AutomationsScreenTest {
    @Test
    void resumingAsksWhatToDoWithTheRunsThatWereHeldBack() {
        String robot = App.account();
        String things = App.objectClass("{permissions: [{role: '%s', operations: ['read']}]}".formatted(robot));
        TestFlow flow = App.triggered(robot, "{type: 'dataChange', class: '%s'}".formatted(things), "{}");
        flow.make("paused").ok();
        App.ADMIN.post("classes/" + things + "/objects", "{}").ok();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/automations?flow=" + flow.name());
            screen.page
                    .locator(".automation")
                    .filter(new Locator.FilterOptions().setHasText(flow.name()))
                    .getByText("Resume")
                    .click();
            screen.sees("It has 1 queued run from while it was off");
            screen.page.getByText("Skip them").click();
            screen.shoot("held-runs");
            screen.confirm("Turn on");
            flow.untilRuns("skipped");
        }
    }

    @Test
    void aKeyIsSetInTheDesignerAndARunSaysThatItWaitsForIt() {
        TestFlow flow = App.flow("{oneAtATime: 'stock', nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}");
        flow.run();
        JsonNode second = flow.run();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/runs?run=" + second.path("id").stringValue());
            screen.sees("The run that had it");
            screen.shoot("waiting-its-turn");

            screen.page.navigate("/flows/" + flow.name());
            screen.page.getByText("Called through the API").click();
            assertThat(screen.setting("oneAtATime")).containsText("stock");
            screen.shoot("one-at-a-time");
        }
    }

    @Test
    void aPollingTriggerIsMadeInTheDesignerAndShowsWhyItFails() {
        String robot = App.account();
        String key = Documents.unique("KEY");
        App.ADMIN.send("PUT", "secrets/" + key, "{value: 'shop-key'}").ok();
        var shop = new FakeServer((_, exchange) -> FakeServer.send(exchange, 503, "text/plain", "closed"));
        TestFlow flow = App.flow("{runBy: ['%s']}", robot);
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/" + flow.name());
            screen.menu("Add a trigger", "New orders");
            screen.setting("url").locator("input, textarea").first().fill(shop.url());
            screen.keys("Tab");
            flow.untilDraftHas("triggers/0/url", shop.url());
            screen.choose(screen.setting("key").locator("vaadin-select"), key);
            screen.choose(screen.setting("runAs").locator("vaadin-select"), robot);
            flow.untilDraftHas("triggers/0/runAs", robot);
            assertThat(screen.setting("everySeconds")).isVisible();
            screen.shoot("polling");
            screen.press("Publish");
            screen.confirm("Publish");
            screen.sees("See its state");
            Clocks.untilPolled(flow);
            screen.page.getByText("See its state").click();

            assertThat(screen.page.locator(".automation"))
                    .containsText("Its last poll failed: 127.0.0.1 answered 503.");
            screen.press("Pause");
            assertThat(screen.page.locator(".automation")).containsText("Paused");
        }
    }

    @Test
    void aScheduleIsMadeInTheDesignerAndThenPausedRunAndArchived() {
        String robot = App.account();
        TestFlow child = App.flow("{runBy: ['%s']}", robot);
        TestFlow flow = App.flow(
                "{runBy: ['%s'], nodes: [{id: 'go', type: 'runFlow', flow: '%s', action: 'main', async: true}]}",
                robot, child.name());
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/" + flow.name());
            screen.menu("Add a trigger", "Schedule");
            screen.choose(screen.setting("cron").locator("vaadin-select"), "One time only");
            screen.field("At").fill("2099-03-29 02:30");
            screen.setting("timeZone").locator("input").fill("oslo");
            screen.keys("Enter");
            assertThat(screen.setting("triggers/0/params")).isVisible();
            screen.sees("Sun 29 Mar 2099, 03:00 (GMT+2)");
            screen.choose(screen.setting("cron").locator("vaadin-select"), "Every morning at 7");
            flow.untilDraftHas("triggers/0/cron", "0 7 * * *");
            screen.choose(screen.setting("runAs").locator("vaadin-select"), robot);
            assertThat(screen.page.locator(".times span:not(.caption)")).hasCount(5);
            screen.shoot("schedule");
            screen.press("Publish");
            screen.confirm("Publish");
            screen.page.getByText("See its state").click();

            Locator row = screen.page.locator(".automation");
            assertThat(row).containsText("Every morning at 7 (Europe/Oslo)");
            screen.press("Pause");
            assertThat(row).containsText("Paused");
            screen.press("Resume");
            assertThat(row).containsText("Idle");
            screen.menu("More for Every morning at 7 (Europe/Oslo)", "Run now");
            assertThat(row).containsText("Last run succeeded");
            screen.shoot("automations");
            screen.menu("More for Every morning at 7 (Europe/Oslo)", "Archive");
            screen.confirm("Archive");
            assertThat(row).containsText("Archived");

            row.locator(".fact a").click();
            screen.sees("Of one automation");
            screen.press("Children");
            screen.page.locator(".workspace .run-entry").click();
            screen.sees("Parent run");
            assertThat(screen.page.locator(".run-head h2")).containsText(child.name());
        }
    }

    @Test
    void itsOwnerHearsThatOneWasDisabled() {
        Client owner = App.user("admin");
        String robot = App.account();
        var flow = new TestFlow(unique("flow"));
        owner.apply(
                        "flows",
                        flow.document(json(
                                "{runBy: ['%s'], triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: '%s', allowOverlap: true}], nodes: [{id: 'no', type: 'throw', code: 'sold_out', message: 'Nothing is left.'}]}",
                                robot, robot)))
                .ok();
        try (Screen screen = Screen.signedIn(owner)) {
            for (int i = 0; i < 5; i++) Clocks.tick(flow);
            screen.page.navigate("/automations?flow=" + flow.name());
            screen.sees("5 failed in a row");
            screen.press("Notifications, 2 unread");
            screen.sees("Sold out");
            screen.shoot("notifications");
            screen.page.getByText("was disabled").click();
            screen.sees("Nothing is left.");
            assertThat(screen.button("Notifications")).isVisible();
            screen.page.navigate("/automation");
            screen.sees("There is no page at this address");
        }
    }
}
