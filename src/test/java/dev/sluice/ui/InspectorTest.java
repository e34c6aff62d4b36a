package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** The fields: bindings, code, names and the values of the last run. */
class InspectorTest {
    private final TestFlow flow = App.flow("""
            {params: [{name: 'order', type: 'json'}], variables: [{name: 'total', type: 'decimal'}],
             nodes: [{id: 'sum', type: 'runCode', code: 'return order.lines.length;', into: 'total'},
                     {id: 'each', type: 'forEach', items: '{{ order.lines }}', nodes: [{id: 'say', type: 'log', message: 'A line'}]}]}""");

    private Screen open(TestFlow shown, String node) {
        Screen screen = Screen.ofAnAdmin();
        screen.page.navigate("/flows/" + shown.name() + "?action=main&node=" + node);
        return screen;
    }

    @Test
    void aBindingCompletesFromTheLastRunAndShowsItsValue() {
        try (Screen screen = open(flow, "say")) {
            screen.press("Run");
            screen.field("order").fill("{\"lines\": [{\"sku\": \"K-1\", \"price\": 19.5}]}");
            screen.shoot("params");
            screen.confirm("Run");
            assertThat(screen.node("say").locator(".status")).hasAttribute("aria-label", "succeeded");

            screen.page.reload();
            screen.field("Message").fill("");
            screen.field("Message").pressSequentially("Sold {{item.s");
            Locator offered =
                    screen.page.getByRole(AriaRole.OPTION).filter(new Locator.FilterOptions().setHasText("item.sku"));
            assertThat(offered).containsText("\"K-1\"");
            offered.click();
            screen.page.keyboard().type(" for {{ item.price * 2 }}");
            assertThat(screen.setting("message").locator(".preview")).containsText("Sold K-1 for 39");
            screen.shoot("binding");

            screen.page.keyboard().type(" {{ nope }}!");
            assertThat(screen.page.locator(".pill.broken"))
                    .hasAttribute("title", Pattern.compile("Nothing is called nope"));
            assertThat(screen.node("say").locator(".callout")).containsText("Nothing is called nope");
            screen.shoot("broken");
            screen.field("Message").fill("Mended");
            flow.untilDraftHas("nodes/1/nodes/0/message", "Mended");

            screen.press("Run");
            assertThat(screen.field("order")).hasValue(Pattern.compile("K-1"));
        }
    }

    @Test
    void codeIsColouredCompletedAndChecked() {
        try (Screen screen = open(flow, "sum")) {
            assertThat(screen.setting("code").locator(".token-word")).hasText("return");
            screen.field("Code").fill("");
            screen.field("Code").pressSequentially("return tot");
            screen.page.getByRole(AriaRole.OPTION).getByText("total").click();
            flow.untilDraftHas("nodes/0/code", "return total");
            screen.page.keyboard().type(" +* 2");
            assertThat(screen.setting("code").locator(".trouble")).containsText("Expected");
            screen.shoot("code");
        }
    }

    @Test
    void aRenameIsFollowedOrRefusedAtItsField() {
        try (Screen screen = open(flow, "sum")) {
            screen.page.locator("[data-drag='tool:param:order']").click();
            screen.field("Name").fill("total");
            screen.keys("Tab");
            screen.sees("Something else here is already called total.");

            screen.field("Name").fill("basket");
            screen.keys("Tab");
            assertThat(screen.node("each").locator(".pill")).hasText("basket.lines");
            flow.untilDraftHas("nodes/0/code", "return basket.lines.length;");
            screen.shoot("param");
            screen.press("Undo");
            flow.untilDraftHas("nodes/1/items", "{{ order.lines }}");
            flow.untilDraftHas("params/0/name", "order");
        }
    }

    @Test
    void aChoiceTakesABindingAndAHeaderASecret() {
        String secret = Documents.unique("TOKEN");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'hush'}").ok();
        TestFlow calling = App.flow(
                "{params: [{name: 'verb', type: 'string'}], nodes: [{id: 'call', type: 'http', url: 'https://example.com', headers: {Authorization: ''}}]}");
        try (Screen screen = open(calling, "call")) {
            screen.press("Type a binding for method");
            screen.field("Method").fill("{{ verb }}");
            calling.untilDraftHas("nodes/0/method", "{{ verb }}");

            screen.press("Use a secret for Authorization");
            screen.choose(screen.setting("headers").locator("vaadin-select"), secret);
            calling.untilDraftHas("nodes/0/headers/Authorization/secret", secret);
            screen.field("Prefix").fill("Bearer ");
            calling.untilDraftHas("nodes/0/headers/Authorization/prefix", "Bearer ");
            Assertions.assertThat(calling.draft().path("problems")).isEmpty();
        }
    }

    @Test
    void aTickDoesNotCarryOverToAMarkedNamesake() {
        String plain =
                App.objectClass("{properties: [{name: 'email', type: 'string'}, {name: 'title', type: 'string'}]}");
        String marked = App.objectClass(
                "{properties: [{name: 'email', type: 'string', gdpr: 'personal'}, {name: 'title', type: 'string'}]}");
        TestFlow agent = FakeModel.that(says("Done."))
                .flow(
                        "{tools: [{type: 'dataSource', dataSource: 's'}]}",
                        "{dataSources: [{name: 's', class: '%s'}]}".formatted(plain));
        try (Screen screen = open(agent, "agent")) {
            agent.untilDraftHas("nodes/0/tools/0/properties/0", "email");
            screen.page.locator("[data-drag='tool:dataSource:s']").click();
            screen.choose(screen.setting("class").locator("vaadin-select"), marked);
            agent.untilDraftHas("nodes/0/tools/0/properties", "[\"title\"]");
        }
    }

    @Test
    void anOutputMakesItsVariable() {
        TestFlow agent = App.flow(
                "{nodes: [{id: 'ask', type: 'agent', model: '%s', task: 'Go'}]}",
                FakeModel.that(says("Done.")).name());
        try (Screen screen = open(agent, "ask")) {
            screen.press("Assistant");
            agent.untilDraftHas("nodes/0/mode", "assistant");
            screen.page.getByText("Outputs").click();
            screen.choose(screen.setting("outputs/iterations").locator("vaadin-select"), "New variable");
            agent.untilDraftHas("variables/0", "{\"name\":\"iterations\",\"type\":\"integer\"}");
            agent.untilDraftHas("nodes/0/outputs/iterations", "iterations");
            screen.shoot("outputs");
        }
    }
}
