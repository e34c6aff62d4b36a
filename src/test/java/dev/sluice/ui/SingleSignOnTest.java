package dev.sluice.ui;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserContext;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.Screen;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Against the oidc-provider package, with a server of its own that is set up for it. */
class SingleSignOnTest {
    @Test
    void peopleSignInWithTheRolesThatTheirClaimsGive() throws IOException {
        String issuer = "http://localhost:" + OtherServer.freePort();
        String name = unique("ada");
        try (OtherServer server = OtherServer.with(Map.of(
                        "SLUICE_PUBLIC_URL",
                        "",
                        "SLUICE_OIDC_ISSUER",
                        issuer,
                        "SLUICE_OIDC_CLIENT_ID",
                        "sluice",
                        "SLUICE_OIDC_CLIENT_SECRET",
                        "hush",
                        "SLUICE_OIDC_LABEL",
                        "Staff ID",
                        "SLUICE_OIDC_ROLES_CLAIM",
                        "groups",
                        "SLUICE_OIDC_ROLES",
                        "dev=builder, dev=support"));
                var screen = new Screen()) {
            String address = server.admin().address();
            screen.page.navigate(address + "/login");
            screen.sees("Sign in with Staff ID");
            screen.shoot("login-sso");
            screen.page.getByText("Sign in with Staff ID").click();
            screen.sees("The provider can't be reached");
            Process provider = start(issuer, address + "/login/oauth2/code/sso");
            try {
                signIn(screen, address + "/approvals", name + " dev admin");
                screen.sees("Nothing is waiting for you");
                assertThat(user(name).asObject().retain("roles", "email"))
                        .isEqualTo(json("{roles: ['builder', 'support'], email: '%s@staff.example'}", name));
                screen.page
                        .context()
                        .clearCookies(
                                new BrowserContext.ClearCookiesOptions().setName(Pattern.compile("JSESSIONID.*")));
                screen.page.navigate(address + "/flows");
                screen.sees("New agent");
                ADMIN.send("PATCH", "users/" + name, "{active: false}").ok();
                screen.sees("Sign in to Sluice");
                signIn(screen, address, name + " dev admin");
                screen.sees("the user is deactivated");
                signIn(screen, address, unique("bo") + " sales");
                screen.sees("the provider gives them no role here");
                signIn(screen, address, "admin dev");
                screen.sees("New agent");
                assertThat(screen.page.locator(".avatar").getAttribute("title"))
                        .as("a namesake is someone else")
                        .matches("Signed in as admin\\d+");
                assertThat(Documents.each(ADMIN.items("audit?action=signin&search=" + name), "action"))
                        .containsExactly("signin.failed", "signin.succeeded");
            } finally {
                provider.destroy();
            }
        }
    }

    private static JsonNode user(String name) {
        return ADMIN.items("users")
                .valueStream()
                .filter(user -> user.path("name").stringValue().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static Process start(String issuer, String redirect) throws IOException {
        var command = new ProcessBuilder(App.NODE, "src/test/clients/provider.ts")
                .redirectError(new File("target/provider.log"));
        command.environment().putAll(Map.of("ISSUER", issuer, "REDIRECT", redirect));
        Process provider = command.start();
        BufferedReader said = provider.inputReader(UTF_8);
        assertThat(said.lines().anyMatch("ready"::equals))
                .as("target/provider.log says why not")
                .isTrue();
        return provider;
    }

    private static void signIn(Screen screen, String url, String account) {
        screen.page.context().clearCookies();
        screen.page.navigate(url);
        screen.page.getByText("Sign in with Staff ID").click();
        screen.page.locator("input[name=login]").fill(account);
        screen.page.locator("input[name=password]").fill("any");
        screen.press("Sign-in");
        screen.press("Continue");
    }
}
