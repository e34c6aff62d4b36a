package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.BoundingBox;
import dev.sluice.flow.NodeType;
import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** The canvas, by mouse and by keyboard. */
class DesignerTest {
    private final TestFlow flow = App.flow("""
            {variables: [{name: 'out', type: 'json'}],
             nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: 1}, {id: 'check', type: 'if', condition: true}]}""");

    private Screen open(TestFlow shown) {
        Screen screen = Screen.ofAnAdmin();
        screen.page.navigate("/flows/" + shown.name());
        screen.sees("Returns");
        return screen;
    }

    @Test
    void aGestureThatComesBeforeTheAnswerToAnEditMeansTheNodesThatWereShown() {
        TestFlow five = App.flow("""
                {nodes: [{id: 'a', type: 'end'}, {id: 'b', type: 'end'}, {id: 'c', type: 'end'}, {id: 'd', type: 'end'},
                         {id: 'check', type: 'if', condition: true}]}""");
        try (Screen screen = open(five)) {
            screen.node("a").click();
            screen.settle();
            List<Route> held = new ArrayList<>();
            screen.page.route(Pattern.compile("v-r=uidl"), held::add);
            screen.keys("Delete");
            screen.page.waitForCondition(() -> !held.isEmpty());
            for (String id : List.of("a", "b")) {
                screen.node(id).click();
                screen.keys("Delete");
            }
            screen.drag(screen.node("c"), screen.button("Add to Else"));
            held.getFirst().resume();
            screen.page.unrouteAll();
            five.untilDraftHas("nodes/1/else/0/id", "c");
            five.untilDraftHas("nodes/0/id", "d");
        }
    }

    @Test
    void nodesAreMovedDeletedInsertedAndBroughtBack() {
        try (Screen screen = open(flow)) {
            screen.drag(screen.node("set"), screen.button("Add to Else"));
            flow.untilDraftHas("nodes/0/else/0/id", "set");

            screen.node("check").click();
            screen.keys("Delete");
            flow.untilDraftHas("nodes", "[]");
            screen.keys("Control+z");
            flow.untilDraftHas("nodes/0/else/0/id", "set");
            screen.keys("Control+Shift+z");
            flow.untilDraftHas("nodes", "[]");
            screen.press("Undo");

            screen.press("Add to Then");
            screen.field("Search").fill("sleep");
            screen.keys("Enter");
            screen.press("1 problem");
            screen.shoot("problems");
            screen.page
                    .locator("vaadin-dialog")
                    .getByText("seconds is required.")
                    .click();
            assertThat(screen.field("Seconds")).isFocused();
            screen.page.keyboard().type("2");
            flow.untilDraftHas("nodes/0/then/0/seconds", "2");
        }
    }

    @Test
    void allOfItWorksByKeyboard() {
        try (Screen screen = open(flow)) {
            screen.keys("ArrowDown");
            assertThat(screen.node("set")).isFocused();
            screen.keys("Alt+ArrowDown");
            flow.untilDraftHas("nodes/0/then/0/id", "set");
            screen.keys("Alt+ArrowRight");
            flow.untilDraftHas("nodes/0/else/0/id", "set");
            assertThat(screen.page.locator("[data-slot$='/then/0']")).isVisible();
            assertThat(screen.page.locator("[data-slot$='/else/1']")).isVisible();

            screen.keys("ArrowLeft", "/");
            assertThat(screen.field("Search")).isFocused();
            screen.page.keyboard().type("log");
            screen.keys("Enter");
            assertThat(screen.node("log")).isFocused();
            screen.keys("Enter");
            assertThat(screen.field("Message")).isFocused();
            screen.page.keyboard().type("hello");
            flow.untilDraftHas("nodes/0/then/0/message", "hello");

            screen.keys("Escape");
            assertThat(screen.node("log")).isFocused();
            screen.keys("Control+d", "Alt+ArrowUp", "Alt+ArrowUp");
            flow.untilDraftHas("nodes/0/id", "log2");
            screen.keys("?");
            screen.sees("Move to the lane on the left");
            screen.shoot("keys");
        }
    }

    @Test
    void aDragOffersOnlyTheSlotsThatTakeItAndEscCancels() {
        TestFlow loops = App.flow("""
                {nodes: [{id: 'each', type: 'forEach', items: [], nodes: [
                            {id: 'guard', type: 'try', nodes: [{id: 'stop', type: 'break'}], catch: [{id: 'say', type: 'log', message: 'x'}]}]},
                         {id: 'both', type: 'parallel', branches: [[], []]}]}""");
        try (Screen screen = open(loops)) {
            screen.shoot("lanes");
            Locator offered = screen.page.locator("[data-slot]:visible");
            screen.dragOver(
                    screen.page.locator("[data-drag='node:break']"), screen.page.locator("[data-slot$='/catch/0']"));
            assertThat(offered).hasCount(6);
            screen.keys("Escape");
            screen.page.mouse().up();
            assertThat(offered).hasCount(11);

            // Not into itself, and not out of the loop that its break needs.
            screen.dragOver(screen.node("guard"), screen.node("each"));
            assertThat(offered).hasCount(2);
            screen.page.mouse().up();
            Assertions.assertThat(loops.draft().path("revision").intValue()).isEqualTo(1);
        }
    }

    @Test
    void aNodeIsCopiedToAnotherFlowWithWhatItUses() {
        TestFlow other = App.flow("{nodes: [{id: 'set', type: 'log', message: 'x'}]}");
        try (Screen screen = open(flow)) {
            screen.node("set").click();
            screen.keys("Control+x");
            flow.untilDraftHas("nodes/0/id", "check");

            // Signing in again leaves only the system's clipboard to carry it.
            screen.page.waitForFunction("async () => (await navigator.clipboard.readText()).includes('setVariable')");
            screen.signInAgain();
            screen.page.navigate("/flows/" + other.name());
            screen.node("set").click();
            screen.keys("Control+v");
            other.untilDraftHas("nodes/1/id", "set2");
            other.untilDraftHas("variables/0/name", "out");
            Assertions.assertThat(other.draft().path("problems")).isEmpty();
        }
    }

    @Test
    void theEditedNodeStaysStillAndNarrowScreensGetDrawers() {
        FakeModel model = FakeModel.that(says("Done."));
        TestFlow agent = model.flow(
                "{}",
                "{params: [{name: 'a', type: 'string'}, {name: 'b', type: 'string'}, {name: 'c', type: 'string'}]}");
        try (Screen screen = open(agent)) {
            screen.node("agent").click();
            BoundingBox before = screen.node("agent").boundingBox();
            for (String param : List.of("a", "b", "c")) {
                screen.drag(screen.page.locator("[data-drag='tool:param:%s']".formatted(param)), screen.node("agent"));
                assertThat(screen.page.locator(".card.tool[aria-pressed=true] b"))
                        .hasText(param);
            }
            Assertions.assertThat(screen.node("agent").boundingBox().y).isCloseTo(before.y, Offset.offset(1.0));

            screen.page.setViewportSize(1000, 800);
            assertThat(screen.button("Agent A model with tools")).isHidden();
            screen.press("Show or hide the palette");
            assertThat(screen.button("Agent A model with tools")).isVisible();
        }
    }

    @Test
    void everyNodeHasAnInspector() {
        TestFlow empty = App.flow("{}");
        try (Screen screen = open(empty)) {
            for (Class<?> type : Kinds.of(NodeType.class).values()) {
                Kind kind = Kinds.kind(type);
                screen.page
                        .locator("[data-drag='node:%s']".formatted(kind.name()))
                        .click();
                assertThat(screen.page.locator(".inspector .bar")).containsText(" · " + kind.name());
                if (Set.of("http", "switch", "readObjects").contains(kind.name())) screen.shoot("node-" + kind.name());
            }
        }
    }

    @Test
    void aViewerLooksButChangesNothing() {
        ADMIN.apply("flows", flow.draft().path("flow").asObject().set("viewers", json("['viewer']")))
                .ok();
        TestFlow closed = App.flow("{}");
        try (Screen screen = Screen.signedIn(App.user("viewer"))) {
            screen.page.navigate("/flows/" + flow.name() + "?action=main&node=set");
            screen.sees("View only");
            assertThat(screen.field("Value")).hasAttribute("aria-readonly", "true");
            assertThat(screen.button("Publish")).hasCount(0);
            screen.keys("Delete", "ArrowDown");
            assertThat(screen.field("Condition")).isVisible();
            flow.untilDraftHas("nodes/0/id", "set");

            screen.page.navigate("/flows/" + closed.name());
            screen.sees("There is no flow");
            screen.shoot("missing");
        }
    }
}
