package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.router.RouterLink;
import dev.sluice.data.Change;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.kit.ChangeTable;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.kit.ValueView;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** All that the log has on one step. */
final class StepDetail extends Div {
    private final Consumer<TimelineStep> selection;
    private final @Nullable String flow;
    private final Function<TimelineStep, Optional<Runnable>> forking;
    private List<Object> shown = List.of();

    /**
     * @param flow null unless the reader may open it in the designer
     * @param forking gives what forks the run at a step, if that can be done
     */
    StepDetail(
            Consumer<TimelineStep> selection,
            @Nullable String flow,
            Function<TimelineStep, Optional<Runnable>> forking) {
        this.forking = forking;
        this.selection = selection;
        this.flow = flow;
        setClassName("inspector step-detail");
        setVisible(false);
    }

    void show(TimelineStep step) {
        Optional<Runnable> fork = forking.apply(step);
        List<Object> state = List.of(step, step.sort, step.status, step.runs, fork.isPresent());
        if (state.equals(shown)) return;
        shown = state;
        removeAll();
        setVisible(true);
        Div head = div(
                "bar",
                step.sort == TimelineStep.Sort.TOOL
                        ? span("code strong clip", step.title)
                        : span("strong clip", Texts.shorten(step.title, 200)));
        if (!Set.of(TimelineStep.Sort.NOTE, TimelineStep.Sort.ROUND, TimelineStep.Sort.APPROVAL, TimelineStep.Sort.WAIT)
                .contains(step.sort)) head.add(StatusBadges.chipOf(step.status));
        Div facts = div("facts");
        Div body = div("scroll stack padded", facts);
        String within = step.outwards().skip(1).limit(2).map(outer -> outer.title).toList().reversed().stream()
                .collect(joining(", "));
        if (!within.isEmpty())
            facts.add(caption(step.sort == TimelineStep.Sort.TOOL ? "Called by" : "In"), new Span(within));
        facts.add(
                caption("Started"),
                new Span(
                        new TimeLabel(step.start, "").withSeconds(),
                        new Span(step.end == null ? "" : ", took " + StatusBadges.duration(step.took(step.start)))));
        JsonNode error = step.closing.path("error");
        if (!Json.isAbsent(error))
            body.add(Components.notice(
                    "danger",
                    "circle-x",
                    error.isString()
                            ? error.stringValue()
                            : error.path("message").stringValue("")));
        switch (step.sort) {
            case TOOL -> showTool(step, body);
            case MODEL -> showModel(step, facts, body);
            case APPROVAL -> showApproval(step, facts, body);
            case AGENT -> showAgent(step, facts, body);
            case NOTE -> part(body, "Message", "", Json.of(step.title));
            case NODE, ROUND -> fact(facts, "Outcome", Json.of(step.remark));
            case WAIT -> body.add(caption("Nothing in the run was at work. This time is not part of its duration."));
        }
        add(head, body);
        Div foot = div("row padded step-foot");
        fork.ifPresent(open -> foot.add(button("Fork from here", "git-branch", open)));
        step.outwards()
                .filter(outer -> flow != null && outer.opening.has("nodeType"))
                .findFirst()
                .ifPresent(node -> {
                    RouterLink link = DesignerView.link(
                            "Show in designer",
                            node.opening.path("flow").stringValue(flow),
                            node.opening.path("action").stringValue(""),
                            node.opening.path("node").stringValue(""));
                    link.setClassName("button");
                    foot.addComponentAsFirst(link);
                });
        if (foot.getComponentCount() > 0) add(foot);
    }

    private static void showApproval(TimelineStep step, Div facts, Div body) {
        JsonNode asked = step.opening;
        fact(facts, "Outcome", Json.of(step.remark));
        if (asked.has("approvers"))
            fact(
                    facts,
                    "Asked of",
                    Json.of(
                            asked.path("approvers").isEmpty()
                                    ? "The caller"
                                    : asked.path("approvers")
                                            .valueStream()
                                            .map(Json::spliced)
                                            .collect(joining(" or "))));
        fact(facts, "Question", asked.path("message"));
        fact(facts, "Comment", step.closing.path("comment"));
        if (!asked.path("input").isEmpty()) part(body, "Input", "", asked.path("input"));
        if (!asked.path("pinned").isEmpty()) part(body, "Fixed by the flow", "", asked.path("pinned"));
        body.add(new ChangeTable(asked.path("changes")
                .valueStream()
                .map(change -> Json.MAPPER.treeToValue(change, Change.class))
                .toList()));
    }

    private void showTool(TimelineStep step, Div body) {
        step.opening
                .path("trouble")
                .stringValueOpt()
                .ifPresent(why ->
                        body.add(Components.notice("warning", "gavel", "A rule could not be evaluated. " + why)));
        if (!step.opening.path("tags").isEmpty())
            body.add(div(
                    "row",
                    step.opening
                            .path("tags")
                            .valueStream()
                            .map(tag -> chip("", "tag", Json.spliced(tag)))
                            .toArray(Span[]::new)));
        Div runs = div("row wrap");
        for (JsonNode run : step.runs)
            runs.add(RunsView.link(
                    step.runs.size() == 1 ? "The run that it started" : "Worker " + (runs.getComponentCount() + 1),
                    UUID.fromString(run.stringValue())));
        if (runs.getComponentCount() > 0) body.add(runs);
        TimelineStep first = step.retryOf;
        if (first != null) {
            body.add(div(
                    "labelled",
                    div(
                            "row",
                            span("strong grow", "The try before this one failed"),
                            Components.linkButton(
                                    requireNonNull(first.parent).title, "arrow-up", () -> selection.accept(first))),
                    Components.notice(
                            "", "circle-x", first.closing.path("error").stringValue(""))));
        }
        JsonNode input = step.closing.path("input");
        if (!input.isMissingNode())
            body.add(Components.value(
                    "Input",
                    "from the model",
                    new ValueView(input, first == null ? input : first.closing.path("input"))));
        if (!step.hasFailed()) part(body, "Output", "as the model saw it", step.closing.path("output"));
    }

    private static void showModel(TimelineStep step, Div facts, Div body) {
        fact(facts, "Tokens", Json.of(step.remark));
        if (step.opening.path("earlierMessages").asInt(0) > 0)
            fact(facts, "Earlier messages", step.opening.path("earlierMessages"));
        part(body, "Reply", "", step.closing.path("text"));
        ArrayNode calls = Json.array();
        step.closing
                .path("calls")
                .forEach(
                        call -> calls.addObject().set("name", call.path("name")).set("input", call.path("input")));
        if (!calls.isEmpty()) part(body, "Tool calls", "", calls);
        part(body, "System", "", step.opening.path("system"));
        step.opening
                .path("added")
                .forEach(said ->
                        part(body, Texts.label(said.path("role").stringValue("")), "also sent", said.path("text")));
        part(
                body,
                "Task",
                step.opening.has("tools") ? "" : "followed by the rest of the transcript",
                step.opening.path("task"));
        if (!step.opening.path("tools").isEmpty())
            part(body, "Tools", "as the model was told of them", step.opening.path("tools"));
    }

    private static void showAgent(TimelineStep step, Div facts, Div body) {
        JsonNode agent = step.agent;
        fact(facts, "Termination reason", agent.path("terminationReason"));
        fact(
                facts,
                "Model",
                Json.of(agent.path("model").stringValue("")
                        + (agent.path("scripted").booleanValue(false) ? " (scripted)" : "")));
        fact(facts, "Iterations", agent.path("iterations"));
        fact(facts, "Tool calls", agent.path("toolCallCount"));
        fact(facts, "Input tokens", agent.path("usage").path("inputTokens"));
        fact(facts, "Output tokens", agent.path("usage").path("outputTokens"));
        if (agent.hasNonNull("lastMessage")) part(body, "Last message", "", agent.path("lastMessage"));
        part(body, "Limits", "", agent.path("limits"));
    }

    private static void fact(Div facts, String name, JsonNode value) {
        if (!Json.spliced(value).isEmpty()) facts.add(caption(name), new Span(Json.spliced(value)));
    }

    private static void part(Div body, String title, String remark, JsonNode value) {
        if (!value.isMissingNode() && !value.stringValue("-").isEmpty())
            body.add(Components.value(title, remark, value));
    }
}
