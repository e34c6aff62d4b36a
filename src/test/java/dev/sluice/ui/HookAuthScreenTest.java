package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;

import dev.sluice.testing.App;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import org.junit.jupiter.api.Test;

class HookAuthScreenTest {
    private final String secret = unique("SHOP");
    private final String path = unique("orders");
    private final TestFlow flow =
            App.triggered(App.account(), "{type: 'http', path: '%s', auth: {type: 'public'}}".formatted(path), "{}");

    private void pick(Screen screen, String setting, String option) {
        screen.choose(screen.setting(setting).locator("vaadin-select").first(), option);
    }

    private void type(Screen screen, String setting, String text) {
        screen.setting("auth/" + setting).locator("input, textarea").first().fill(text);
        screen.keys("Tab");
        flow.untilDraftHas("triggers/0/auth/" + setting, text);
    }

    private void publish(Screen screen, String shot, String hint) {
        pick(screen, "auth/secret", secret);
        flow.untilDraftHas("triggers/0/auth/secret", secret);
        screen.shoot(shot);
        screen.press("Publish");
        screen.confirm("Publish");
        screen.sees(hint);
        screen.keep(shot + "-published");
        screen.keys("Escape");
        assertThat(screen.page.locator("vaadin-dialog[opened]")).hasCount(0);
    }

    @Test
    void eachWayOfSharingASecretIsSetUpInTheDesigner() {
        App.ADMIN.send("PUT", "secrets/" + secret, json("{value: 'words'}")).ok();
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/%s?at=/actions/0/triggers/0".formatted(flow.name()));
            pick(screen, "auth", "Name and password");
            type(screen, "username", "postmark");
            publish(screen, "hook-basic", "-u 'postmark:'\"$%s\"".formatted(secret));

            pick(screen, "auth", "Secret in a header");
            type(screen, "header", "X-Gitlab-Token");
            publish(screen, "hook-header", "-H 'X-Gitlab-Token: '\"$%s\"".formatted(secret));

            pick(screen, "auth", "Signature (HMAC)");
            type(screen, "header", "X-Signature");
            type(screen, "signed", "{timestamp}.{body}");
            assertThat(screen.setting("auth/timestampPrefix")).isHidden();
            type(screen, "timestampHeader", "X-Signature");
            type(screen, "timestampPrefix", "t=");
            pick(screen, "auth/algorithm", "sha512");
            publish(screen, "hook-hmac", "to give to the sender");

            pick(screen, "auth/scheme", "twilio");
            assertThat(screen.setting("auth/algorithm")).isHidden();
            publish(screen, "hook-scheme", "https://sluice.example/hooks/" + path);
        }
    }
}
