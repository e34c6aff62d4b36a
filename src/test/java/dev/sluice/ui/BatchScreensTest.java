package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.Client;
import dev.sluice.testing.Screen;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import java.io.IOException;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchScreensTest {
    private static void chooseAction(Screen screen, TestFlow flow) {
        screen.page
                .getByRole(AriaRole.COMBOBOX, new Page.GetByRoleOptions().setName("Action"))
                .fill(flow.name());
        screen.page
                .getByRole(AriaRole.OPTION)
                .getByText(flow.name() + " / main")
                .click();
        screen.settle();
    }

    @ParameterizedTest
    @ValueSource(ints = {1280, 390})
    void aBatchIsStartedReviewedCommittedDownloadedAndUndone(int width) throws IOException {
        String tickets = TestBatch.tickets(Store.OWN, "Broken", "Cable", "Desk", "Lamp", "Other");
        TestFlow closing = TestBatch.closing(tickets);
        TicketClosingFlow mailing = TicketClosingFlow.ofThree();

        try (Screen screen = Screen.ofAnAdmin()) {
            screen.page.setViewportSize(width, 800);
            screen.visit("data?class=%s&filter=%s"
                    .formatted(tickets, Client.encoded(json("[{property: 'title', op: 'ne', value: 'Other'}]"))));
            screen.press("Run a batch");
            screen.sees("Run a batch on 4 objects");
            chooseAction(screen, closing);
            screen.confirm("Rehearse");

            screen.sees("3 rows ticked");
            screen.sees("It is beyond repair.");
            Locator rows = screen.page.locator(".batch-rows tbody tr");
            assertThat(rows.nth(1).locator("del")).hasText("open");
            assertThat(rows.nth(1).locator("ins")).hasText("closed");

            ADMIN.send(
                            "PATCH",
                            "classes/%s/objects/%s"
                                    .formatted(
                                            tickets,
                                            each(ADMIN.objects(tickets), "id").get(2)),
                            "{status: 'urgent'}")
                    .ok();
            // A tick reads the rows again.
            rows.nth(3).getByRole(AriaRole.CHECKBOX).uncheck();
            screen.sees("2 rows ticked");
            assertThat(rows.nth(2)).containsText("A commit would leave this row out.");
            assertThat(rows.nth(2)).not().containsText("Conflict");
            screen.press("Commit the ticked");
            screen.confirm("Commit");
            screen.sees("1 row committed");
            assertThat(rows.nth(2)).containsText("Conflict");
            assertThat(rows.nth(2)).containsText("It is now: urgent");
            Assertions.assertThat(each(ADMIN.objects(tickets), "status"))
                    .containsExactly("open", "closed", "urgent", "open", "open");
            screen.shoot("batch-committed-" + width);
            Assertions.assertThat(screen.download("CSV"))
                    .contains("Cable,open,Cable,2,committed,1,", "It is beyond repair.");

            screen.press("Undo the batch");
            screen.confirm("Undo");
            screen.sees("What was committed has been undone.");
            Assertions.assertThat(each(ADMIN.objects(tickets), "status"))
                    .containsExactly("open", "open", "urgent", "open", "open");

            screen.visit("runs");
            screen.page
                    .getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("Batches"))
                    .click();
            screen.sees(tickets + ", filtered");
            screen.press("New batch");
            chooseAction(screen, mailing.flow());
            screen.upload("reasons.csv", "Why\nold\n".getBytes(UTF_8));
            screen.choose(screen.page.locator(".columns vaadin-select"), "reason");
            screen.sees("1 row to rehearse");
            screen.keep("batch-new-" + width);
            screen.confirm("Rehearse");
            screen.sees("A commit saves only the data, and does not send them.");
            screen.sees("2 calls not sent");
            screen.sees("$0.006");
            screen.keep("batch-held-back-" + width);
        }
    }
}
