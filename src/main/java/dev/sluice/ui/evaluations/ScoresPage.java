package dev.sluice.ui.evaluations;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.progressbar.ProgressBar;
import dev.sluice.access.User;
import dev.sluice.rehearsal.Scores;
import dev.sluice.ui.kit.BackgroundTask;
import dev.sluice.ui.kit.ComponentTable;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.RedrawOnChange;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One evaluation: its variants side by side, and each case in each of them. It fills in as they run. */
final class ScoresPage extends Div {
    private final EvaluationsView.Services services;
    private final String flow;
    private final RedrawOnChange progress = new RedrawOnChange("row");
    private final RedrawOnChange tables = new RedrawOnChange("stack");

    ScoresPage(EvaluationsView.Services services, String flow, Scores first) {
        this.services = services;
        this.flow = flow;
        setClassName("scroll stack rehearsal");
        add(progress, tables);
        show(first);
        User caller = services.caller();
        BackgroundTask.start(this, background -> {
            for (boolean isRunning = first.isRunning(); isRunning && background.isActive(); ) {
                Thread.sleep(500);
                Scores now = services.evaluations().get(caller, flow, first.id());
                background.show(() -> show(now));
                isRunning = now.isRunning();
            }
        });
    }

    private void show(Scores scores) {
        progress.show(scores.status(), () -> {
            progress.add(div(
                    "words",
                    new H2(scores.isRunning() ? "Rehearsing" : Texts.label(scores.status())),
                    span(
                            "quiet",
                            "By %s, with the real model and real data. Nothing is saved or sent."
                                    .formatted(scores.user()))));
            if (scores.isRunning())
                progress.add(button(
                        "Stop",
                        "square",
                        () -> show(services.evaluations().cancel(services.caller(), flow, scores.id()))));
        });
        tables.show(List.of(scores.status(), scores.attempts()), () -> {
            var bar = new ProgressBar(0, scores.total(), scores.done());
            bar.getElement().setAttribute("aria-label", "Progress");
            tables.add(
                    div(
                            "row",
                            div("grow", bar),
                            caption("%d of %s".formatted(scores.done(), Texts.count(scores.total(), "rehearsal")))),
                    totals(scores),
                    cases(scores));
        });
    }

    private static ComponentTable table(String name, String first, Scores scores) {
        var rows = new ComponentTable(
                name,
                Stream.concat(Stream.of(first), scores.variants().stream().map(Scores.Score::title))
                        .toList());
        rows.addClassNames("boxed", "scores");
        return rows;
    }

    private static ComponentTable totals(Scores scores) {
        ComponentTable rows = table("Scores", "Variant", scores);
        BiConsumer<String, Function<Scores.Score, String>> row = (name, figure) -> rows.add(
                "",
                Stream.concat(
                        Stream.of(span("quiet", name)),
                        scores.variants().stream()
                                .map(score -> span("strong", score.done() == 0 ? "…" : figure.apply(score)))));
        row.accept(
                "Pass rate",
                score ->
                        "%d%% (%d of %d)".formatted(100 * score.passed() / score.done(), score.passed(), score.done()));
        row.accept("Cost", score -> Formats.money(score.usage().cost()));
        row.accept("Tokens", score -> Formats.number(score.usage().tokens()));
        row.accept("Median time", score -> Formats.duration(Duration.ofMillis(score.medianMs())));
        return rows;
    }

    private static ComponentTable cases(Scores scores) {
        ComponentTable rows = table("Cases", "Case", scores);
        Map<List<Integer>, Scores.Attempt> attempts = scores.attempts().stream()
                .collect(Collectors.toMap(one -> List.of(one.caseNumber(), one.variant()), one -> one));
        IntStream.range(0, scores.evaluation().cases().size())
                .forEach(number -> rows.add(
                        "",
                        Stream.<Component>concat(
                                Stream.of(span(
                                        "strong",
                                        scores.evaluation().cases().get(number).name())),
                                IntStream.range(0, scores.variants().size())
                                        .mapToObj(variant ->
                                                cell(attempts.get(List.of(number, variant)), scores.isRunning())))));
        return rows;
    }

    private static Div cell(Scores.@Nullable Attempt attempt, boolean isRunning) {
        if (attempt == null) return div("", caption(isRunning ? "To come" : "Not run"));
        Scores.Verdict verdict = attempt.verdict();
        Div head = div(
                "row",
                verdict != null
                        ? StatusBadges.verdict(verdict.passed())
                        : StatusBadges.chipOf(isRunning ? "running" : "cancelled"));
        UUID run = attempt.run();
        if (run != null) head.add(RunsView.link("Run log", run));
        Div cell = div("labelled", head);
        if (verdict != null) verdict.failures().forEach(failure -> cell.add(caption(failure)));
        return cell;
    }
}
