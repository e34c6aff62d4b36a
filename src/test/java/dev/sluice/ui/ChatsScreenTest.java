package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.options.FilePayload;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import java.nio.charset.StandardCharsets;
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
            assertThat(screen.page.locator(".side")).not().containsText("Roasts");
            screen.page.navigate("/chats?chat=" + name);
            screen.field("Message").fill("Off the record");
            screen.page
                    .locator("input[type=file]")
                    .setInputFiles(new FilePayload("note.txt", "text/plain", "Mild".getBytes(StandardCharsets.UTF_8)));
            screen.page.getByLabel("Incognito").check();
            screen.fits("chats-new");
            screen.button("Send").dblclick();
            screen.sees("light");
            assertThat(screen.page.locator(".message:has(.mine)")).hasText("You: Off the recordnote.txt");
            screen.fits("chats-incognito");
            assertThat(screen.page.locator(".side")).not().containsText("Off the record");
        }
    }

    @Test
    void onAPhoneARefundIsApprovedAndStaysWhenTheTurnFails() {
        FakeModel model = FakeModel.that(
                FakeTurn.calls(
                        "refund", "{amount: 900, orderNo: '10491'}", "refund", "{amount: 264, orderNo: '10494'}"),
                FakeTurn.fails(400, "The model is resting."));
        TestChat chat = TestChat.of(
                model,
                "{label: 'Fernhill help'}",
                "{system: '{{ text === `Broken` ? text.no.such : `Help.` }}', parallelTools: false, tools: %s}"
                        .formatted(RefundAgent.tools("{approval: 'person'}")),
                "{}",
                RefundAgent.action(RefundAgent.newBank()));
        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.setViewportSize(390, 800);
            screen.page.navigate("/chats?chat=" + chat.name());
            screen.field("Message").fill("Please refund both of my orders from last week.");
            screen.keys("Enter");
            screen.sees("Order no 10491");
            screen.press("Deny");
            screen.sees("Order no 10494");
            screen.fits("chats-approval");
            screen.page.setViewportSize(390, 800);
            screen.press("Approve");
            screen.sees("The model is resting.");
            screen.field("Message").fill("Broken");
            screen.keys("Enter");
            screen.sees("Send again");
            assertThat(screen.page.locator(".mine")).hasCount(2);
            assertThat(screen.page.locator(".activity li"))
                    .hasText(new String[] {"Refund an order (not approved) · failed", "Refund an order (approved)"});
            assertThat(screen.page.locator(".activity summary .success")).hasCount(0);
            screen.fits("chats-failed");

            screen.page.setViewportSize(390, 800);
            screen.field("Message").fill("Half a thought");
            screen.press("All chats");
            screen.fits("chats-list");
            screen.page.setViewportSize(390, 800);
            screen.page.locator(".side .entry[aria-current=true]").click();
            assertThat(screen.field("Message")).hasValue("Half a thought");
            screen.press("Send again");
            assertThat(screen.page.locator(".unsent")).hasCount(2);
            screen.press("Delete");
            screen.confirm("Delete");
            assertThat(screen.page.locator(".mine")).hasCount(0);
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

    @Test
    void halfTypedTextWaitsInItsConversation() {
        try (Screen screen = Screen.ofAnAdmin()) {
            TestChat.Conversation talk =
                    TestChat.of(FakeModel.that(FakeTurn.says("Hello."))).begin(screen.user());
            String title = Documents.unique("Order");
            talk.send(title).ok();
            screen.visit("chats?conversation=" + talk.get().path("id").stringValue());
            screen.sees("Hello.");
            screen.field("Message").fill("And the other");
            screen.press("New chat");
            assertThat(screen.field("Message")).isEmpty();
            screen.page.locator(".side").getByText(title).click();
            assertThat(screen.field("Message")).hasValue("And the other");
        }
    }
}
