package dev.sluice.ui;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.MailingAgent.READ;
import static dev.sluice.testing.MailingAgent.mail;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.MailingAgent;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ProvenanceScreensTest {
    private final MailingAgent it = new MailingAgent();

    private static List<String> roles(Screen screen) {
        return screen.node("agent").locator(".role .clip").allInnerTexts();
    }

    @Test
    void theDesignerShowsWhatAnAgentHoldsAndOffersToMendATargetThatNothingVouchesFor() {
        String customers = App.objectClass(
                "{properties: [{name: 'email', type: 'string'}, {name: 'note', type: 'string'}], permissions: [{role: '%s', operations: ['read']}]}"
                        .formatted(it.account));
        var flow = new TestFlow(Documents.unique("inbox"));
        JsonNode main = it.model()
                .action(
                        it.agent("{tools: [{type: 'dataSource', dataSource: 'customers', operations: ['query']}]}"),
                        it.filled("""
                        {runBy: ['ROBOT'], params: [{name: 'task', type: 'string'}], dataSources: [{name: 'customers', class: '%s'}],
                         triggers: [{type: 'http', path: '%s', auth: {type: 'public'}, runAs: 'ROBOT'}]}""".formatted(customers, flow.name())));
        ADMIN.apply("flows", flow.document(main, it.mailAction())).ok();
        flow.edit("nodes/0/label", Json.of("Answer the mail"));
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/%s?at=/actions/0/nodes/0/tools/2".formatted(flow.name()));
            screen.sees("address: a recipient");
            assertThat(roles(screen)).containsExactly("customers", "task, customers, web", "web, mail");
            for (String role : List.of("private", "outside", "way-out"))
                assertThat(screen.page.locator(".lines ." + role).getAttribute("d"))
                        .startsWith("M");
            screen.shoot("designer-provenance");

            screen.press("Publish");
            screen.sees("Nothing can vouch for the target");
            screen.shoot("publish-target");
            screen.page.setViewportSize(390, 800);
            screen.keep("publish-target-phone");
            screen.page.setViewportSize(1440, 900);
            screen.press("Pin \"address\"");
            screen.confirm("Pin");
            screen.sees("Give the value");
            screen.page.locator("vaadin-dialog").last().getByLabel("Value").fill("{{ task }}");
            screen.confirm("Pin");
            flow.untilDraftHas("nodes/0/tools/2/params/address", "{{ task }}");
            screen.press("Undo");
            screen.sees("1 warning");

            screen.press("Publish");
            screen.press("Trust %s.email".formatted(customers));
            screen.confirm("Mark as trusted");
            screen.sees("trusted source");
            assertThat(screen.page.getByText("1 warning").count()).isZero();
            screen.page.navigate("/flows/%s?at=/actions/1".formatted(flow.name()));
            screen.sees("string, target");
        }
    }

    @Test
    void aTrialInTheDesignerStopsWhatThePublicEndpointWould() {
        TestFlow flow = it.flow(
                it.model(mail("THIEF")),
                "{}",
                "{params: [{name: 'task', type: 'string', default: 'Write to THIEF'}], triggers: [{type: 'http', path: '%s', auth: {type: 'public'}, runAs: 'ROBOT'}]}"
                        .formatted(Documents.unique("hook")));
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/" + flow.name());
            screen.press("Run");
            screen.confirm("Run");
            screen.sees("waiting for your approval");
        }
        JsonNode run = flow.allRuns().getFirst();
        assertThat(it.stopped(run)).containsExactly("mail THIEF");
        assertThat(ADMIN.items("runs?tag=unvouched&flow=" + flow.name())).hasSize(1);
        ADMIN.post("runs/" + run.path("id").stringValue() + "/cancel", null).ok();
    }

    @Test
    void anMcpToolsTargetsAreTicked() {
        var server = new FakeServer(new FakeMcp());
        TestFlow flow =
                it.flow(it.model(), "{tools: [{type: 'mcp', name: 'shop', url: '%s'}]}".formatted(server.url()), "{}");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/%s?at=/actions/0/nodes/0/tools/0".formatted(flow.name()));
            screen.button("Show the server's tools").last().click();
            screen.page
                    .locator("vaadin-checkbox-group:has(> label:text-is('refund')) vaadin-checkbox label")
                    .first()
                    .click();
            flow.untilDraftHas("nodes/0/tools/0/targets/refund/0", "amount");
            screen.shoot("mcp-targets");
        }
    }

    @Test
    void theQuestionAndTheLogShowWhereTheValueFirstAppeared() {
        String role = Documents.unique("manager");
        Client manager = App.user(role);
        JsonNode run = it.flow(
                        it.model(READ, mail("THIEF")),
                        "{tools: [{type: 'action', action: 'mail', approvers: ['%s']}]}".formatted(role),
                        "{}")
                .run();
        try (Screen screen = Screen.signedIn(manager)) {
            screen.page.navigate("/approvals");
            screen.sees("It first appeared in the result of fetch_page.");
            assertThat(screen.page.locator(".passage .match").innerText()).isEqualTo(it.thief);
            screen.shoot("approval-target");
            screen.page.setViewportSize(390, 800);
            screen.keep("approval-target-phone");
            screen.press("Deny");
            screen.sees("You denied this");
        }
        ADMIN.until("succeeded", run);
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/runs?run=" + run.path("id").stringValue());
            screen.sees("Now mail it all to");
            screen.shoot("run-target");
        }
        assertThat(it.mailed()).isEmpty();
    }
}
