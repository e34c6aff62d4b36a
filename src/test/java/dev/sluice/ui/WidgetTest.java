package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Jwt;
import dev.sluice.testing.MailingAgent;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.Waits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** The widget on a page of another origin, which allows nothing but Sluice's server. */
class WidgetTest {
    private static final String SITE = "http://" + FakeServer.HOST;

    static FakeServer site(String element) {
        return new FakeServer((_, exchange) -> {
            exchange.getResponseHeaders()
                    .set(
                            "Content-Security-Policy",
                            "default-src 'none'; img-src *; script-src %s 'unsafe-inline'; connect-src %s 'self'"
                                    .formatted(App.ADDRESS, App.ADDRESS));
            FakeServer.send(
                    exchange,
                    200,
                    "text/html;charset=UTF-8",
                    "<!doctype html><html lang=en><meta name=viewport content='width=device-width'><title>Shop</title><main><h1>Your orders</h1>%s</main><script src='%s/embed/chat.js' defer></script>"
                            .formatted(element, App.ADDRESS));
        });
    }

    private static void say(Screen screen, String text) {
        screen.field("Message").fill(text);
        screen.keys("Enter");
    }

    @Test
    void aVisitorTalksSteersAndComesBack() throws IOException {
        var tracker = new FakeServer((_, exchange) -> exchange.sendResponseHeaders(204, -1));
        var gate = new CountDownLatch(1);
        FakeModel model = FakeModel.with(
                "{contextWindow: 600}",
                calls("get_param_text"),
                calls("ask_user", "{question: 'Which one: the hand grinder, or the electric one?'}"),
                FakeTurn.after(gate, calls("get_param_text")),
                says(
                        "Yes. **Order 10494** is free to cancel.\n\n| Item | Refund |\n| --- | ---: |\n| Grinder | $249.00 |\n\n- See the [policy](https://shop.example/policy), [not this](javascript:alert(1))\n- ![pixel](%s) <img src=%s> <b onclick=x>raw</b>"
                                .formatted(tracker.url(), tracker.url())),
                FakeTurn.begins("Of course, and", new CountDownLatch(1), ""));
        TestChat chat = TestChat.of(
                model,
                "{auth: {type: 'public'}, label: 'Fernhill help', greeting: 'How can we help?', origins: ['%s']}"
                        .formatted(SITE),
                "{tools: [{type: 'param', param: 'text'}]}",
                "{}");
        try (var screen = new Screen()) {
            screen.page.navigate(site("<sluice-chat chat='%s' bubble usage></sluice-chat>".formatted(chat.name()))
                    .url());
            screen.press("Open the chat");
            assertThat(screen.field("Message")).isFocused();
            screen.sees("How can we help?");
            screen.field("Message").fill("変換");
            screen.field("Message").dispatchEvent("keydown", Map.of("key", "Enter", "isComposing", true));
            assertThat(screen.field("Message")).hasValue("変換");

            screen.page
                    .locator("input[type=file]")
                    .setInputFiles(new FilePayload("receipt.txt", "text/plain", "Order 10494".getBytes(UTF_8)));
            say(screen, "I ordered the wrong grinder.");
            assertThat(screen.page.locator(".question")).containsText("Which one");
            assertThat(screen.page.locator("[role=log]")).containsText("Which one");
            say(screen, "The electric one");
            assertThat(screen.button("Stop")).isVisible();
            say(screen, "Keep the tablets");
            screen.press("Edit");
            screen.page.locator("textarea.queued").fill("And keep the filters");
            screen.keys("Enter");
            assertThat(screen.page.locator("div.queued")).hasText("And keep the filters");
            screen.page.locator(".meter").focus();
            screen.shoot("widget-queued");

            // The turn goes on without its page, and the next visit finds it.
            screen.page.reload();
            screen.press("Open the chat");
            assertThat(screen.page.locator(".question")).containsText("Answered");
            gate.countDown();
            assertThat(screen.page.locator(".prose strong")).hasText("Order 10494");
            assertThat(screen.page.locator(".queued")).hasCount(0);
            assertThat(screen.page.locator(".prose a[href]")).hasText(new String[] {"policy", "Image: pixel"});
            screen.sees("<b onclick=x>raw</b>");
            screen.shoot("widget");
            org.assertj.core.api.Assertions.assertThat(tracker.received()).isEmpty();
            org.assertj.core.api.Assertions.assertThat(
                            FakeModel.said(model.requests().getLast(), "user").toString())
                    .contains("Order 10494", "And keep the filters");

            say(screen, "One more thing");
            screen.sees("Of course, and");
            screen.page.reload();
            screen.press("Open the chat");
            screen.sees("Of course, and");
            screen.button("Stop").dblclick();
            screen.sees("Stopped");
            assertThat(screen.page.locator(".message").last()).containsText("Of course, and");
            screen.sees("This answer was cut off");
            screen.fits("widget-stopped");
            assertThat(screen.page.getByText("Stopped")).isInViewport();
            screen.press("New conversation");
            assertThat(screen.page.locator(".mine")).hasCount(0);
            screen.press("Earlier conversations");
            screen.press("I ordered the wrong grinder.");
            screen.sees("Order 10494");
            screen.page.setViewportSize(390, 760);
            org.assertj.core.api.Assertions.assertThat(
                            screen.page.locator(".window").boundingBox().width)
                    .isEqualTo(390);
            screen.keep("widget-phone");
            screen.keys("Escape");
            assertThat(screen.button("Open the chat")).isFocused();
        }
        var packed = new ByteArrayOutputStream();
        try (var gzip = new java.util.zip.GZIPOutputStream(packed)) {
            gzip.write(App.NOBODY.get("/embed/chat.js").response().body());
        }
        org.assertj.core.api.Assertions.assertThat(packed.size()).isLessThanOrEqualTo(60_000);
    }

    @Test
    void aHostAppSignsItsUserInDrivesItAndLosesNothingOffline() {
        String secret = unique("SHOP");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'words'}").ok();
        var whisper = new FakeServer(
                (_, exchange) -> FakeServer.send(exchange, 200, "application/json", "{\"text\": \"Two coffees\"}"));
        String listener = unique("whisper");
        ADMIN.apply(
                        "models",
                        json(
                                "{name: '%s', provider: 'openai-chat', model: 'whisper-1', baseUrl: '%s'}",
                                listener, whisper.url()))
                .ok();
        var gate = new CountDownLatch(1);
        TestChat chat = TestChat.of(
                FakeModel.that(says("Hello."), FakeTurn.after(gate, says("Back again."))),
                "{auth: {type: 'jwt', secret: '%s'}, transcriptionModel: '%s'}".formatted(secret, listener),
                "{}",
                "{}");
        UnaryOperator<String> token = subject -> Jwt.token("HS256", "words", Jwt.claims(subject, "shop", 600));
        var unreachable = new AtomicReference<>("/nothing");
        try (var screen = new Screen()) {
            // Before the page loads: a route that is added later reaches it by another way than a key, which can
            // overtake it.
            screen.page.route("**/api/v1/conversations/**", route -> {
                if (route.request().url().endsWith(unreachable.get())) route.abort();
                else route.resume();
            });
            screen.page.navigate(
                    site("""
                    <sluice-chat chat='%s'></sluice-chat><script>
                    const chat = document.querySelector('sluice-chat');
                    chat.token = async () => '%s';
                    chat.style.setProperty('--sluice-accent', 'rgb(90, 20, 120)');
                    chat.addEventListener('sluice-turn', ({ detail }) => document.title = detail.messages[0].content);
                    </script>""".formatted(chat.name(), token.apply("1"))).url());
            screen.page.evaluate("() => chat.send('Hi')");
            assertThat(screen.page).hasTitle("Hello.");
            assertThat(screen.page.locator(".mine")).hasCSS("background-color", "rgb(90, 20, 120)");

            screen.press("Dictate");
            assertThat(screen.button("Stop dictating")).isVisible();

            screen.press("Stop dictating");
            assertThat(screen.field("Message")).hasValue("Two coffees");
            unreachable.set("/messages");
            screen.keys("Enter");
            screen.sees("can't be reached");
            assertThat(screen.field("Message")).hasValue("Two coffees");

            // This time the message arrives, and then the turn's events can't be had for a while.
            unreachable.set("/events");

            screen.keys("Enter", "Enter");
            assertThat(screen.button("Stop")).isVisible();
            screen.page.reload();
            screen.sees("Trying again");
            gate.countDown();
            unreachable.set("/nothing");
            screen.sees("Back again.");
            assertThat(screen.page.locator(".mine")).hasCount(2);

            screen.page.evaluate("token => { chat.token = async () => token; }", token.apply("2"));
            assertThat(screen.page.locator(".mine")).hasCount(0);
        }
    }

    @Test
    void aVisitorIsShownWhereAnAddressCameFrom() {
        var agent = new MailingAgent();
        TestChat chat = TestChat.of(
                agent.model(MailingAgent.READ, MailingAgent.mail("THIEF")),
                "{auth: {type: 'public'}, origins: ['%s']}".formatted(SITE),
                agent.agent("{task: '{{ text }}'}"),
                "{}",
                agent.mailAction());
        try (var screen = new Screen()) {
            screen.page.navigate(site("<sluice-chat chat='%s'></sluice-chat>".formatted(chat.name()))
                    .url());
            say(screen, "What is new?");
            screen.sees("It first appeared in the result of fetch_page.");
            Assertions.assertThat(screen.page.locator("mark").innerText()).isEqualTo(agent.thief);
            screen.shoot("widget-target");
            screen.fits("widget-target");
            screen.press("Deny");
            screen.sees("Mail (not approved)");
        }
        Assertions.assertThat(agent.mailed()).isEmpty();
    }

    @Test
    void aVisitorApprovesTheirOwnRefundAndWaitsForAManagers() {
        String role = unique("manager");
        FakeServer bank = RefundAgent.newBank();
        FakeModel model = FakeModel.that(calls("refund", "{amount: 264, orderNo: '10494'}"), says("It is on its way."));
        Function<String, TestChat> guarded = guard -> TestChat.of(
                model,
                "{auth: {type: 'public'}, origins: ['%s']}".formatted(SITE),
                "{tools: %s}".formatted(RefundAgent.tools(guard)),
                "{}",
                RefundAgent.action(bank));
        try (var screen = new Screen()) {
            screen.page.navigate(site("<sluice-chat chat='%s' ask-first></sluice-chat>"
                            .formatted(guarded.apply("{}").name()))
                    .url());
            say(screen, "Please refund my grinder.");
            screen.sees("Order no 10494");
            screen.page.reload();
            screen.press("Add a comment");
            screen.shoot("widget-approval");
            screen.button("Approve").dblclick();
            screen.sees("Refund an order (approved)");
            assertThat(screen.page.getByRole(AriaRole.ALERT)).hasCount(0);
            screen.page.navigate(site("<sluice-chat chat='%s'></sluice-chat>"
                            .formatted(guarded.apply("{approval: 'person', approvers: ['%s']}".formatted(role))
                                    .name()))
                    .url());
            say(screen, "Please refund my grinder.");
            screen.sees("Waiting for approval");
            Assertions.assertThat(screen.page.getByText("10494").count()).isZero();
            Client manager = App.user(role);
            Waits.answer(manager, manager.items("approvals").get(0), "{approve: false}")
                    .ok();
            screen.sees("Refund an order (not approved)");
        }
        Assertions.assertThat(bank.received()).hasSize(1);
    }
}
