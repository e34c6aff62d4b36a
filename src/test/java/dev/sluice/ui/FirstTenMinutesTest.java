package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.access.Passwords;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.Screen;
import dev.sluice.value.Json;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** What a newcomer does, from the set-up link to the log of a call to their own endpoint. */
class FirstTenMinutesTest {
    private final Screen screen = new Screen();
    private final FakeServer provider = FakeModel.serving(
            calls("query_tickets", "{filter: [{property: 'status', op: 'eq', value: 'open'}]}"),
            calls("create_tickets", "{title: 'Lid is loose', priority: 'urgent'}"),
            calls("create_tickets", "{title: 'Lid is loose', priority: 'high'}", "persist_tickets", "{}"),
            says("I have filed a ticket."));

    @Test
    void fromTheSetUpLinkToTheRunLog() throws IOException, InterruptedException {
        try (screen) {
            setUp();
            tryTheExample();
            connectAModel();
            drawAFlow();
            runTheDraft();
            callTheEndpoint();
            readTheLog();
        }
    }

    private void setUp() {
        String link = "/setup/" + App.bean(Passwords.class).setupToken().orElseThrow();
        screen.page.navigate(link);
        screen.field("Password").fill("short");
        screen.press("Set password and sign in");
        screen.sees("A password must have 10");
        screen.field("Password").fill(Screen.PASSWORD);
        screen.shoot("setup");
        screen.press("Set password and sign in");
        screen.sees("New flow");
        screen.shoot("flows");
        try (var stranger = new Screen()) {
            stranger.page.navigate(link);
            stranger.sees("This link no longer works");
        }
    }

    private void tryTheExample() {
        if (ADMIN.get("flows/helpdesk/draft").status() == 404) screen.press("Add the example Help desk");
        else screen.page.navigate("/flows/helpdesk");
        screen.sees("demo · scripted");
        screen.page.locator("[data-node=triage]").click();
        screen.press("Run");
        screen.confirm("Run");
        screen.sees("I have filed \\\"Grinder arrived cracked\\\"");
        screen.shoot("example");
        Assertions.assertThat(Documents.each(ADMIN.objects("Ticket"), "title")).contains("Grinder arrived cracked");
    }

    private void connectAModel() {
        screen.page.navigate("/settings");
        screen.press("Connect a model");
        screen.choose(screen.page.locator("vaadin-dialog vaadin-select").first(), "Another compatible server");
        assertThat(screen.field("Base URL")).isEmpty();
        screen.field("Model").fill("small-1");
        screen.field("API key").fill("sk-first-key");
        screen.field("Base URL").fill(provider.url() + "/v1");
        screen.confirm("Test");
        screen.sees("It answered in");
        screen.shoot("model");
        screen.confirm("Save");
        screen.sees("small-1 at");
        Assertions.assertThat(ADMIN.items("models").toString())
                .contains("SMART_API_KEY")
                .doesNotContain("sk-first-key");
    }

    private void drawAFlow() {
        screen.page.navigate("/flows");
        screen.press("New flow");
        screen.field("Name").fill("desk");
        screen.confirm("Create");
        Locator slot = screen.page.locator("[data-slot]");
        assertThat(slot).hasCount(1);
        screen.dragOver(screen.button("Agent A model with tools"), slot);
        screen.sees("Add here");
        screen.shoot("drag");
        screen.page.mouse().up();
        screen.sees("task is required.");

        screen.choose(screen.setting("model").locator("vaadin-select"), "smart · small-1");
        assertThat(screen.page.locator("[data-node=agent]")).containsText("smart · small-1");
        screen.field("System").fill("You run the help desk. File one ticket for each problem.");
        screen.field("Task").pressSequentially("A customer writes: {{mes");
        screen.page
                .getByRole(AriaRole.OPTION)
                .filter(new Locator.FilterOptions().setHasText("message"))
                .click();
        assertThat(screen.page.locator("[data-node=agent] .pill")).hasText("message");

        screen.press("Add data source");
        screen.choose(screen.page.locator("vaadin-dialog vaadin-select"), "Ticket");
        assertThat(screen.field("Name")).hasValue("tickets");
        screen.confirm("Add");
        screen.drag(
                screen.page.locator("[data-drag='tool:dataSource:tickets']"), screen.page.locator("[data-node=agent]"));
        for (String operation : List.of("query", "create", "persist")) screen.press(operation);
        assertThat(screen.page.getByLabel("phone")).not().isChecked();
        screen.page
                .getByLabel("customer", new com.microsoft.playwright.Page.GetByLabelOptions().setExact(true))
                .uncheck();
        assertThat(screen.page.locator(".card.tool")).containsText("4 of 6 properties");
        screen.shoot("designer");
    }

    private void runTheDraft() {
        screen.press("Run");
        screen.field("message (required)").fill("The lid of my kettle is loose.");
        screen.confirm("Run");
        screen.sees("I have filed a ticket.");
        assertThat(screen.page.locator("[data-node=agent] .status")).hasAttribute("aria-label", "succeeded");
        FakeServer.Received request = provider.received().getLast();
        Assertions.assertThat(request.headers().getFirst("Authorization")).isEqualTo("Bearer sk-first-key");
        Assertions.assertThat(request.body())
                .contains("A customer writes: The lid of my kettle is loose.", "Beans are a week late")
                .doesNotContain("phone", "555 01");
    }

    private void callTheEndpoint() throws IOException, InterruptedException {
        screen.press("Publish");
        screen.sees("This is its first version.");
        screen.confirm("Publish");
        screen.confirm("Create a key for me");
        screen.sees("Your new key");
        screen.confirm("Copy curl");
        screen.shoot("publish");
        String line = (String) screen.page.evaluate("navigator.clipboard.readText()");
        Process curl = new ProcessBuilder("sh", "-c", line + " --silent --noproxy '*'").start();
        Assertions.assertThat(Json.parse(curl.getInputStream().readAllBytes()))
                .isEqualTo(json("{reply: 'I have filed a ticket.'}"));
        curl.waitFor();
        screen.confirm("Close");
    }

    private void readTheLog() {
        screen.page
                .getByRole(AriaRole.LINK)
                .filter(new Locator.FilterOptions().setHasText("Runs"))
                .click();
        screen.sees("from POST /hooks/desk as admin");
        assertThat(screen.page.locator(".figures"))
                .containsText(Pattern.compile("Completed.*440.*4of 10.*4\\(1 failed\\)"));
        assertThat(screen.page.locator(".step-detail")).containsText("priority must be one of low, normal, high");
        screen.page.getByText("Retry succeeded").click();
        assertThat(screen.page.locator(".step-detail"))
                .containsText(Pattern.compile("Input.*\"high\".*Output.*\"status\": \"open\"", Pattern.DOTALL));
        assertThat(screen.page.locator(".step-detail .remarked")).containsText("was \"urgent\"");
        assertThat(screen.page).hasURL(Pattern.compile("step="));
        screen.shoot("run");
        screen.page.reload();
        screen.sees("The try before this one failed");
        screen.press("Changes");
        screen.sees("1 created");
        screen.shoot("changes");
        screen.press("Transcript");
        assertThat(screen.page.locator(".transcript"))
                .containsText(Pattern.compile(
                        "You run the help desk.*A customer writes: Hello.*query_tickets.*failed.*I have filed a ticket",
                        Pattern.DOTALL));
        screen.shoot("transcript");
    }
}
