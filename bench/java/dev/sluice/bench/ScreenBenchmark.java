package dev.sluice.bench;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.sluice.testing.App.ADMIN;
import static java.util.stream.Collectors.joining;

import dev.sluice.testing.App;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The screens' figures in docs/performance.md. Times are the browser's own, from the press to the frame after. */
class ScreenBenchmark {
    /** Starts the clock at the next press, and stops it at the first frame that is drawn with the condition true. */
    private static final String WATCH = """
            ([event, condition]) => { window.took = new Promise(done => addEventListener(event, ({ timeStamp }) => {
              const holds = new Function('return ' + condition);
              const look = () => requestAnimationFrame(() => holds() ? setTimeout(() => done(performance.now() - timeStamp)) : look());
              look();
            }, { once: true, capture: true })) }""";

    private final Screen screen = Screen.ofAnAdmin();

    @AfterEach
    void close() {
        screen.close();
    }

    private double millis(String event, String condition, Runnable press) {
        screen.page.evaluate(WATCH, List.of(event, condition));
        press.run();
        return ((Number) screen.page.evaluate("took")).doubleValue();
    }

    private static String shows(String selector, String text) {
        return "[...document.querySelectorAll(%s)].some(one => one.textContent.includes(%s))"
                .formatted(Json.text(selector), Json.text(text));
    }

    /** The first half only warms up. */
    private static void report(String what, int times, double share, IntToDoubleFunction millis) {
        double[] all = IntStream.range(0, 2 * times).mapToDouble(millis).toArray();
        double[] warm = Arrays.stream(all, times, 2 * times).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "| %s | %,.0f ms (the very first: %,.0f) |%n",
                what,
                warm[(int) (share * (times - 1))],
                all[0]);
    }

    @Test
    void aFlowOf500Nodes() {
        String nodes = IntStream.range(0, 100).mapToObj(i -> """
                        {id: 'a%1$d', type: 'log', message: 'Step {{ n }}'}, {id: 'b%1$d', type: 'setVariable', variable: 'n', value: '{{ n + %1$d }}'},
                        {id: 'c%1$d', type: 'if', condition: '{{ n > %1$d }}', then: [{id: 'd%1$d', type: 'log', message: 'Yes'}], else: [{id: 'e%1$d', type: 'sleep', seconds: 1}]}""".formatted(i)).collect(joining(","));
        TestFlow flow = App.flow("{variables: [{name: 'n', type: 'integer'}], nodes: [%s]}", nodes);
        report("A flow of 500 nodes opens, median", 7, 0.5, _ -> {
            screen.page.navigate("/flows?search=" + flow.name());
            return millis(
                    "pointerdown",
                    "document.querySelector('[data-node=a0]')",
                    screen.page.locator("a.entry").first()::click);
        });

        List<String> ids = List.of("a0", "b0", "c0", "d0", "e0");
        IntFunction<String> id = i -> ids.get(i % ids.size());
        report("Selecting shows on the canvas, p95", 60, 0.95, i -> {
            double took = millis(
                    "pointerup",
                    "document.querySelector('[data-node=%s][aria-pressed=true]')".formatted(id.apply(i)),
                    screen.node(id.apply(i))::click);
            assertThat(screen.page.locator(".inspector .bar")).containsText(id.apply(i));
            return took;
        });
        report(
                "Selecting fills the inspector, p95",
                60,
                0.95,
                i -> millis(
                        "pointerup", shows(".inspector .bar", " · " + id.apply(i)), screen.node(id.apply(i))::click));

        screen.node("d0").click();
        screen.field("Message").fill("");
        IntFunction<String> word = i -> "w" + i + "z";
        report("A key shows in its field, p95", 60, 0.95, i -> {
            screen.field("Message").fill("w" + i);
            assertThat(screen.node("d0")).containsText("w" + i);
            return millis("keydown", shows(".inspector .cm-line", word.apply(i)), () -> screen.keys("z"));
        });
        report("A key is checked, saved and on the canvas, with the pause of 150 ms, p95", 40, 0.95, i -> {
            screen.field("Message").fill("w" + i);
            assertThat(screen.node("d0")).hasText("Logw" + i);
            return millis("keydown", shows("[data-node=d0]", word.apply(i)), () -> screen.keys("z"));
        });
    }

    @Test
    void aRunOf10000Events() {
        TestFlow flow = App.flow("""
                {params: [{name: 'items', type: 'json'}], variables: [{name: 'n', type: 'integer'}], nodes: [
                  {id: 'each', type: 'forEach', items: '{{ items }}', nodes: [
                    {id: 'set', type: 'setVariable', variable: 'n', value: '{{ item }}'}, {id: 'say', type: 'log', message: 'Item {{ n }}'}]},
                  {id: 'last', type: 'if', condition: '{{ n > 0 }}', then: [{id: 'fail', type: 'throw', label: 'The very end'}]}]}""");
        JsonNode run = flow.run(
                ADMIN,
                "{items: %s}".formatted(IntStream.rangeClosed(1, 2_000).boxed().toList()));
        org.assertj.core.api.Assertions.assertThat(ADMIN.events(run, ".*")).hasSizeGreaterThan(10_000);
        flow.run(ADMIN, "{items: [0]}");
        report("A run of 10,000 events opens at its failure, median", 7, 0.5, _ -> {
            screen.page.navigate("/runs?flow=" + flow.name());
            screen.sees("Round 1");
            return millis(
                    "pointerdown",
                    shows(".step[aria-selected=true]", "The very end"),
                    screen.page.locator(".run-entry").last()::click);
        });
    }
}
