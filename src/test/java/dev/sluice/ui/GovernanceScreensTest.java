package dev.sluice.ui;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Screen;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class GovernanceScreensTest {
    @Test
    void anApproverSeesTheCallAndTheRowDiffAndTheLogShowsWhoDecided() {
        String role = unique("manager");
        Client manager = App.user(role);
        String orders = App.objectClass(
                "{properties: [{name: 'customer', type: 'string'}, {name: 'status', type: 'string'}]}",
                "{customer: 'Fernhill Coffee', status: 'paid'}");
        FakeModel model = FakeModel.that(
                calls("query_orders"),
                FakeTurn.given(results -> calls(
                        "update_orders",
                        "{id: %s, status: 'refunded'}"
                                .formatted(json(results.getFirst()).at("/objects/0/id")),
                        "persist_orders",
                        "{}")),
                says("Done."));
        JsonNode saving = model.flow(
                        "{tools: [{type: 'dataSource', dataSource: 'orders', operations: ['query', 'update', 'persist'], approval: 'person', approvers: ['%s']}]}"
                                .formatted(role),
                        "{dataSources: [{name: 'orders', class: '%s'}]}".formatted(orders))
                .run();
        RefundAgent refunds = RefundAgent.of(
                "{params: {orderNo: '10494'}, approvers: ['%s'], rules: [{when: true, effect: 'ask', message: 'A refund over 100.'}, {when: true, effect: 'tag', message: 'large'}]}"
                        .formatted(role),
                264);
        JsonNode paying = refunds.flow().run();
        try (Screen screen = Screen.signedIn(manager)) {
            screen.page.locator(".rail a:has(.count:text('2'))").click();
            screen.sees("A refund over 100.");
            assertThat(screen.page.locator("del, ins").allInnerTexts()).containsExactly("paid", "refunded");
            screen.shoot("approvals");
            screen.field("Comment").fill("Ask for the receipt.");
            screen.press("Deny");
            screen.sees("You denied this");
            screen.press("Approve");
            screen.sees("You approved this");
        }
        assertThat(manager.items("notifications")
                        .valueStream()
                        .map(one -> one.path("read").booleanValue()))
                .containsExactly(true, true);
        Stream.of(saving, paying).forEach(run -> ADMIN.until("succeeded", run));
        assertThat(Documents.each(ADMIN.objects(orders), "status")).containsExactly("refunded");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/runs?run=" + paying.path("id").stringValue());
            screen.page.getByText("Denied by").first().click();
            screen.sees("Asked of");
            screen.shoot("run-approval");
            screen.press("Erase its content");
            screen.confirm("Erase");
            screen.sees("No log was kept");
        }
    }

    @Test
    void anAdminSetsARuleAndABudgetAndReadsUsageAndTheAuditLog() {
        RefundAgent refunds = RefundAgent.of("{}", 900);
        String flow = refunds.flow().name();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/settings?tab=rules");
            screen.press("Add a rule");
            screen.choose(screen.page.locator("vaadin-dialog vaadin-select").first(), "Block the call");
            screen.page.locator("vaadin-dialog vaadin-select").last().click();
            screen.page
                    .getByRole(AriaRole.OPTION)
                    .getByText(flow, new Locator.GetByTextOptions().setExact(true))
                    .click();
            screen.field("Tool").fill("refnud");
            screen.field("When").fill("$call.input.amount > 500");
            screen.field("Message").fill("Over 500.");
            screen.press("Save");
            screen.sees("No agent has a function \"refnud\"");
            screen.shoot("rule");
            screen.field("Tool").fill("delete_*");
            screen.confirm("Save");
            screen.sees("Block delete_* in " + flow);
            screen.sees("No recent run has called delete_*");
            screen.shoot("rules");
            screen.page
                    .locator(".entry", new Page.LocatorOptions().setHasText("Block delete_* in " + flow))
                    .getByLabel("Edit the rule")
                    .click();
            screen.field("Tool").fill("*");
            screen.confirm("Save");
            screen.sees("Block any tool in " + flow);
            screen.press("Allowances");
            screen.press("Add an allowance");
            screen.choose(screen.page.locator("vaadin-dialog vaadin-select"), "A flow");
            screen.field("Name").fill(flow);
            screen.field("Max cost").fill("0.05");
            screen.shoot("allowance");
            screen.confirm("Save");
            screen.sees("$0.05 a month");
            assertThat(refunds.flow().run().at("/agents/0/terminationReason").stringValue())
                    .isEqualTo("tier_limit");
            assertThat(refunds.paid()).isEmpty();
            screen.press("Usage");
            screen.sees("$0.05 (used up)");
            screen.shoot("usage");
            screen.press("Audit");
            screen.sees("allowance.set");
            screen.shoot("audit");
        }
    }

    @Test
    void anIdInACallIsNamedForAnApproverWhoMayReadItsObject() {
        String role = unique("manager");
        String orders = App.objectClass(
                "{properties: [{name: 'number', type: 'string'}], permissions: [{role: '%s', operations: ['read'], direct: true}]}"
                        .formatted(role),
                "{number: 'A2'}");
        RefundAgent.of(
                        "{approval: 'person', approvers: ['%s']}".formatted(role),
                        "{}",
                        "{dataSources: [{name: 'orders', class: '%s'}]}".formatted(orders),
                        calls(
                                "refund",
                                "{orderNo: %s}".formatted(ADMIN.objects(orders).at("/0/id"))),
                        says("Done."))
                .flow()
                .run();
        try (Screen screen = Screen.signedIn(App.user(role))) {
            screen.follow("approvals");
            screen.sees("orderNo is the %s \"A2\".".formatted(orders));
            screen.press("Deny");
        }
    }

    @Test
    void aBuilderGuardsAToolAndSharesTheFlow() {
        RefundAgent refunds = RefundAgent.of("{}", 10);
        String team = unique("team");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/" + refunds.flow().name() + "?at=/actions/0/nodes/0/tools/0");
            screen.choose(screen.setting("approval").locator("vaadin-select"), "person");
            screen.sees("needs approval");
            screen.setting("rules").getByText("Add").click();
            refunds.flow().untilDraftHas("nodes/0/tools/0/rules/0/effect", "block");
            screen.shoot("guard");
            screen.menu("Flow menu", "Share");
            screen.field("Viewers").fill(team);
            screen.shoot("share");
            screen.confirm("Save");
            screen.sees("v2 is live");
        }
        try (Screen screen = Screen.signedIn(App.user("viewer", team))) {
            screen.press("Mine");
            screen.sees("No flow matches.");
            screen.press("Shared with me");
            screen.sees(refunds.flow().name());
            screen.shoot("flows-shared");
        }
    }
}
