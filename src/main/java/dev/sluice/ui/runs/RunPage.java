package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.span;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.data.Change;
import dev.sluice.model.Usage;
import dev.sluice.run.Follower;
import dev.sluice.run.RunLog;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Background;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Statuses;
import dev.sluice.ui.kit.Time;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** One run: its figures, its timeline, and what it changed. While the run goes on, the page grows with it. */
final class RunPage extends Div {
    private static final int MAX_CHANGES = 200;

    private final Backend backend;
    private final RunLog log;
    private final Consumer<String> stepChosen;
    private final Steps steps = new Steps();
    private final Timeline timeline = new Timeline(steps, this::choose);
    private final StepDetail detail = new StepDetail(this::choose);
    private final Div head = div("run-head");
    private final Div tabs = div("tabs");
    private final Div content = div("screen");
    private Run run;
    private String tab = "Timeline";
    /** Empty until the reader picks a step; until then the page picks. */
    private String chosen;

    RunPage(Backend backend, UUID id, String step, Consumer<String> stepChosen) {
        this.backend = backend;
        this.stepChosen = stepChosen;
        chosen = step;
        log = backend.runs().log(backend.caller(), id);
        run = log.summary();
        setClassName("screen");
        add(head, div("workspace", div("middle", div("bar run-tabs", tabs), content), detail));
        showTab(tab);
        draw();
        Background.follow(
                this, new Follower(log, 0, backend.runner().running(id).orElse(null)), events -> {
                    events.forEach(steps::add);
                    run = log.summary();
                    draw();
                });
    }

    private void choose(Step step) {
        chosen = step.key;
        stepChosen.accept(chosen);
        select(step);
    }

    private void select(Step step) {
        timeline.select(step);
        detail.show(
                step,
                (action, node) ->
                        backend
                                .drafts()
                                .flowsWhere(flow -> flow.name().equals(run.flow()) && flow.isOpenTo(backend.caller()))
                                .stream()
                                .findAny()
                                .map(_ -> {
                                    RouterLink link = DesignerView.link("Show in designer", run.flow(), action, node);
                                    link.setClassName("button");
                                    return link;
                                }));
    }

    private void draw() {
        drawHead();
        timeline.draw(run);
        steps.find(chosen).or(this::mostTelling).ifPresent(this::select);
    }

    /** The newest step of a live run; else the last failure, the last agent, or the first step. */
    private Optional<Step> mostTelling() {
        if (!run.status().hasEnded()) return last(_ -> true);
        return last(Step::hasFailed)
                .or(() -> last(step -> step.sort == Step.Sort.AGENT))
                .or(() -> steps.roots.stream().findFirst());
    }

    private Optional<Step> last(Predicate<Step> wanted) {
        return steps.all().stream().filter(wanted).reduce((_, later) -> later);
    }

    private void drawHead() {
        String version = run.version() == null ? "draft" : "v" + run.version();
        Div bar = div(
                "bar",
                new H1(run.flow() + " / " + run.action()),
                Statuses.chipOf(run.status()),
                new Time(run.startedAt(), "caption").withSeconds(),
                span(
                        "caption clip grow",
                        "%s · from %s as %s · %s".formatted(version, run.trigger(), run.user(), run.id())));
        UUID parent = run.parent();
        if (parent != null) bar.add(RunsView.link("Parent run", parent));
        if (!run.status().hasEnded())
            bar.add(button("Stop", "square", () -> backend.runs().cancel(backend.caller(), run.id())));

        Optional<JsonNode> agent = last(step -> step.sort == Step.Sort.AGENT
                        && step.outwards().noneMatch(outer -> outer.sort == Step.Sort.TOOL))
                .map(step -> step.agent);
        Usage usage = run.usage();
        Div figures = div("figures");
        agent.ifPresent(last -> figures.add(
                figure("Termination reason", last.path("terminationReason").stringValue("…"), "")));
        figures.add(figure("Duration", Statuses.duration(run), ""));
        agent.ifPresent(last -> {
            boolean scripted = last.path("scripted").booleanValue(false) && usage.tokens() == 0;
            figures.add(figure(
                    "Tokens",
                    number(usage.tokens()),
                    scripted
                            ? "scripted model"
                            : "(%s in, %s out)".formatted(number(usage.inputTokens()), number(usage.outputTokens()))));
            if (usage.cost().signum() > 0)
                figures.add(figure(
                        "Cost",
                        "$" + usage.cost().round(new MathContext(3)).toPlainString(),
                        last.path("limits").has("maxCost")
                                ? "of $" + Json.spliced(last.path("limits").path("maxCost"))
                                : ""));
            JsonNode most = last.path("limits").path("maxIterations");
            figures.add(figure(
                    "Iterations", last.path("iterations").asString("…"), most.isMissingNode() ? "" : "of " + most));
            figures.add(figure(
                    "Tool calls",
                    number(steps.toolCalls),
                    steps.failedToolCalls == 0 ? "" : "(%d failed)".formatted(steps.failedToolCalls)));
        });
        head.removeAll();
        head.add(bar, figures);
        Failure.Info error = run.error();
        if (error != null)
            head.add(Kit.notice("danger", "circle-x", "%s (%s)".formatted(error.message(), error.code())));
    }

    private static Div figure(String name, String value, String remark) {
        return div("", caption(name), div("row", span("strong", value), caption(remark)));
    }

    private static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    private void showTab(String name) {
        tab = name;
        tabs.removeAll();
        for (String one : List.of("Timeline", "Changes", "Params and result"))
            tabs.add(Kit.current(Kit.pressable("tab", () -> showTab(one), new Span(one)), one.equals(tab)));
        content.removeAll();
        content.add(
                switch (name) {
                    case "Timeline" ->
                        log.isErased()
                                ? Kit.empty(
                                        "eye-off",
                                        "No log was kept",
                                        "An action that this run reached has its logs turned off.")
                                : timeline;
                    case "Changes" -> changes();
                    default ->
                        div(
                                "scroll stack padded",
                                Kit.value("Params", "", steps.params),
                                Kit.value("Result", "", Json.of(run.result())));
                });
    }

    private Component changes() {
        List<Change> changes = log.changes();
        if (changes.isEmpty())
            return Kit.empty(
                    "database",
                    "No changes to show",
                    "The objects that a run creates, updates or deletes in the database are listed here.");
        Div list = div("scroll stack padded");
        for (Change change : changes.subList(0, Math.min(changes.size(), MAX_CHANGES))) {
            String lines = (change.after().isNull() ? change.before() : change.after())
                    .propertyStream()
                    .filter(property -> !change.op().equals("update")
                            || !Json.same(property.getValue(), change.before().path(property.getKey())))
                    .map(property -> property.getKey() + ": "
                            + (change.op().equals("update")
                                    ? Json.text(change.before().path(property.getKey())) + " → "
                                    : "")
                            + Json.text(property.getValue()))
                    .collect(joining("\n"));
            list.add(Kit.value(
                    "%sd a %s".formatted(Texts.label(change.op()), change.objectClass()), change.id(), lines));
        }
        if (changes.size() > MAX_CHANGES)
            list.add(caption("And %s more, which the API lists.".formatted(number(changes.size() - MAX_CHANGES))));
        return list;
    }
}
