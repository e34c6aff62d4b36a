package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RehearsalScreensTest {
    private final TicketClosingFlow closing = TicketClosingFlow.ofThree();
    private final Screen screen = Screen.ofAnAdmin();

    @AfterEach
    void close() {
        screen.close();
    }

    @Test
    void aRehearsalShowsItsDiffAndItsConflictAndIsCommittedAndUndone() {
        screen.page.navigate("/flows/" + closing.flow().name());
        screen.press("Rehearse");
        screen.field("reason").fill("spring cleaning");
        screen.confirm("Rehearse");
        screen.page.getByText("See what it would change").click();
        screen.sees("This run would change 4 objects, send 1 email and make 1 HTTP request");
        assertThat(screen.page.locator("tr.update").first()).containsText(Pattern.compile("Update.*oldopennewclosed"));
        assertThat(screen.page.locator(".call").first()).containsText("spring cleaning");
        screen.shoot("rehearsal");

        closing.edit(1, "{status: 'urgent'}");
        screen.press("Commit 4 changes");
        assertThat(screen.page.locator("tr.update").first())
                .containsText(Pattern.compile("Conflict.*Screen.*nowurgent"));
        assertThat(screen.button("Commit 4 changes")).isDisabled();
        screen.shoot("rehearsal-conflict");
        screen.fits("rehearsal-conflict");
        screen.press("Rehearse again");
        screen.sees("No one has changed these values");
        screen.press("Commit 4 changes");
        screen.sees("Its changes have been saved");
        Assertions.assertThat(closing.statuses()).containsExactly("closed", "closed", "closed", "open");
        screen.press("Rehearse the draft");
        screen.sees("Undo that run before you commit this one");
        screen.page.goBack();
        screen.sees("Its changes have been saved");
        screen.press("Undo");
        screen.confirm("Undo");
        screen.sees("and then undone");
        Assertions.assertThat(closing.statuses()).containsExactly("open", "urgent", "open");
        Assertions.assertThat(closing.sent()).containsExactly(0, 0);
    }

    @Test
    void aRunIsFoundFromAnObjectAndIsReplayedForkedAndUndone() {
        FinishedRun run = FinishedRun.of(closing.flow().run());
        closing.flow().edit("nodes/0/task", Json.of("Close them politely."));
        closing.edit(1, "{status: 'urgent'}");
        screen.page.navigate("/data?class=" + closing.tickets());
        screen.page
                .getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Open"))
                .first()
                .click();
        screen.page.getByText("Runs that changed it").click();
        screen.press("Replay");
        assertThat(screen.page.locator(".sides .value")).hasText(new String[] {"Do the work.", "Close them politely."});
        screen.shoot("replay");

        screen.choose(screen.page.locator("vaadin-dialog vaadin-select"), "Version 1");
        screen.sees("Version 1 does the same");
        screen.confirm("Close");

        screen.press("Undo");
        screen.sees("Stays sent");
        screen.shoot("undo");
        screen.fits("undo");
        screen.confirm("Undo");
        screen.sees("Reverted 3 objects, and spared these");
        screen.sees("%s “Screen”: ".formatted(closing.tickets()));
        screen.confirm("Close");
        assertThat(screen.page.locator(".run-head .chip").last()).hasText("Undone");

        // The fork has read it as open, and could not save over another status.
        closing.edit(1, "{status: 'open'}");
        screen.page.locator(".step").getByText("Iteration 2").click();
        screen.press("Fork from here");
        screen.field("Result of query_tickets").fill("No tickets.");
        screen.shoot("fork");

        screen.confirm("Fork");
        screen.sees("This run would change");
        screen.sees("the agent's last message");
        Assertions.assertThat(closing.model().results()).startsWith("No tickets.");
        Assertions.assertThat(ADMIN.items("runs?parent=" + run.id())).hasSize(1);
    }

    @Test
    void aChangeFarIntoATextIsShownAndObjectsGoByTheirLabels() {
        String customers =
                App.objectClass("{properties: [{name: 'name', type: 'string'}]}", "{name: 'Acme'}", "{name: 'Zeta'}");
        List<String> ids = Documents.each(ADMIN.objects(customers), "id");
        String terms = "These terms stay as they are. ".repeat(30);
        String contracts = App.objectClass(
                "{properties: [{name: 'title', type: 'string'}, {name: 'terms', type: 'string'}, {name: 'customer', type: 'reference', class: '%s'}]}"
                        .formatted(customers),
                "{title: 'Lease', terms: '%sPay in 30 days.', customer: '%s'}".formatted(terms, ids.get(0)));
        FakeModel model = FakeModel.that(
                calls("query_contracts"),
                calls(
                        "update_contracts",
                        "{id: '%s', terms: '%sPay in 90 days.', customer: '%s'}"
                                .formatted(ADMIN.objects(contracts).at("/0/id").stringValue(), terms, ids.get(1)),
                        "persist_contracts",
                        "{}"),
                says("Done."));
        TestFlow flow = model.flow(
                "{tools: [{type: 'dataSource', dataSource: 'contracts', operations: ['query', 'update', 'persist'], approval: 'person'}]}",
                "{dataSources: [{name: 'contracts', class: '%s'}]}".formatted(contracts));
        JsonNode run = ADMIN.send("POST", flow.runs() + "?rehearse=true", "{}", "Prefer", "respond-async")
                .is(202);
        Waits.approve(ADMIN, run);
        ADMIN.until("succeeded", run);

        screen.page.navigate("/runs/%s/rehearsal".formatted(run.path("id").stringValue()));
        assertThat(screen.page.locator("tr.update mark")).hasText(new String[] {"30", "90"});
        assertThat(screen.page.locator("tr.update")).containsText(Pattern.compile("Lease.*oldAcmenewZeta"));
        screen.fits("long-change");
        screen.press("Show all");
        screen.sees(terms + "Pay in 90 days.");

        screen.page.getByText("Open the run log").click();
        screen.page.locator(".step").getByText("Approval").click();
        assertThat(screen.page.locator(".table.change")).containsText(Pattern.compile("“Lease”.*Acme.*Zeta"));
        assertThat(screen.page.locator(".table.change mark")).hasText(new String[] {"30", "90"});
        screen.fits("approved-change");
    }

    @Test
    void aKeptRunStopsPublishingUntilItIsRecordedAgain() {
        screen.page.navigate("/runs?run=" + FinishedRun.of(closing.flow().run()).id());
        screen.press("Keep as test");
        screen.sees("It holds personal data");
        screen.shoot("keep-as-test");

        screen.confirm("Keep");
        screen.sees("Kept.");
        closing.flow().edit("nodes/0/task", Json.of("Close them politely."));
        screen.page.navigate("/flows/" + closing.flow().name());
        screen.press("Publish");
        screen.confirm("Publish");
        screen.sees("fails its test \"main 1\"");
        screen.press("Open the tests");
        screen.sees("The draft passes 0 of 1");
        screen.shoot("tests");
        screen.press("Record again");
        screen.sees("The draft passes 1 of 1");
        screen.confirm("Close");
        assertThat(screen.page.locator("vaadin-dialog[opened]")).hasCount(1);
        screen.confirm("Publish");
        screen.sees("Version 2 of %s is live".formatted(closing.flow().name()));
        Assertions.assertThat(ADMIN.items("flows/" + closing.flow().name() + "/versions"))
                .hasSize(2);
    }

    @Test
    void anEvaluationPutsTwoModelsSideBySide() {
        FakeModel lazy = FakeModel.that(says("Nothing to do."));
        screen.page.navigate("/flows/" + closing.flow().name());
        screen.menu("Flow menu", "Evaluations");
        screen.press("New evaluation");
        screen.press("Add a variant");
        screen.page.getByLabel("Model of variant 2").first().click();
        screen.page
                .getByRole(
                        AriaRole.OPTION,
                        new Page.GetByRoleOptions().setName(lazy.name()).setExact(true))
                .click();
        screen.press("Add a case");
        screen.field("Name").fill("Leaves them alone");
        screen.page.getByText("It must change nothing").click();
        screen.shoot("case");

        screen.confirm("Keep the case");
        screen.sees("Checks: changes");
        screen.shoot("new-evaluation");

        screen.confirm("Start");
        assertThat(screen.page.locator(".scores").first().locator("tbody tr").first())
                .hasText("Pass rate0% (0 of 1)100% (1 of 1)");
        screen.sees("It would also update");
        screen.shoot("evaluation");
        screen.fits("evaluation");
    }
}
