package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.DirectWrites;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** From the first keystroke to a published version, and back. */
class DraftsTest {
    private final TestFlow flow = App.flow("""
            {variables: [{name: 'out', type: 'json'}],
             nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: 'first'}, {id: 'say', type: 'log', label: 'Say so', message: 'x'}]}""");
    private final Screen screen = Screen.ofAnAdmin();

    @BeforeEach
    void open() {
        screen.page.navigate("/flows/" + flow.name() + "?action=main&node=set");
        screen.sees("Saved");
    }

    @AfterEach
    void close() {
        screen.close();
    }

    /** Nothing typed reaches the server, and afterwards its session is gone, as after a restart. */
    private void typeWhileTheServerIsAway(String text) {
        screen.page.route(Pattern.compile("v-r=uidl"), com.microsoft.playwright.Route::abort);
        screen.field("Value").fill(text);
        assertThat(screen.page.locator("sluice-saving")).hasText("Saving");
        screen.page.navigate("about:blank");
        screen.page.unrouteAll();
        screen.page.context().clearCookies(new BrowserContext.ClearCookiesOptions().setName("JSESSIONID"));
        flow.untilDraftHas("nodes/0/value", "first");
    }

    @Test
    void whatWasTypedOutlivesTheTabAndTheServer() {
        typeWhileTheServerIsAway("typed in the dark");
        screen.page.navigate("/flows/" + flow.name());
        flow.untilDraftHas("nodes/0/value", "typed in the dark");
        assertThat(screen.field("Value")).hasText("typed in the dark");
        assertThat(screen.page.locator("sluice-saving")).hasText("Saved");
    }

    @Test
    void butIsOnlyOfferedIfTheDraftHasMovedOn() {
        typeWhileTheServerIsAway("mine");
        flow.edit("nodes/0/value", Json.of("theirs"));
        screen.page.navigate("/flows/" + flow.name());
        assertThat(screen.page.locator("vaadin-dialog sluice-value")).hasText("mine");
        flow.untilDraftHas("nodes/0/value", "theirs");
    }

    @Test
    void anEditFromElsewhereIsNeverOverwritten() {
        flow.edit("nodes/0/value", Json.of("theirs"));
        screen.field("Value").fill("mine");
        screen.sees("Not saved");
        screen.shoot("conflict");
        screen.page.getByRole(AriaRole.LINK).getByText("Data").click();
        screen.sees("Leave without saving?");
        screen.confirm("Cancel");
        flow.untilDraftHas("nodes/0/value", "theirs");
        screen.press("Changed elsewhere: load it");
        assertThat(screen.field("Value")).hasText("theirs");
        screen.press("Undo");
        flow.untilDraftHas("nodes/0/value", "mine");
    }

    @Test
    void undoDoesNotReachPastSomeoneElsesEdit() {
        screen.field("Value").fill("mine");
        flow.untilDraftHas("nodes/0/value", "mine");
        flow.edit("nodes/1/message", Json.of("theirs"));
        screen.press("Run");
        screen.sees("The draft was changed elsewhere.");
        assertThat(screen.button("Undo")).isDisabled();
    }

    @Test
    void aDialogRunsAndPublishesOnlyTheDraftThatItWasOpenedOn() {
        screen.button("Run").dblclick();
        screen.sees("Open the run log");
        screen.settle();
        Assertions.assertThat(flow.allRuns()).hasSize(1);
        screen.fits("designer-run");
        screen.page.setViewportSize(390, 800);
        assertThat(screen.page.locator(".inspector")).isHidden();
        screen.page.setViewportSize(1440, 900);

        flow.edit("params", json("[{name: 'who', type: 'string'}]"));
        screen.page.reload();
        screen.press("Rehearse");
        screen.fits("designer-rehearse");
        flow.edit("nodes/1/message", Json.of("theirs"));
        screen.confirm("Rehearse");
        screen.sees("The draft was changed elsewhere.");
        Assertions.assertThat(flow.allRuns()).hasSize(1);
        screen.confirm("Cancel");

        screen.press("Publish");
        flow.edit("nodes/0/value", Json.of("unseen"));
        screen.confirm("Publish");
        screen.confirm("Load it");
        assertThat(screen.field("Value")).hasText("unseen");
        Assertions.assertThat(flow.run().path("version").intValue()).isEqualTo(1);
    }

    @Test
    void theFieldsOfTheNodeBeforeAreGoneWhileTheServerAnswersASelection() {
        assertThat(screen.field("Value")).isVisible();
        screen.settle();
        List<com.microsoft.playwright.Route> held = new ArrayList<>();
        screen.page.route(Pattern.compile("v-r=uidl"), held::add);
        screen.node("say").click();
        screen.page.waitForCondition(() -> !held.isEmpty());
        assertThat(screen.page.locator(".inspector .field").first()).isHidden();
        held.getFirst().resume();
        screen.page.unrouteAll();
        screen.page.locator(".inspector").getByRole(AriaRole.TEXTBOX).first().fill("for the log");
        flow.untilDraftHas("nodes/1/message", "for the log");
        flow.untilDraftHas("nodes/0/value", "first");
    }

    @Test
    void publishingShowsWhatChangedAndAVersionComesBack() {
        screen.field("Value").fill("second");
        screen.node("say").click();
        assertThat(screen.field("Message")).isVisible();
        screen.keys("Delete");
        screen.press("End");
        flow.untilDraftHas("nodes/1/type", "end");
        screen.press("Publish");
        assertThat(screen.page.locator(".changes .entry")).containsText(new Pattern[] {
            Pattern.compile("Changed.*Value.*first.*second"),
            Pattern.compile("End.*Added"),
            Pattern.compile("Say so.*Removed")
        });
        screen.shoot("publish-changes");
        screen.fits("designer-publish");
        screen.confirm("Publish");
        screen.sees("/api/v1/flows/%s/actions/main/runs".formatted(flow.name()));
        screen.confirm("Close");

        screen.menu("Flow menu", "Versions");
        assertThat(screen.page.locator(".versions [aria-current=true]"))
                .containsText(Pattern.compile("Version 2by user\\d+Live"));
        assertThat(screen.page.locator("vaadin-dialog .mark")).hasText(new String[] {"changed", "added"});
        screen.shoot("versions");
        screen.fits("designer-versions");
        screen.page.locator(".changes").getByText("Say so").click();
        assertThat(screen.page.locator("vaadin-dialog [data-node=say] .mark")).hasText("removed");

        screen.page.locator(".versions").getByText("Version 1").click();
        screen.sees("Nothing");
        screen.confirm("Restore as the draft");
        flow.untilDraftHas("nodes/0/value", "first");
        screen.sees("Draft · v2 is live");
    }

    @Test
    void anImportShowsWhatDiffersLeavesPartsOutAndKeepsTheDraftThatItReplaces() {
        String things = App.objectClass("{}");
        String account = unique("nightly");
        String broken = unique("Broken");
        flow.edit("description", Json.of("Unpublished work"));
        JsonNode bundle = json(
                "{format: 1, classes: [{name: '%s', label: 'Other'}, {name: '%s', properties: [{name: 'owner', type: 'reference', class: 'Nope'}]}], flows: [%s]}",
                things,
                broken,
                flow.document(json(
                        "{description: 'Imported', runBy: ['%1$s'], triggers: [{type: 'schedule', cron: '0 2 1 1 *', runAs: '%1$s'}], nodes: [{id: 'say', type: 'log', label: 'Say so'}]}",
                        account)));
        screen.page.navigate("/flows");
        screen.press("Import");
        screen.upload("flow.json", Json.bytes(bundle));
        screen.sees(broken + " › owner › Class: There is no class");
        screen.page.getByLabel(broken).uncheck();
        // The refused plan has the rest too, and is about to be drawn again.
        assertThat(screen.page.getByText(broken + " › owner")).hasCount(0);
        screen.sees("Needs publishing");
        screen.sees("Role: " + account);
        screen.sees("main › Say so › Message: Message is required.");
        screen.page.getByText("5 differences").click();
        screen.sees("Unpublished work");
        screen.shoot("bundle-preview");
        screen.fits("bundle-preview");

        flow.edit("label", Json.of("Meanwhile"));
        screen.confirm("Import");
        screen.sees("the plan has changed meanwhile");
        screen.confirm("Import");
        screen.sees("New service accounts");
        screen.fits("bundle-imported");
        flow.untilDraftHas("description", "Imported");
        App.ADMIN.get("classes/" + broken + "/objects").is(404);

        screen.page.navigate("/flows/" + flow.name() + "?show=versions");
        screen.page.getByText("replaced by").click();
        screen.shoot("earlier-draft");
        screen.press("Restore as the draft");
        flow.untilDraftHas("description", "Unpublished work");
    }

    @Test
    void anImportDeletesUnlistedTestsOnlyIfAskedAndCanBePublishedThoughOneFails() {
        FinishedRun run = FinishedRun.of(flow.run());
        run.keepAs("first");
        JsonNode bundle =
                App.ADMIN.get("flows/%s/export".formatted(flow.name())).ok();
        run.keepAs("second");
        JsonEdits.put(bundle, "/flows/0/actions/0/nodes/0/value", Json.of("other"));
        screen.page.navigate("/flows");
        screen.press("Import");
        screen.upload("flow.json", Json.bytes(bundle));
        screen.page.getByText("Publish at once").click();
        screen.sees("fails its test \"second\"");
        screen.page.getByLabel("Delete the tests that it doesn't list").check();
        screen.sees("This deletes the tests that it doesn't list: second.");
        screen.shoot("bundle-tests");
        screen.confirm("Import");
        screen.press("Publish anyway");
        screen.sees("Imported");
        Assertions.assertThat(flow.run().path("version").intValue()).isEqualTo(2);
        Assertions.assertThat(Documents.each(App.ADMIN.items("flows/%s/tests".formatted(flow.name())), "name"))
                .containsExactly("first");
    }

    @Test
    void aFlowIsExportedRenamedImportedAndFound() throws IOException {
        screen.menu("Flow menu", "Export");
        String bundle = screen.download("Download");
        screen.confirm("Close");
        screen.menu("Flow menu", "Rename the flow");
        screen.field("Name").fill(flow.name() + "_old");
        screen.confirm("Rename");
        assertThat(screen.page.locator("h1")).hasText(flow.name() + "_old");

        screen.page.navigate("/flows");
        screen.press("Import");
        screen.upload("flow.json", bundle.getBytes(UTF_8));
        assertThat(screen.page.locator("vaadin-dialog .entry")).hasText(Pattern.compile(flow.name() + "\\s*New"));
        screen.shoot("bundle");
        screen.confirm("Import");
        screen.sees("Saved as a draft");
        screen.confirm("Close");
        assertThat(screen.page.locator("vaadin-dialog")).hasCount(0);
        flow.untilDraftHas("nodes/1/label", "Say so");

        screen.field("Search flows").fill(flow.name() + "_O");
        assertThat(screen.page.locator("a.entry")).hasCount(1);
        assertThat(screen.page).hasURL(Pattern.compile("search="));
        screen.page.reload();
        assertThat(screen.page.locator("a.entry")).containsText("v2 is live");
        screen.press("Export");
        Assertions.assertThat(screen.download("Download")).contains(flow.name() + "_old", '"' + flow.name() + '"');
        screen.press("Live versions");
        screen.sees("This leaves out");
        screen.fits("bundle-export");
        Assertions.assertThat(screen.download("Download"))
                .contains(flow.name() + "_old")
                .doesNotContain('"' + flow.name() + '"');
    }

    @Test
    void aFlowThatCannotBeReadSaysSoUntilItIsPublishedAgain() {
        DirectWrites.version(flow, flow.document(json("{nodes: [{id: 'a', type: 'teleport'}]}")));
        screen.page.navigate("/flows?search=" + flow.name());
        screen.sees("Out of service");
        screen.page.navigate("/flows/" + flow.name());
        screen.sees("is out of service");
        screen.shoot("out-of-service");
        screen.press("Publish");
        screen.confirm("Publish");
        assertThat(screen.page.getByText("is out of service")).isHidden();
    }
}
