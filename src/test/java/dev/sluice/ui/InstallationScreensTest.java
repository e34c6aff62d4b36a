package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.unique;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class InstallationScreensTest {
    @AfterEach
    void reset() {
        ADMIN.send("PATCH", "settings", "{name: '', colour: 'grey', automations: true, outgoingMail: true}")
                .ok();
    }

    @Test
    void everyScreenSaysWhichInstallationItIsAndWhatIsOff() {
        TestFlow flow = App.triggered(App.account(), "{type: 'schedule', cron: '0 3 1 1 *'}", "{}");
        ADMIN.send(
                        "PATCH",
                        "settings",
                        "{name: '<b>Test</b> with a rather long name', colour: 'yellow', outgoingMail: false}")
                .ok();
        try (Screen screen = Screen.ofAnAdmin()) {
            Locator band = screen.page.locator(".installation-band");
            screen.visit("settings?tab=installation");
            screen.press("Turn off automations");
            screen.confirm("Turn off");
            assertThat(band).hasText("<b>Test</b> with a rather long nameAutomations offMail off");
            screen.shoot("installation-off");
            screen.visit("automations?flow=" + flow.name());
            assertThat(screen.page.locator(".automation .state")).hasText("Off");
            screen.sees("only endpoints and Run now start runs");
            screen.fits("automations-off");
            screen.visit("flows/" + flow.name());
            screen.fits("designer-band");
        }
        try (var stranger = new Screen()) {
            stranger.visit("login");
            assertThat(stranger.page.locator(".installation-band")).containsText("Test");
        }
    }

    @Test
    void anAdminAddsAValueAndTheDesignerCompletesIt() {
        String name = unique("SHOP_URL");
        TestFlow flow = App.flow("{nodes: [{id: 'get', type: 'http', url: 'https://shop.example'}]}");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.visit("settings?tab=values");
            screen.press("Add a value");
            screen.field("Name").fill(name);
            screen.field("Value").fill("https://staging.shop.example");
            screen.confirm("Save");
            screen.sees(name);
            screen.visit("flows/" + flow.name());
            screen.node("get").click();
            screen.setting("url").locator(".cm-content").click();
            screen.keys("Control+a");
            screen.page.keyboard().type("{{ $env." + name.substring(0, name.length() - 1));
            screen.page
                    .getByRole(AriaRole.OPTION)
                    .getByText("$env." + name, new Locator.GetByTextOptions().setExact(true))
                    .click();
            Awaitility.await().until(() -> flow.draft().toString().contains("$env." + name));
        }
    }
}
