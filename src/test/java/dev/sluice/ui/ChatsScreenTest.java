package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.says;

import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import org.junit.jupiter.api.Test;

class ChatsScreenTest {
    @Test
    void aNewAgentIsTalkedToAndTheConversationRenamedSharedAndDeleted() {
        FakeModel model =
                FakeModel.with("{price: {input: 2, output: 8}, contextWindow: 128}", says("Try the **light** roast."));
        String name = unique("barista");
        try (Screen screen = Screen.ofAnAdmin();
                var stranger = new Screen()) {
            screen.page.navigate("/flows");
            screen.press("New agent");
            screen.field("Name").fill(name);
            screen.choose(screen.page.locator("vaadin-dialog vaadin-select"), model.name() + " ·");
            screen.field("Instructions").fill("You know coffee.");
            screen.confirm("Create");
            screen.field("Message").fill("What should I drink?");
            screen.keys("Enter");
            screen.sees("110 tokens · $0.00028");
            assertThat(screen.page.locator(".side .entry[aria-current=true]")).containsText("What should I drink?");
            screen.press("Rename");
            screen.field("Title").fill("Roasts");
            screen.confirm("Rename");
            screen.page.reload();
            screen.sees("86% of context");
            screen.shoot("chats");

            screen.press("Share");
            screen.confirm("Make a link");
            assertThat(screen.page.locator("vaadin-dialog sluice-value")).containsText("/shared/");
            stranger.page.navigate(
                    screen.page.locator("vaadin-dialog sluice-value").textContent());
            assertThat(stranger.page.locator("h1")).hasText("Roasts");
            assertThat(stranger.field("Message")).isHidden();
            stranger.keep("shared");
            screen.confirm("Revoke the link");
            assertThat(screen.button("Make a link")).isVisible();
            screen.confirm("Close");
            stranger.page.reload();
            stranger.sees("revoked");

            screen.press("Delete");
            screen.confirm("Delete");
            screen.sees("Your conversations will show here");
            screen.page.navigate("/chats?chat=" + name);
            screen.page.getByLabel("Incognito").check();
            assertThat(screen.page.locator("sluice-chat[incognito]")).isVisible();
            screen.field("Message").fill("Off the record");
            screen.keys("Enter");
            screen.sees("light");
            screen.sees("Your conversations will show here");
        }
    }

    @Test
    void thePublishDialogHasTheSnippetAPreviewAndTheWayToTheExplorer() {
        TestChat chat = TestChat.of(
                FakeModel.that(says("Hello, visitor.")),
                "{auth: {type: 'public'}, origins: ['https://shop.example']}",
                "{}",
                "{}");
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/flows/" + chat.name());
            screen.menu("Flow menu", "Endpoints");
            screen.sees("<sluice-chat chat=\"%s\" bubble>".formatted(chat.name()));
            screen.field("Message").fill("Hi");
            screen.keys("Enter");
            screen.sees("Hello, visitor.");
            screen.shoot("embedding");
            screen.page.getByText("Explore its OpenAPI description").click();
            assertThat(screen.page.locator(".opblock-summary-path")).containsText(chat.name());
            screen.choose(screen.page.locator(".bar vaadin-select"), "All of Sluice");
            screen.page
                    .locator(".opblock-summary-path[data-path='/api/v1/apply']")
                    .click();
            screen.sees("false saves its flows as drafts");
            screen.keep("explorer");
        }
    }
}
