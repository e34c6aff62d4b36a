package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.Span;
import dev.sluice.flow.Event;
import dev.sluice.flow.TerminationReason;
import dev.sluice.run.journal.Run;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.ValueView;
import dev.sluice.value.Texts;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Beside a rehearsal's changes: what it was given, what happened, and what that took. */
final class RehearsalSidebar extends Div {
    private static final int MAX_STEPS = 40;

    private final RehearsalView.Services services;

    RehearsalSidebar(RehearsalView.Services services) {
        this.services = services;
        setClassName("inspector step-detail");
    }

    void show(Run run, TimelineSteps steps) {
        Div params = div("row", new H3("Params"), div("grow"));
        if (!steps.params.isEmpty() && run.user().equals(services.caller().name()))
            params.add(Components.linkButton("Edit", "", () -> edit(run, steps.params)));
        Div body = div(
                "scroll stack padded",
                params,
                steps.params.isEmpty() ? caption("None") : new ValueView(steps.params),
                div("row", new H3("What happened"), div("grow"), RunsView.link("Open the run log", run.id())));
        List<TimelineStep> listed = steps.all()
                .filter(step -> step.category == TimelineStep.Category.TOOL
                        || (step.parent == null && step.node().isPresent()))
                .toList();
        listed.stream()
                .limit(MAX_STEPS)
                .forEach(step -> body.add(div(
                        "row happened",
                        new Icon(step.icon(), step.hasFailed() ? "danger" : ""),
                        Components.titled(step.title, step.remark))));
        if (listed.size() > MAX_STEPS)
            body.add(caption("And %s in the run log.".formatted(Texts.count(listed.size() - MAX_STEPS, "more step"))));
        Div figures = div("facts padded totals");
        steps.lastAgent()
                .flatMap(TimelineStep::agentOutcome)
                .map(Event.AgentFinished::terminationReason)
                .ifPresent(reason ->
                        figures.add(caption("Termination reason"), new Span(TerminationReason.labelOf(reason))));
        figures.add(
                caption("Duration"),
                new Span(Formats.duration(run)),
                caption("Tokens"),
                new Span("%s in · %s out"
                        .formatted(
                                Formats.number(run.usage().inputTokens()),
                                Formats.number(run.usage().outputTokens()))),
                caption("Cost (really spent)"),
                new Span(Formats.money(run.usage().cost())));
        removeAll();
        add(body, figures);
    }

    private void edit(Run run, JsonNode params) {
        services.runDialog()
                .create(run.flow(), run.action(), true)
                .open(
                        params,
                        wanted -> RehearsalView.open(services.runner()
                                .startStored(wanted.start(), null, wanted.first())
                                .id()));
    }
}
