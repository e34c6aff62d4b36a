package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.FilePayload;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormScreensTest {
    private final String robot = App.account();
    private final String path = unique("leave");

    @ParameterizedTest
    @ValueSource(ints = {390, 1280})
    void aStrangerCorrectsMistakesFollowsTheProgressAndDownloadsTheResult(int width) throws IOException {
        String grant = "permissions: [{role: '%s', operations: ['read', 'create']}]".formatted(robot);
        String teams = App.objectClass("{properties: [{name: 'name', type: 'string'}], %s}".formatted(grant));
        ADMIN.send(
                        "POST",
                        "classes/%s/import".formatted(teams),
                        IntStream.rangeClosed(1, 120)
                                .mapToObj("Team %03d"::formatted)
                                .collect(joining("\n", "name\n", ""))
                                .getBytes(UTF_8),
                        "Content-Type",
                        "text/csv")
                .ok();
        String files = App.objectClass("{file: true, %s}".formatted(grant));
        var gate = new CountDownLatch(1);
        var slow = new FakeServer((_, exchange) -> {
            gate.await();
            FakeServer.send(exchange, 200, "application/json", "{}");
        });
        TestFlow flow = App.triggered(
                robot,
                "{type: 'form', path: '%s', auth: {type: 'public'}, introduction: 'Ask at least **two weeks** ahead.', multiline: ['note']}"
                        .formatted(path),
                """
                {label: 'Ask for leave', returns: ['reply', 'team', 'from', 'plan', 'made'],
                 params: [{name: 'days', label: 'Days off', description: 'Working days only.', type: 'integer', required: true}, {name: 'from', type: 'date', required: true},
                  {name: 'kind', type: 'enum', values: ['Paid', 'Unpaid'], default: 'Paid'}, {name: 'team', type: 'reference', class: '%s'}, {name: 'urgent', type: 'boolean'}, {name: 'note', type: 'string'}],
                 variables: [{name: 'stage', type: 'string', streamable: true}, {name: 'reply', type: 'string'}, {name: 'plan', type: 'json', default: [{week: 13, cover: 'Noor'}, {week: 14, cover: 'Per'}]}],
                 dataSources: [{name: 'scans', label: 'Documents', class: '%s', input: true}, {name: 'made', label: 'Your receipt', class: '%2$s'}],
                 nodes: [{id: 'if', type: 'if', condition: '{{ days > 30 }}', then: [{id: 'no', type: 'throw', status: 422, message: 'You have 30 days left.'}]},
                  {id: 'stage', type: 'setVariable', variable: 'stage', value: 'Checking the calendar'}, {id: 'check', type: 'http', url: '%s'},
                  {id: 'make', type: 'createFile', dataSource: 'made', name: 'receipt.txt', content: '{{ days }} days, with {{ scans[0].name }}'},
                  {id: 'reply', type: 'setVariable', variable: 'reply', value: 'You have **{{ days }} days** off.'}]}""",
                teams,
                files,
                slow.url());
        try (var screen = new Screen()) {
            Page page = screen.page;
            page.setViewportSize(width, 1100);
            page.navigate("/forms/" + path);
            page.getByLabel("Documents")
                    .setInputFiles(new FilePayload("ticket.txt", "text/plain", "Oslo".getBytes(UTF_8)));
            page.getByLabel("Days off").fill("a few");
            page.getByLabel("Search: Team").fill("m 117");
            screen.sees("Matches: 1");
            page.locator("select").selectOption("Team 117");
            screen.press("Send");
            assertThat(page.locator("#mistakes")).isFocused();
            assertThat(page.getByLabel("Days off"))
                    .hasAccessibleDescription("Working days only. Enter a whole number, such as 12.");
            assertThat(page.getByLabel("From")).hasAttribute("aria-invalid", "true");
            screen.shoot("form-mistakes-" + width);

            page.getByLabel("Days off").fill("40");
            page.getByLabel("From").fill("2027-03-29");
            screen.press("Send");
            screen.sees("You have 30 days left.");
            assertThat(page.locator("[aria-invalid]")).hasCount(0);
            page.getByLabel("Days off").fill("10");
            screen.button("Send").dblclick();
            screen.sees("Checking the calendar");
            screen.shoot("form-progress-" + width);
            page.reload();
            gate.countDown();
            assertThat(page.locator("#outcome"))
                    .containsText(Pattern.compile("Done.*10 days.*Team 117.*29 March 2027.*Noor", Pattern.DOTALL));
            assertThat(page.locator("h2")).isFocused();
            assertThat(screen.download("receipt.txt")).isEqualTo("10 days, with ticket.txt");
            screen.shoot("form-result-" + width);
            screen.fits("form-result");
        }
        flow.untilRuns("failed", "succeeded");
    }

    @Test
    void aFormIsEmbeddedInTheVisitorsLanguageAndAnAnswerThatIsLostIsNotSentTwice() {
        TestFlow flow = App.triggered(
                robot,
                "{type: 'form', path: '%s', auth: {type: 'public'}, words: [{key: 'label.amount', language: 'nb', text: 'Beløp'}]}"
                        .formatted(path),
                "{params: [{name: 'amount', type: 'decimal'}], returns: ['amount']}");
        var site = new FakeServer((_, exchange) -> FakeServer.send(
                exchange,
                200,
                "text/html;charset=UTF-8",
                "<!doctype html><html lang=nb><title>Butikk</title><script src='%s/embed/form.js'></script><iframe title=Skjema src='%1$s/forms/%s' style='width: 100%%; border: 0'></iframe>"
                        .formatted(App.ADDRESS, path)));
        try (var screen = Screen.inLocale("nb-NO")) {
            screen.page.navigate(site.url());
            var frame = screen.page.frameLocator("iframe");
            frame.getByLabel("Beløp").fill("1 234,5");
            assertThat(screen.page.locator("iframe")).hasAttribute("style", Pattern.compile("height: [2-9]\\d\\dpx"));
            frame.locator("body").evaluate("""
                    () => { const real = fetch; window.fetch = async (...sent) => { window.fetch = real; await real(...sent); throw new TypeError(); } }""");
            frame.locator("button").click();
            assertThat(frame.locator("#mistakes")).containsText("Det kom ikke noe svar");
            frame.locator("button").click();
            assertThat(frame.locator("#outcome"))
                    .containsText(Pattern.compile("Ferdig.*Beløp.*1234,5", Pattern.DOTALL));
        }
        flow.untilRuns("succeeded");
    }

    @Test
    void aColleagueSignsInFromAFormsLinkAndSeesNothingOfTheDesigner() {
        String role = unique("staff");
        Client colleague = App.user(role);
        ADMIN.send("PUT", "users/%s/password".formatted(colleague.name()), json("{password: '%s'}", Screen.PASSWORD))
                .ok();
        App.flow("""
                {label: 'Order a laptop', runBy: ['%s'], triggers: [{type: 'form', path: '%s', auth: {type: 'key'}, introduction: 'It comes within a **week**.'}],
                 params: [{name: 'model', type: 'string'}], variables: [{name: 'reply', type: 'string', default: '{{ model }} for {{ $user.name }}'}]}""", role, path);
        TestChat.of(
                FakeModel.that(FakeTurn.says("Hello.")), "{label: 'IT help'}", "{}", "{runBy: ['%s']}".formatted(role));
        try (var screen = new Screen()) {
            Page page = screen.page;
            page.navigate("/forms/" + path + "?model=Light");
            page.locator("input[name=username]").fill(colleague.name());
            page.locator("input[name=password]").fill(Screen.PASSWORD);
            screen.keys("Enter");
            assertThat(page.getByLabel("Model")).hasValue("Light");
            // As after a restart, which takes the session and leaves the sign-in.
            page.context().clearCookies(new BrowserContext.ClearCookiesOptions().setName("JSESSIONID"));
            screen.press("Send");
            screen.sees("Light for " + colleague.name());

            page.navigate("/");
            assertThat(page.locator(".page a"))
                    .hasText(new String[] {"Order a laptopIt comes within a week.", "IT help"});
            assertThat(page.locator(".rail a:visible"))
                    .hasText(new String[] {"Home", "Chats", "Runs", "Approvals", "Settings"});
            assertThat(page.locator(".rail a[highlight]")).hasText("Home");
            screen.shoot("home");
            screen.fits("home");
            page.getByText("Order a laptop").click();
            assertThat(page.getByLabel("Model")).hasValue("");
        }
    }
}
