package dev.sluice.access;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.playwright.options.Cookie;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What stops working when a sign-in ends, or a user is deactivated. */
class SignOutTest {
    private final String role = unique("staff");
    private final Client kari = App.user(role);

    private TestChat chat(FakeTurn say) {
        return TestChat.of(FakeModel.that(say), "{}", "{}", "{runBy: ['%s']}".formatted(role));
    }

    private SignIn signIn(long id) {
        UUID user = App.bean(Users.class).find(kari.name()).orElseThrow().id();
        return new SignIn(user, id, App.bean(SignIns.class).stamp(user));
    }

    private static Client withPass(SignIn signIn) {
        return new Client("", App.bean(BrowserTokens.class).issue(signIn));
    }

    private void setActive(boolean active) {
        ADMIN.send("PATCH", "users/" + kari.name(), Json.object().put("active", active))
                .ok();
    }

    private static int flowsWith(Cookie cookie) {
        return App.NOBODY
                .send("GET", "/flows", null, "Cookie", cookie.name + "=" + cookie.value)
                .status();
    }

    private static Cookie cookieOf(Screen screen) {
        return screen.page.context().cookies().stream()
                .filter(cookie -> cookie.name.equals("remember-me"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void signingOutEndsEveryCopyOfTheCookieAndItsPassButNoOtherSignIn() {
        chat(says("Hello."));
        try (Screen screen = Screen.signedIn(kari);
                var copy = new Screen()) {
            Cookie other = cookieOf(screen);
            screen.signInAgain();
            Cookie cookie = cookieOf(screen);
            copy.page.context().addCookies(List.of(cookie));
            copy.page.navigate("/chats");
            var pass = new Client("", copy.page.locator("sluice-chat").getAttribute("token"));
            pass.get("chats").ok();

            screen.menu("US, signed in as " + kari.name(), "Sign out");
            screen.sees("Sign in to Sluice");
            assertThat(List.of(flowsWith(cookie), flowsWith(other))).containsExactly(302, 200);
            pass.get("chats").is(401);
            copy.sees("Sign in to Sluice");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sign-out", "password", "deactivation"})
    void aPassAndItsOpenStreamEndWithTheSignIn(String by) {
        var answer = new CountDownLatch(1);
        SignIn signIn = signIn(1);
        Client pass = withPass(signIn);
        Client other = withPass(signIn(2));
        String path = chat(FakeTurn.after(answer, says("MARKER"))).begin(pass).path();
        Stream<JsonNode> events = pass.stream("POST", path + "/messages", "{text: 'Hi'}");
        switch (by) {
            case "sign-out" -> App.bean(SignIns.class).signOut(signIn);
            case "password" ->
                ADMIN.send("PUT", "users/" + kari.name() + "/password", "{password: 'another long password'}")
                        .ok();
            default -> {
                setActive(false);
                setActive(true);
            }
        }
        answer.countDown();

        List<JsonNode> received = new ArrayList<>();
        assertThatThrownBy(() -> events.forEach(received::add)).isInstanceOf(UncheckedIOException.class);
        assertThat(received.toString()).doesNotContain("MARKER", "turn.finished");
        pass.get(path).is(401);
        // As an open tab would renew it.
        withPass(signIn).get(path).is(401);
        other.get(path).is(by.equals("sign-out") ? 200 : 401);
    }

    @Test
    void aSharedConversationIsGoneWhileItsOwnerIsDeactivated() {
        TestChat.Conversation talk = chat(says("Hello.")).begin(kari);
        talk.send("Hi").ok();
        String token =
                kari.post(talk.path() + "/share", null).is(201).path("token").stringValue();
        for (boolean active : List.of(false, true)) {
            setActive(active);
            assertThat(List.of(
                            App.NOBODY.get("shared/" + token).status(),
                            App.NOBODY.get("/shared/" + token).status()))
                    .containsOnly(active ? 200 : 404);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 86_400})
    void aDeactivatedUsersQuestionLeavesTheInboxAndItsRunFails(int seconds) {
        String approvers = unique("boss");
        Client boss = App.user(approvers);
        TestFlow flow = App.flow(
                "{runBy: ['%s'], nodes: [{id: 'ask', type: 'approval', message: 'May I?', approvers: ['%s'], timeoutSeconds: %d}]}",
                role, approvers, seconds);
        JsonNode run =
                kari.send("POST", flow.runs(), "{}", "Prefer", "respond-async").is(202);
        JsonNode asked = Waits.forApprovals(boss, run, 1).getFirst();

        setActive(false);
        assertThat(boss.items("approvals")).isEmpty();
        assertThat(each(boss.items("notifications"), "read")).containsExactly("true");
        Waits.answer(boss, asked, "{approve: true}").is(409);
        assertThat(ADMIN.until("failed", run).at("/error/code").stringValue()).isEqualTo("permission");
    }
}
