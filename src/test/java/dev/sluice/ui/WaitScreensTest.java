package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Edited approvals, callbacks and alerts, at a phone's width and a laptop's. */
class WaitScreensTest {
    @Test
    void anApproverEditsFillsInAndAnswersManyAtOnce() {
        String role = unique("manager");
        String byManager = "approval: 'person', approvers: ['%s']".formatted(role);
        String teams = App.objectClass(
                "{properties: [{name: 'name', type: 'string'}], permissions: [{role: '%s', operations: ['read']}]}"
                        .formatted(role),
                "{name: 'Billing'}");
        try (Screen screen = Screen.signedIn(App.user(role))) {
            for (int width : List.of(390, 1280)) {
                JsonNode asking = App.flow("""
                        {label: 'Answer a ticket', variables: [{name: 'reply', type: 'string', default: 'Dear customer, no.'}, {name: 'days', label: 'Days of grace', type: 'integer'},
                         {name: 'team', type: 'reference', class: '%s'}],
                         nodes: [{id: 'ask', type: 'approval', message: 'Send this reply?', edit: ['reply', 'days', 'team'], approvers: ['%s']}]}""", teams, role).run();
                RefundAgent refunds = RefundAgent.of("{%s}".formatted(byManager), 900);
                JsonNode paying = refunds.flow().run();
                String orders = App.objectClass(
                        "{properties: [{name: 'item', type: 'string'}, {name: 'quantity', type: 'integer'}]}");
                JsonNode saving = FakeModel.that(
                                calls(
                                        "create_s",
                                        "{item: 'Beans', quantity: 50}",
                                        "create_s",
                                        "{item: 'Cups', quantity: 8}",
                                        "persist_s",
                                        "{}"),
                                says("Done."))
                        .flow(
                                "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'persist'], %s}]}"
                                        .formatted(byManager),
                                "{dataSources: [{name: 's', label: 'orders', class: '%s'}]}".formatted(orders))
                        .run();
                screen.page.setViewportSize(width, 1500);
                screen.visit("approvals");
                screen.field("Reply").fill("Dear customer, yes.");
                screen.choose(screen.page.getByRole(AriaRole.COMBOBOX), "Billing");
                screen.press("Edit before approving");
                screen.press("Edit: Create %s “Beans”".formatted(orders));
                screen.field("Quantity").fill("5");
                screen.press("Edit before approving");
                screen.field("Amount").fill("450");
                screen.press("Select all");
                screen.shoot("approvals-edited-" + width);
                screen.fits("approvals-edited");
                screen.press("Approve selected");
                screen.sees("Your answer was not taken. Days of grace is required.");
                screen.field("Days of grace (required)").fill("3");
                screen.press("Approve selected");

                assertThat(ADMIN.until("succeeded", asking).path("result"))
                        .isEqualTo(json(
                                "{reply: 'Dear customer, yes.', days: 3, team: %s}",
                                ADMIN.objects(teams).at("/0/id")));
                Stream.of(paying, saving).forEach(run -> ADMIN.until("succeeded", run));
                assertThat(refunds.paid()).containsExactly(450);
                assertThat(Documents.each(ADMIN.objects(orders), "quantity")).containsExactlyInAnyOrder("5", "8");
            }
        }
    }

    @Test
    void aVisitorFillsInWhatANodeAsksInTheWidget() {
        FakeModel model = FakeModel.that(says("Noted."));
        TestChat chat = TestChat.of(model, "{auth: {type: 'public'}}", "{}", """
                {variables: [{name: 'size', type: 'enum', values: ['S', 'M']}, {name: 'count', type: 'integer', default: 1}],
                 nodes: [{id: 'ask', type: 'approval', message: 'Which shirt?', edit: ['size', 'count']}]}""");
        try (var screen = new Screen()) {
            screen.page.navigate(WidgetTest.site("<sluice-chat chat='%s'></sluice-chat>".formatted(chat.name()))
                    .url());
            screen.field("Message").fill("A shirt, please");
            screen.keys("Enter");
            screen.page.getByLabel("Count").fill("2");
            screen.press("Approve");
            assertThat(screen.page.getByLabel("Size")).isFocused();
            screen.page.getByLabel("Size").selectOption("M");
            screen.shoot("widget-edited");
            screen.fits("widget-edited");
            screen.press("Approve");
            assertThat(chat.flow()
                            .untilRuns("succeeded")
                            .getFirst()
                            .path("result")
                            .toString())
                    .contains("\"size\":\"M\"", "\"count\":2");
        }
    }

    @Test
    void aCallbackIsConfirmedFromALinkAndTheFailureThatFollowsAlertsAnAdmin() {
        FakeServer partner = RefundAgent.newBank();
        try (Screen screen = Screen.ofAnAdmin()) {
            for (int width : List.of(390, 1280)) {
                TestFlow flow =
                        App.triggered(App.account(), "{type: 'schedule', cron: '0 0 1 1 *'}", """
                        {variables: [{name: 'back', type: 'string'}], nodes: [
                         {id: 'wait', type: 'callback', url: 'back', nodes: [{id: 'tell', type: 'http', method: 'POST', url: '%s', body: {to: '{{ back }}'}}]},
                         {id: 'no', type: 'throw', code: 'out_of_stock'}]}""", partner.url());
                ADMIN.send(
                                "PATCH",
                                "flows/%s/sharing".formatted(flow.name()),
                                json("{owners: ['%s']}", screen.user().name()))
                        .ok();
                Clocks.tick(flow);
                String run = flow.untilRuns("waiting").getFirst().path("id").stringValue();
                screen.page.setViewportSize(width, 800);
                screen.visit("runs?run=" + run);
                screen.sees("Waits for a callback until");
                screen.shoot("run-callback-" + width);

                screen.page.navigate(URI.create(partner.received()
                                        .getLast()
                                        .json()
                                        .path("to")
                                        .stringValue())
                                .getPath() + "?answer=yes");
                screen.shoot("callback-" + width);
                screen.button("Confirm").click();
                screen.sees("Your answer has been received.");
                flow.untilRuns("failed");

                screen.visit("home");
                screen.page
                        .getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Notifications"))
                        .click();
                screen.sees("“Out of stock”");
                screen.shoot("alert-" + width);
                screen.page
                        .getByText("%s / main has failed".formatted(flow.name()))
                        .click();
                screen.page.getByText("Waits for a callback").click();
                assertThat(screen.page.locator(".step-detail"))
                        .containsText(Pattern.compile("answer.*yes", Pattern.DOTALL));
            }
        }
    }
}
