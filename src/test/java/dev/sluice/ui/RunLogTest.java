package dev.sluice.ui;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.says;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RunLogTest {
    private static final String MARKUP = "<img src=x onerror=\"throw 1\"><b>bold</b>";

    private final Screen screen = Screen.ofAnAdmin();
    private final Locator listed = screen.page.locator(".run-entry");
    private final Locator selected = screen.page.locator(".step[aria-selected=true]");

    @AfterEach
    void close() {
        screen.close();
    }

    @Test
    void theListIsLiveAndItsFiltersAreInTheAddress() {
        TestFlow flow = App.flow(
                "{params: [{name: 'ok', type: 'boolean'}], nodes: [{id: 'check', type: 'if', condition: '{{ ok }}', else: [{id: 'no', type: 'throw'}]}]}");
        screen.page.navigate("/runs?flow=" + flow.name());
        screen.sees("No runs match");
        screen.shoot("no-runs");
        String good = flow.run(ADMIN, "{ok: true}").path("id").stringValue();
        flow.run(ADMIN, "{ok: false}");
        assertThat(listed).hasText(new Pattern[] {Pattern.compile("Failed"), Pattern.compile("Succeeded")});

        screen.choose(screen.page.locator(".filters vaadin-select").nth(2), "Failed");
        assertThat(listed).hasCount(1);
        assertThat(screen.page).hasURL(Pattern.compile("status=failed"));
        screen.page.reload();
        assertThat(listed).hasText(new Pattern[] {Pattern.compile("Failed")});
        screen.choose(screen.page.locator(".filters vaadin-select").nth(2), "Any status");
        screen.field("Search runs").fill(good.substring(28));
        assertThat(listed).hasText(new Pattern[] {Pattern.compile("Succeeded")});
    }

    @Test
    void theListMarksARunThatSucceededPastFailedCalls() {
        TestFlow flow = RefundAgent.of("{rules: [{when: '{{ $call.input.amount > 5 }}', effect: 'block'}]}", 1, 6, 7)
                .flow();
        Assertions.assertThat(flow.run().path("failedToolCalls").intValue()).isEqualTo(2);
        screen.page.navigate("/runs?flow=" + flow.name());
        assertThat(listed).hasText(Pattern.compile("2 failed calls.*Succeeded"));
        screen.keep("failed-calls");
    }

    @Test
    void aLimitIsToldInWordsWithTheWayToMendItAndRehearsalsAreLeftOut() {
        TestFlow flow =
                FakeModel.that(FakeTurn.calls("nope")).flow("{}", "{params: [{name: 'question', type: 'string'}]}");
        flow.run(ADMIN, "{question: 'Where is my order? It was due on Monday, and nobody has called.'}");
        ADMIN.post(flow.runs() + "?rehearse=true", "{params: {question: 'Only a try'}}")
                .ok();
        screen.page.navigate("/runs?flow=" + flow.name());
        assertThat(listed.first())
                .containsText(Pattern.compile("Only a try.*Rehearsal.*Failed · Too many failed calls"));
        screen.sees("3 tool calls in a row failed (its limit “Max consecutive failures”).");
        screen.fits("runs");

        screen.choose(screen.page.locator(".filters vaadin-select").nth(3), "Real runs");
        assertThat(listed).hasText(new Pattern[] {Pattern.compile("Where is my order")});
        assertThat(screen.page).hasURL(Pattern.compile("rehearsal=false"));
        listed.click();
        screen.page.locator(".step .strong").click();
        screen.sees("Max tool output");
        // The step's data is the flow's own, and has the variable that the agent put its reason in.
        assertThat(screen.page.locator("sluice-data").last()).containsText("max_failures");
        screen.page.locator("sluice-data").last().evaluate("data => data.replaceChildren()");
        assertThat(screen.page.locator("body"))
                .not()
                .containsText(Pattern.compile("max_failures|maxConsecutive|\\(limit\\)"));
        screen.fits("run");

        screen.page.getByText("Change its limits").click();
        assertThat(screen.node("agent")).hasAttribute("aria-pressed", "true");
    }

    @Test
    void aLongRunOpensAtItsLastFailureAndLeadsToItsNode() {
        TestFlow flow = App.flow("""
                {params: [{name: 'items', type: 'json'}], nodes: [{id: 'each', type: 'forEach', items: '{{ items }}', nodes: [
                   {id: 'guard', type: 'try', nodes: [{id: 'pick', type: 'switch', value: '{{ item }}', cases: [
                      {equals: 7, nodes: [{id: 'seven', type: 'throw', label: 'Seven'}]},
                      {equals: 280, nodes: [{id: 'late', type: 'throw', label: 'Late'}]}]}]}]}]}""");
        JsonNode run = flow.run(
                ADMIN,
                "{items: %s}".formatted(IntStream.rangeClosed(1, 300).boxed().toList()));
        screen.page.navigate("/runs?run=" + run.path("id").stringValue());
        assertThat(selected).containsText("Late");
        assertThat(selected).isInViewport();
        Assertions.assertThat(screen.page.locator(".step").count()).isLessThan(80);
        screen.shoot("long-run");

        screen.press("2 failures");
        assertThat(selected).containsText("Seven");

        screen.page.getByRole(AriaRole.TREE).focus();
        screen.keys("ArrowLeft", "ArrowLeft");
        assertThat(selected).hasAttribute("aria-expanded", "false");
        assertThat(screen.page.locator(".step-detail .bar")).not().containsText("Seven");
        screen.keys("ArrowRight", "ArrowDown");
        assertThat(screen.page.locator(".step-detail .bar")).containsText("Seven");
        screen.page.getByText("Show in designer").click();
        assertThat(screen.node("seven")).hasAttribute("aria-pressed", "true");
        assertThat(screen.node("seven")).isInViewport();
    }

    @Test
    void aLiveRunGrowsWaitsAndIsCancelled() {
        TestFlow flow = App.flow("""
                {nodes: [{id: 'nap', type: 'sleep', seconds: 2}, {id: 'say', type: 'log', message: 'Awake'}, {id: 'long', type: 'sleep', seconds: 3600}]}""");
        JsonNode run = flow.start();
        screen.page.navigate("/runs?run=" + run.path("id").stringValue());
        assertThat(selected).containsText("Waiting");
        assertThat(screen.page.locator(".figures")).containsText(Pattern.compile("Duration2\\.\\d+ splus .* waiting"));
        screen.shoot("waiting");
        screen.press("Cancel the run");
        assertThat(screen.page.locator(".run-head .chip")).hasText("Cancelled");
        ADMIN.until("cancelled", run);
    }

    @Test
    void whatUsersAndModelsWroteIsShownAsText() {
        FakeModel model = FakeModel.that(
                FakeTurn.streams("tool_calls", List.of(FakeTurn.call(0, "nope", Json.text(Map.of(MARKUP, MARKUP))))),
                says(MARKUP));
        TestFlow flow = model.flow("{label: %1$s, task: %1$s}".formatted(Json.text(MARKUP)), "{}");
        screen.page.navigate("/runs?run=" + flow.run().path("id").stringValue());
        Locator markup = screen.page.locator("img[src=x], b:text-is('bold')");
        for (String tab : List.of("Timeline", "Transcript", "Params and result")) {
            screen.press(tab);
            assertThat(screen.page.locator(".run-tabs [aria-current=true]")).hasText(tab);
            assertThat(screen.page.locator(".middle")).containsText("<b>bold</b>");
            assertThat(markup).hasCount(0);
        }
        screen.page.getByText("Show in designer").click();
        assertThat(screen.node("agent")).containsText(MARKUP);
        assertThat(markup).hasCount(0);
    }

    @Test
    void aCallerWhoMayNotOpenTheFlowSeesItsStepsWithoutTheirContent() {
        TestFlow flow = FakeModel.that(FakeTurn.calls("nope", "{HIDDEN: 1}"), says("All done."))
                .flow("{label: 'HIDDEN', system: 'HIDDEN'}", "{runBy: ['clerk']}");
        Client clerk = App.user("clerk");
        JsonNode run = flow.run(clerk, "{}");
        try (Screen theirs = Screen.signedIn(clerk)) {
            theirs.page.navigate("/runs?run=" + run.path("id").stringValue());
            for (String title : List.of("Model", "nope", "agent")) {
                theirs.page.locator(".step").getByText(title).first().click();
                assertThat(theirs.page.locator(".step-detail .bar")).containsText(title);
                Assertions.assertThat(theirs.page.content()).doesNotContain("HIDDEN");
            }
            theirs.shoot("run-redacted");
            theirs.press("Transcript");
            assertThat(theirs.page.locator(".transcript")).containsText("All done.");
            Assertions.assertThat(theirs.page.content()).doesNotContain("HIDDEN");
        }
    }

    @Test
    void aLongValueFoldsAndIsCopiedWhole() {
        String text = "word ".repeat(2_000) + "end";
        TestFlow flow = App.flow("{nodes: [{id: 'say', type: 'log', message: '%s'}]}", text);
        screen.page.navigate("/runs?run=" + flow.run().path("id").stringValue());
        screen.page.locator(".step").last().getByText("word word").click();
        screen.press("Copy message");
        Assertions.assertThat(screen.page.evaluate("navigator.clipboard.readText()"))
                .isEqualTo(text);
        assertThat(screen.page.locator(".step-detail .value")).not().containsText("end");
        screen.press("Show all 10,003 characters");
        assertThat(screen.page.locator(".step-detail .value")).hasText(text);
    }

    @Test
    void theOverviewChartsRunsTokensAndCost() {
        FakeModel model = FakeModel.with("{price: {input: 10, output: 100}}", says("Done."));
        TestFlow flow = model.flow("{}", "{}");
        IntStream.range(0, 3).forEach(_ -> flow.run());
        screen.page.navigate("/runs");
        screen.page.getByText("Overview").click();
        screen.sees("Termination reasons");
        screen.shoot("overview");

        screen.choose(screen.page.locator(".bar vaadin-select").nth(1), model.name());
        assertThat(screen.page.locator("sluice-chart .legend"))
                .hasText(new String[] {"Succeeded3", "Completed3", model.name() + "330", model.name() + "$0.006"});
        screen.press("Flow");
        assertThat(screen.page.locator("sluice-chart .legend").last()).hasText(flow.name() + "$0.006");
    }
}
