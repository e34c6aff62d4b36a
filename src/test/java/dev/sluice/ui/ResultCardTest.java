package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestChat;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.CountDownLatch;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class ResultCardTest {
    private static String shown(String view, String title, String query) {
        return "{show: '%s', title: '%s', query: '%s'}".formatted(view, title, query);
    }

    @Test
    void aResultIsShownLiveAfterAReloadAndInASharedCopy() throws IOException {
        String sales = App.objectClass(
                "{properties: [{name: 'n', type: 'integer'}, {name: 'shop', type: 'string'}, {name: 'sales', type: 'decimal'}, {name: 'profit', type: 'decimal'}]}",
                "{n: 0, shop: 'Oslo', sales: 523.06, profit: 120.5}",
                "{n: 1, shop: 'The Royal Academy of St. Martin in the Fields, Chamber Ensemble and Choir', sales: 303.96, profit: -84.2}",
                "{n: 2, shop: '=1+1 <b>bold</b>', sales: 195.1}",
                "{n: 3, sales: 90, profit: 12.25}");
        var gate = new CountDownLatch(1);
        FakeModel model = FakeModel.that(
                calls(
                        "run_sql",
                                shown(
                                        "bar",
                                        "Sales by shop",
                                        "select shop, sales, profit from %s order by n".formatted(sales)),
                        "run_sql",
                                shown(
                                        "line",
                                        "Sales by day",
                                        "select a.n * 64 + b.n * 16 + c.n * 4 + d.n as day, a.sales + b.n * 20 as sales, b.profit + c.n * 9 as profit from %s a, %1$s b, %1$s c, %1$s d order by 1"
                                                .formatted(sales)),
                        "run_sql", shown("bar", "Shops", "select shop from %s where n = 0".formatted(sales))),
                FakeTurn.after(gate, says("Oslo sells the most.")));
        TestChat chat =
                TestChat.of(model, "{}", "{tools: [{type: 'sql', classes: [{class: '%s'}]}]}".formatted(sales), "{}");
        TestChat.Conversation talk = chat.begin(ADMIN);
        try (var screen = new Screen()) {
            screen.page.navigate(WidgetTest.site("<sluice-chat chat='%s' token='%s' conversation='%s'></sluice-chat>"
                            .formatted(
                                    chat.name(),
                                    ADMIN.key(),
                                    talk.get().path("id").stringValue()))
                    .url());
            screen.page.locator("sluice-chat").evaluate("chat => chat.style.height = '1150px'");
            screen.page.setViewportSize(390, 1250);
            screen.field("Message").fill("How are sales?");
            screen.keys("Enter");
            Locator cards = screen.page.locator(".result");
            assertThat(cards).containsText(new String[] {"-84.2", "First 200 of 256 rows", "No numbers to chart"});
            screen.page.getByRole(AriaRole.SLIDER).focus();
            screen.keys("Home", "ArrowRight");
            assertThat(screen.page.getByRole(AriaRole.SLIDER))
                    .hasAttribute("aria-valuetext", "day: 1, sales: 523.06, profit: 120.5");
            screen.shoot("widget-charts");

            Locator toTable = cards.first().getByText("Table");
            toTable.press("Enter");
            gate.countDown();
            assertThat(screen.page.locator(".message .prose")).hasText("Oslo sells the most.");
            assertThat(toTable).isFocused();
            assertThat(cards.first().getByRole(AriaRole.CELL).nth(6)).hasText("=1+1 <b>bold</b>");
            Download file = screen.page.waitForDownload(cards.first().getByText("Download CSV")::click);
            Assertions.assertThat(file.suggestedFilename()).isEqualTo("Sales-by-shop.csv");
            Assertions.assertThat(Files.readString(file.path())).contains("\"'=1+1 <b>bold</b>\",195.1,\r\n");
            cards.nth(1).getByText("Table").click();
            screen.shoot("widget-tables");

            screen.page.reload();
            assertThat(cards).hasCount(3);
            screen.page.navigate(App.ADDRESS + "/shared/"
                    + ADMIN.post(talk.path() + "/share", null)
                            .ok()
                            .path("token")
                            .stringValue());
            assertThat(cards).hasCount(3);
            screen.fits("shared-results");
        }
    }
}
