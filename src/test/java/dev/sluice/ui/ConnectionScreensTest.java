package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.unique;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.chat.SentFilesTest;
import dev.sluice.data.FileContent;
import dev.sluice.data.text.PlainText;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTokens;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.nio.file.Files;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class ConnectionScreensTest {
    @Test
    void aConnectionIsAddedSignedInAtAndChosenForARequest() {
        var provider = new FakeTokens();
        FakeServer api = provider.guarding((_, exchange) -> FakeServer.send(exchange, 200, "application/json", "[1]"));
        String name = unique("crm");
        try (var screen = Screen.ofAnAdmin()) {
            screen.page.navigate("/settings?tab=connections");
            screen.press("Add a connection");
            screen.field("Name").fill(name);
            screen.field("Hosts").fill("127.0.0.1");
            screen.choose(screen.setting("grant").locator("vaadin-select"), "Authorization code");
            screen.field("Token URL").fill(provider.url() + "/token");
            screen.field("Client id").fill("id");
            screen.field("Client secret").fill(FakeTokens.SECRET);
            screen.page.locator("vaadin-dialog[opened]").getByText("Save").click();
            assertThat(screen.setting("authorizationUrl")).containsText("This is required.");
            screen.field("Authorization URL").fill(provider.url() + "/authorize");
            screen.sees(ADMIN.address() + "/connected");
            screen.fits("connection-dialog");
            screen.confirm("Save");
            screen.page
                    .locator(".entry", new Page.LocatorOptions().setHasText(name))
                    .getByText("Connect the team's account")
                    .click();
            screen.press("Sign in at " + name);
            screen.page.getByText("Allow").click();
            screen.sees(name + " is connected");
            screen.page.navigate("/settings?tab=connections");
            screen.sees("Disconnect the team's account");
            screen.fits("connections");

            TestFlow flow = App.flow(
                    "{variables: [{name: 'out', type: 'json'}], nodes: [{id: 'h', type: 'http', url: '%s', into: 'out'}]}",
                    api.url());
            screen.page.navigate("/flows/%s?at=/actions/0/nodes/0".formatted(flow.name()));
            screen.choose(screen.setting("connection").locator("vaadin-select"), name);
            screen.choose(screen.setting("account").locator("vaadin-select"), "The team's");
            screen.press("Paging");
            screen.choose(screen.setting("by").locator("vaadin-select"), "link");
            screen.field("Items").pressSequentially("{{ Object.val");
            screen.page.getByRole(AriaRole.OPTION).getByText("Object.values").click();
            screen.keys("End");
            screen.field("Items").pressSequentially("($page.body) }}");
            flow.untilDraftHas("nodes/0/paging/items", "{{ Object.values($page.body) }}");
            screen.shoot("http-paging");
            Assertions.assertThat(ADMIN.post(flow.runs() + "?version=draft", "{}")
                            .ok()
                            .at("/result/out/body"))
                    .hasToString("[1]");
        }
    }

    @Test
    void aFileThatAnAgentHandsOverIsDownloadedFromTheChat() throws IOException {
        TestChat chat = SentFilesTest.handingOver(SentFilesTest.model());
        try (var screen = new Screen()) {
            screen.page.navigate(WidgetTest.site(
                            "<sluice-chat chat='%s' token='%s'></sluice-chat>".formatted(chat.name(), ADMIN.key()))
                    .url());
            screen.page.setViewportSize(390, 700);
            screen.field("Message").fill("The sales, please");
            screen.keys("Enter");
            assertThat(screen.page.locator(".message .prose")).hasText("Here it is.");
            Download file = screen.page.waitForDownload(screen.page.getByText("sales.xlsx")::click);
            Assertions.assertThat(PlainText.of(
                            new FileContent(file.suggestedFilename(), "", Files.readAllBytes(file.path()))))
                    .contains("| n |\n| 1 |");
            screen.shoot("widget-file");
        }
    }
}
