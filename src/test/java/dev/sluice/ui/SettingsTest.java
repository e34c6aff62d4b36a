package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class SettingsTest {
    @Test
    void anAdminAddsASecretAUserAndAKey() {
        String name = Documents.unique("clerk");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/settings?tab=secrets");
            screen.press("Add a secret");
            screen.field("Name").fill(name);
            screen.field("Value").fill("hush");
            screen.field("Hosts").fill("api.example.com");
            screen.confirm("Save");
            screen.sees("Only for api.example.com");
            screen.shoot("secrets");

            String sending =
                    "{nodes: [{id: 'call', type: 'http', url: 'https://api.example.com', headers: {Key: {secret: '%s'}}}]}";
            TestFlow first = App.flow(sending, name);
            screen.press("Delete " + name);
            screen.sees(first.name());
            TestFlow second = App.flow(sending, name);
            screen.confirm("Delete");
            screen.sees("Something has begun to use it");
            screen.sees(second.name());
            screen.fits("secret-in-use");
            screen.confirm("Delete");
            assertThat(screen.button("Delete " + name)).hasCount(0);

            screen.press("Users");
            screen.press("Add a user");
            screen.field("Name").fill(name);
            screen.shoot("user");
            screen.confirm("Add");
            screen.page
                    .locator(".entry")
                    .filter(new Locator.FilterOptions().setHasText(name + "builder"))
                    .getByText("Keys")
                    .click();
            screen.confirm("Create a key");
            screen.field("Name").fill("For the till");
            screen.choose(screen.page.locator("vaadin-dialog[opened] vaadin-select"), "In 30 days");
            screen.confirm("Create");
            String key = screen.page.locator("sluice-value").innerText();
            Assertions.assertThat(new Client(name, key.strip())
                            .get("me")
                            .ok()
                            .path("name")
                            .stringValue())
                    .isEqualTo(name);

            screen.page.navigate("/settings?tab=users");
            screen.press("More for " + name);
            screen.press("Deactivate");
            screen.sees("For the till sl_…");

            screen.confirm("Deactivate");
            assertThat(screen.page.locator(".entry").filter(new Locator.FilterOptions().setHasText(name + "builder")))
                    .containsText("Deactivated");

            screen.page.navigate("/settings?tab=account");
            screen.sees("API keys");
            screen.shoot("account");
        }
    }

    @Test
    void aModelWhoseSecretIsGoneSaysSo() {
        String model = FakeModel.with("{apiKeySecret: 'NEVER_SET'}", FakeTurn.says("Hello."))
                .name();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/settings?tab=models");
            PlaywrightAssertions.assertThat(screen.page.locator(".entry:has(.strong:text-is('%s'))".formatted(model)))
                    .containsText("Its key is missing");
        }
    }

    @Test
    void anAdminSeesWhatTakesTheSpace() {
        App.flow("{}").run();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/settings?tab=storage");
            screen.sees("Runs and their logs");
            screen.sees("The flows with the largest logs");
            screen.shoot("storage");
        }
    }

    @Test
    void timesAreShownInTheUsersZoneOrElseTheInstallations() {
        TestFlow flow = App.triggered(App.account(), "{type: 'schedule', at: '2099-07-01T00:00:00Z'}", "{}");
        try (Screen screen = Screen.signedIn(App.user("admin"))) {
            screen.page.navigate("/settings?tab=installation");
            screen.press("Edit the time zone");
            screen.page.locator("vaadin-combo-box input").fill("EST");
            screen.keys("Tab");
            screen.confirm("Save");
            screen.sees("This must be the name of a time zone");
            screen.page.locator("vaadin-combo-box input").fill("tokyo");
            screen.keys("Enter");
            screen.shoot("installation");
            screen.confirm("Save");
            screen.page.locator("[data-time-zone='Asia/Tokyo']").waitFor();
            Locator row =
                    screen.page.locator(".automation").filter(new Locator.FilterOptions().setHasText(flow.name()));
            screen.page.navigate("/automations");
            PlaywrightAssertions.assertThat(row).containsText("09:00");

            screen.page.navigate("/settings?tab=account");
            screen.press("Time zone");
            screen.page.locator("vaadin-combo-box input").fill("kolkata");
            screen.keys("Tab");
            screen.confirm("Save");
            screen.page.locator("[data-time-zone='Asia/Kolkata']").waitFor();
            screen.page.navigate("/automations");
            PlaywrightAssertions.assertThat(row).containsText("05:30");
        } finally {
            App.ADMIN.send("PATCH", "settings", "{timeZone: ''}").ok();
        }
    }

    @Test
    void aScriptedModelIsWrittenInTheForm() {
        String name = Documents.unique("script");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/settings");
            screen.sees("Flows refer to a model by its name");
            screen.shoot("models");
            screen.press("Connect a model");
            screen.choose(screen.page.locator("vaadin-dialog vaadin-select").first(), "A script");
            screen.confirm("Add");
            screen.field("Text").fill("As rehearsed.");
            screen.field("Name").fill(name);
            screen.confirm("Save");
            assertThat(screen.button("Edit " + name)).isVisible();
        }
        Assertions.assertThat(ADMIN.items("models").toString()).contains("As rehearsed.");
        Assertions.assertThat(ADMIN.get("export").text()).doesNotContain("As rehearsed.");
    }

    @Test
    void signingOutOrANewPasswordEndsTheSignInThatOutlivesASession() {
        Client user = App.user("builder");
        try (Screen screen = Screen.signedIn(user)) {
            screen.menu("US, signed in as " + user.name(), "Sign out");
            screen.sees("Sign in to Sluice");
            screen.page.navigate("/flows");
            screen.sees("Sign in to Sluice");

            screen.signInAgain();
            ADMIN.send("PUT", "users/" + user.name() + "/password", "{password: 'another long password'}")
                    .ok();
            screen.page.context().clearCookies(new BrowserContext.ClearCookiesOptions().setName("JSESSIONID"));
            screen.page.navigate("/flows");
            screen.sees("Sign in to Sluice");
        }
    }

    @Test
    void aWrongPasswordDoesNotSignIn() {
        try (var screen = new Screen()) {
            screen.signIn("admin", "not the password");
            screen.sees("The name or the password is wrong.");
            screen.shoot("login");
        }
    }
}
