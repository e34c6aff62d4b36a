package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;

import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Screen;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class EightClicksTest {
    /** With only one model there is none to choose, which saves two of these. Other tests have connected more. */
    @Test
    void anAgentWithAToolIsPublishedInEightClicksOrDrags() {
        FakeModel model = FakeModel.that(calls("get_param_message"), says("Hello to you."));
        String name = Documents.unique("greeter");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows");
            screen.page.evaluate(
                    "() => { window.presses = 0; addEventListener('pointerdown', () => presses++, true) }");
            screen.press("New flow");
            assertThat(screen.field("Name")).isFocused();
            screen.page.keyboard().type(name + "\n");
            screen.press("Agent A model with tools");
            screen.choose(screen.setting("model").locator("vaadin-select"), model.name() + " · ");
            assertThat(screen.node("agent")).containsText(model.name());
            screen.field("Task").click();
            screen.page.keyboard().type("Answer the message.");
            screen.drag(screen.page.locator("[data-drag='tool:param:message']"), screen.node("agent"));
            screen.press("Publish");
            screen.confirm("Publish");
            screen.sees("Version 1 of %s is live".formatted(name));
            Assertions.assertThat((Integer) screen.page.evaluate("presses")).isBetween(1, 8);
        }
        Assertions.assertThat(ADMIN.post("/hooks/" + name, "{message: 'Hi'}").ok())
                .isEqualTo(json("{reply: 'Hello to you.'}"));
        Assertions.assertThat(model.results().getFirst()).contains("Hi");
    }
}
