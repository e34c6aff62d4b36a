package dev.sluice.access;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.Screen;
import dev.sluice.value.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class SignInTest {
    @Test
    void aKeyHasANameExpiresAndMakesNoneThatOutlastsIt() {
        Client user = App.user();
        String keys = "users/" + user.name() + "/keys";
        assertThat(user.post(keys, "{expiresAt: '2020-01-01T00:00:00Z'}").refused(422))
                .contains("passed");
        String end =
                Instant.now().plusSeconds(3).truncatedTo(ChronoUnit.SECONDS).toString();
        var brief = new Client(
                user.name(),
                user.post(keys, json("{name: 'For the till', expiresAt: '%s'}", end))
                        .is(201)
                        .path("key")
                        .stringValue());
        assertThat(brief.post(keys, "{}").is(201).path("expiresAt").stringValue())
                .isEqualTo(end);
        assertThat(Documents.each(user.items(keys), "name")).containsExactly("", "For the till", "");
        assertThat(Awaitility.await()
                        .until(() -> brief.get("me"), answer -> answer.status() == 401)
                        .text())
                .contains("expired");
    }

    @Test
    void guessingIsThrottledWithoutLockingTheUserOutElsewhere() {
        var throttle = new SignInThrottle();
        for (int i = 0; i < 30; i++)
            assertThat(throttle.attempt("ada", "192.0.2.1", () -> Optional.of("right")))
                    .isPresent();
        for (int i = 0; i < 10; i++)
            assertThat(throttle.attempt("ada", "192.0.2.1", Optional::empty)).isEmpty();
        assertThatThrownBy(() -> throttle.attempt("ADA", "192.0.2.1", () -> Optional.of("right")))
                .hasMessageContaining("too many");
        assertThat(throttle.attempt("ada", "192.0.2.2", () -> Optional.of("right")))
                .isPresent();
        for (int i = 0; i < 90; i++)
            assertThat(throttle.attempt("user" + i, "192.0.2.1", Optional::empty))
                    .isEmpty();
        assertThatThrownBy(() -> throttle.attempt("bo", "192.0.2.1", Optional::empty))
                .hasMessageContaining("too many");
    }

    @Test
    void aFormFromAnotherSiteSignsNobodyIn() {
        Client user = App.user();
        ADMIN.send("PUT", "users/" + user.name() + "/password", Json.object().put("password", Screen.PASSWORD))
                .ok();
        byte[] form = "username=%s&password=%s"
                .formatted(user.name(), Client.encoded(Screen.PASSWORD))
                .getBytes(UTF_8);
        assertThat(App.NOBODY
                        .send("POST", "/login", form, "Content-Type", "application/x-www-form-urlencoded")
                        .response()
                        .headers()
                        .allValues("Set-Cookie"))
                .noneMatch(cookie -> cookie.matches("remember-me=[^;].*"));
        assertThat(ADMIN.items("audit?action=signin&search=" + user.name()))
                .noneMatch(entry -> entry.path("user").stringValue().equals(user.name()));
    }

    @Test
    void nothingThatAUserPutsOnThisOriginRunsThere() {
        String pages = App.objectClass("{file: true}");
        String file = ADMIN.upload(pages, "page.html", "<script>alert(1)</script>".getBytes(UTF_8))
                .ok()
                .path("id")
                .stringValue();
        Client.Answer download = ADMIN.get("classes/%s/objects/%s/content".formatted(pages, file));
        assertThat(Stream.of("Content-Security-Policy", "X-Content-Type-Options", "Content-Disposition")
                        .map(name -> download.header(name).split(";", 2)[0]))
                .containsExactly("sandbox", "nosniff", "attachment");
        assertThat(App.NOBODY.send("GET", "/login", null, "Accept", "text/html").header("Content-Security-Policy"))
                .containsPattern("script-src 'nonce-[\\w-]+' 'strict-dynamic'")
                .contains("frame-ancestors 'none'");
    }
}
