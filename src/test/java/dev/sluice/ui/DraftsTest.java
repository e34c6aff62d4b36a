package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.DirectWrites;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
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
        screen.confirm("Publish");
        screen.sees("/api/v1/flows/%s/actions/main/runs".formatted(flow.name()));
        screen.confirm("Close");

        screen.menu("Flow menu", "Versions");
        assertThat(screen.page.locator(".versions [aria-current=true]"))
                .containsText(Pattern.compile("Version 2by user\\d+Live"));
        assertThat(screen.page.locator("vaadin-dialog .mark")).hasText(new String[] {"changed", "added"});
        screen.shoot("versions");
        screen.page.locator(".changes").getByText("Say so").click();
        assertThat(screen.page.locator("vaadin-dialog [data-node=say] .mark")).hasText("removed");

        screen.page.locator(".versions").getByText("Version 1").click();
        screen.sees("Nothing");
        screen.confirm("Restore as the draft");
        flow.untilDraftHas("nodes/0/value", "first");
        screen.sees("Draft · v2 is live");
    }

    @Test
    void anImportThatWouldChangeALiveClassAsksFirstAndTheDraftThatItReplacesCanBeRestored() {
        String things = App.objectClass("{}");
        flow.edit("description", Json.of("Unpublished work"));
        JsonNode bundle = json(
                "{format: 1, classes: [{name: '%s', label: 'Other'}], flows: [%s]}",
                things, flow.document(json("{description: 'Imported'}")));
        screen.page.navigate("/flows");
        screen.press("Import");
        screen.upload("flow.json", Json.bytes(bundle));
        screen.sees("Is here already");
        screen.confirm("Import");
        screen.sees("A draft changes nothing that is live");
        screen.page.getByText("Keep the live models and classes, and import").click();
        screen.shoot("bundle-refused");
        screen.confirm("Import");
        screen.sees("The bundle's was left out");
        screen.shoot("bundle-imported");
        flow.untilDraftHas("description", "Imported");

        screen.page.navigate("/flows/" + flow.name() + "?show=versions");
        screen.page.getByText("replaced by").click();
        screen.shoot("earlier-draft");
        screen.press("Restore as the draft");
        flow.untilDraftHas("description", "Unpublished work");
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
        assertThat(screen.page.locator("vaadin-dialog .entry")).hasText(flow.name() + "New");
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
        Assertions.assertThat(screen.download("Export")).contains(flow.name() + "_old");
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
