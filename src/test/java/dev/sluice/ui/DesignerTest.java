package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;

import dev.sluice.testing.App;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DesignerTest {
    private final TestFlow flow = App.flow("""
            {variables: [{name: 'out', type: 'json'}],
             nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: 1}, {id: 'check', type: 'if', condition: true}]}""");

    private JsonNode draft() {
        return ADMIN.get("flows/" + flow.name() + "/draft").ok();
    }

    private void untilDraftHas(String place, String value) {
        org.awaitility.Awaitility.await()
                .untilAsserted(() -> Assertions.assertThat(Json.spliced(draft().at("/flow/actions/0/" + place)))
                        .isEqualTo(value));
    }

    @Test
    void nodesAreMovedDeletedInsertedAndBroughtBack() {
        try (Screen screen = Screen.signedIn(App.user("admin"))) {
            screen.page.navigate("/flows/" + flow.name());
            screen.drag(screen.page.locator("[data-node=set]"), screen.button("Add to Else"));
            untilDraftHas("nodes/0/else/0/id", "set");

            screen.page.locator("[data-node=check]").click();
            screen.page.keyboard().press("Delete");
            untilDraftHas("nodes", "[]");
            screen.page.keyboard().press("Control+z");
            untilDraftHas("nodes/0/else/0/id", "set");

            screen.press("Add to Then");
            screen.field("Search").fill("sleep");
            screen.page.keyboard().press("Enter");
            screen.press("1 problem");
            screen.page
                    .locator("vaadin-dialog")
                    .getByText("seconds is required.")
                    .click();
            assertThat(screen.field("Seconds")).isFocused();
            screen.page.keyboard().type("2");
            untilDraftHas("nodes/0/then/0/seconds", "2");
        }
    }

    @Test
    void anEditFromElsewhereIsNeverOverwritten() {
        try (Screen screen = Screen.signedIn(App.user("admin"))) {
            screen.page.navigate("/flows/" + flow.name() + "?action=main&node=set");
            screen.sees("Saved");
            JsonNode theirs = draft().asObject().retain("flow", "revision");
            Json.put(theirs, "/flow/actions/0/nodes/0/value", Json.of("theirs"));
            ADMIN.send("PUT", "flows/" + flow.name() + "/draft", theirs).ok();

            screen.field("Value").fill("mine");
            screen.sees("Not saved");
            untilDraftHas("nodes/0/value", "theirs");
            screen.press("Changed elsewhere: load it");
            assertThat(screen.field("Value")).hasText("theirs");
        }
    }

    @Test
    void aViewerLooksButChangesNothing() {
        ADMIN.apply("flows", draft().path("flow").asObject().set("viewers", json("['viewer']")))
                .ok();
        TestFlow closed = App.flow("{}");
        try (Screen screen = Screen.signedIn(App.user("viewer"))) {
            screen.page.navigate("/flows/" + flow.name() + "?action=main&node=set");
            screen.sees("View only");
            assertThat(screen.field("Value")).hasAttribute("aria-readonly", "true");
            assertThat(screen.button("Publish")).hasCount(0);
            screen.page.navigate("/flows/" + closed.name());
            screen.sees("There is no flow");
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
