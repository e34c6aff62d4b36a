package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import com.vaadin.flow.component.html.Span;
import dev.sluice.debug.StepData;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.Event;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Formats;
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.ui.kit.UnvouchedValues;
import dev.sluice.ui.kit.ValueView;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Setting;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;

/** All that the log has on one step. */
final class StepDetail extends Div {
    private final Consumer<TimelineStep> selection;
    private final @Nullable String flow;
    private final Function<TimelineStep, Optional<Runnable>> forking;
    private final ReferenceLabels.Factory labels;
    private final UUID run;
    private final Function<TimelineStep, Optional<Supplier<Optional<StepData>>>> data;
    private List<Object> shown = List.of();

    /**
     * @param flow null unless the reader may open it in the designer
     * @param forking gives what forks the run at a step, if that can be done
     * @param data gives what reads a node's data, if the reader may see it
     */
    StepDetail(
            UUID run,
            Function<TimelineStep, Optional<Supplier<Optional<StepData>>>> data,
            Consumer<TimelineStep> selection,
            @Nullable String flow,
            Function<TimelineStep, Optional<Runnable>> forking,
            ReferenceLabels.Factory labels) {
        this.run = run;
        this.data = data;
        this.labels = labels;
        this.forking = forking;
        this.selection = selection;
        this.flow = flow;
        setClassName("inspector step-detail");
        setVisible(false);
    }

    void show(TimelineStep step) {
        Optional<Runnable> fork = forking.apply(step);
        List<Object> state = List.of(step, step.category, step.status, step.runs, fork.isPresent());
        if (state.equals(shown)) return;
        shown = state;
        removeAll();
        setVisible(true);
        Div head = div(
                "bar",
                step.category == TimelineStep.Category.TOOL
                        ? span("code strong clip", step.title)
                        : span("strong clip", Texts.shorten(step.title, 200)));
        if (!Set.of(
                        TimelineStep.Category.NOTE,
                        TimelineStep.Category.ROUND,
                        TimelineStep.Category.APPROVAL,
                        TimelineStep.Category.WAIT)
                .contains(step.category)) head.add(StatusBadges.chipOf(step.status));
        Div facts = div("facts");
        Div body = div("scroll stack padded", facts);
        String within = step.outwards().skip(1).limit(2).map(outer -> outer.title).toList().reversed().stream()
                .collect(joining(", "));
        if (!within.isEmpty())
            facts.add(caption(step.category == TimelineStep.Category.TOOL ? "Called by" : "In"), new Span(within));
        facts.add(
                caption("Started"),
                new Span(
                        new TimeLabel(step.start, "").withSeconds(),
                        new Span(step.end == null ? "" : ", took " + Formats.duration(step.took(step.start)))));
        if (!step.error().isEmpty()) body.add(Components.notice("danger", "circle-x", ErrorText.plain(step.error())));
        switch (step.category) {
            case TOOL -> showTool(step, body);
            case MODEL -> showModel(step, facts, body);
            case APPROVAL -> showApproval(step, facts, body);
            case AGENT -> showAgent(step, facts, body);
            case NOTE -> {
                part(body, "Message", "", step.title);
                step.closed(Event.CallbackReceived.class)
                        .map(Event.CallbackReceived::request)
                        .filter(JsonNode::isObject)
                        .ifPresent(request -> Stream.of("body", "query", "headers")
                                .filter(key -> !Json.isAbsent(request.path(key))
                                        && !request.path(key).equals(Json.object()))
                                .forEach(key -> part(body, Texts.label(key), "", request.path(key))));
            }
            case NODE, ROUND -> fact(facts, "Outcome", step.remark);
            case WAIT -> body.add(caption("Nothing in the run was at work. This time is not part of its duration."));
        }
        add(head, body);
        data.apply(step).ifPresent(read -> {
            var status = new LoadingPanel();
            body.add(status);
            status.load(
                    "Reading its data",
                    read,
                    found -> found.ifPresent(one -> body.add(StepDataSections.of(one, false))));
        });
        Div foot = div("row padded step-foot");
        fork.ifPresent(open -> foot.add(button("Fork from here", "git-branch", open)));
        if (flow != null)
            step.outwards()
                    .flatMap(outer -> outer.designerLink("Show in designer", flow, run).stream())
                    .findFirst()
                    .ifPresent(link -> {
                        link.setClassName("button");
                        foot.addComponentAsFirst(link);
                    });
        if (foot.getComponentCount() > 0) add(foot);
    }

    private void showApproval(TimelineStep step, Div facts, Div body) {
        fact(facts, "Outcome", step.remark);
        Optional<ApprovalQuestion> asked = step.opened(Event.ApprovalRequested.class)
                .filter(_ -> !step.opening.isRedacted())
                .map(Event.ApprovalRequested::question);
        asked.ifPresent(question -> {
            fact(
                    facts,
                    "Asked of",
                    question.approvers().isEmpty() ? "The caller" : String.join(" or ", question.approvers()));
            fact(facts, "Question", question.message());
            body.add(new UnvouchedValues(question.unvouched()));
            if (!question.input().isEmpty()) part(body, "Input", "", question.input());
            if (!question.pinned().isEmpty()) part(body, "Fixed by the flow", "", question.pinned());
        });
        step.closed(Event.ApprovalAnswered.class).ifPresent(answered -> {
            fact(facts, "Comment", answered.decision().comment());
            if (answered.decision().values() != null)
                part(body, "Changed by the approver", "", answered.decision().values());
        });
        body.add(new ChangeTable(asked.map(ApprovalQuestion::changes).orElse(List.of()), labels.create()));
    }

    private void showTool(TimelineStep step, Div body) {
        RuleOutcome ruling = step.ruling();
        body.add(new UnvouchedValues(ruling.unvouched()));
        if (ruling.trouble() != null)
            body.add(Components.notice("warning", "gavel", "A rule could not be evaluated. " + ruling.trouble()));
        if (!ruling.tags().isEmpty())
            body.add(div(
                    "row",
                    ruling.tags().stream().map(tag -> chip("", "tag", tag)).toArray(Span[]::new)));
        Div runs = div("row wrap");
        for (UUID run : step.runs)
            runs.add(RunsView.link(
                    step.runs.size() == 1 ? "The run that it started" : "Worker " + (runs.getComponentCount() + 1),
                    run));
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
                    Components.notice("", "circle-x", ErrorText.plain(first.error()))));
        }
        JsonNode input = inputOf(step);
        if (!input.isMissingNode())
            body.add(Components.value(
                    "Input", "from the model", new ValueView(input, first == null ? input : inputOf(first))));
        if (!step.hasFailed()) part(body, "Output", "as the model saw it", step.toolResult());
    }

    private static JsonNode inputOf(TimelineStep tool) {
        return tool.closed(Event.ToolFinished.class)
                .map(Event.ToolFinished::input)
                .orElse(MissingNode.getInstance());
    }

    private static void showModel(TimelineStep step, Div facts, Div body) {
        fact(facts, "Tokens", step.remark);
        step.closed(Event.ModelReplied.class).map(Event.ModelReplied::reply).ifPresent(reply -> {
            part(body, "Reply", "", reply.text());
            ArrayNode calls = Json.array();
            reply.calls()
                    .forEach(call -> calls.addObject().put("name", call.name()).set("input", call.input()));
            if (!calls.isEmpty()) part(body, "Tool calls", "", calls);
        });
        Event.ModelRequested request = step.opened(Event.ModelRequested.class).orElseThrow();
        Event.Briefing briefing = step.opening.briefing();
        if (briefing == null) return;
        boolean isFirst = request.briefing() != null;
        if (briefing.earlierMessages() > 0) fact(facts, "Earlier messages", briefing.earlierMessages());
        part(body, "System", "", briefing.withDate());
        if (request.added() != null)
            request.added().forEach(said -> part(body, Texts.label(said.role()), "also sent", said.text()));
        part(body, "Task", isFirst ? "" : "followed by the rest of the transcript", briefing.task());
        if (isFirst && !briefing.tools().isEmpty())
            part(body, "Tools", "as the model was told of them", briefing.tools());
    }

    private static void showAgent(TimelineStep step, Div facts, Div body) {
        Event.AgentStarted started = step.agentStarted;
        Event.AgentFinished finished = step.agentFinished;
        if (finished != null)
            fact(facts, "Termination reason", TerminationReason.labelOf(finished.terminationReason()));
        if (started != null) fact(facts, "Model", started.model() + (started.scripted() ? " (scripted)" : ""));
        if (finished != null) {
            fact(facts, "Iterations", finished.iterations());
            fact(facts, "Tool calls", finished.toolCallCount());
            fact(facts, "Input tokens", finished.usage().inputTokens());
            fact(facts, "Output tokens", finished.usage().outputTokens());
            if (finished.lastMessage() != null) part(body, "Last message", "", finished.lastMessage());
        }
        if (started == null || started.limits().isEmpty()) return;
        Div limits = div("facts");
        started.limits().forEachEntry((key, value) -> fact(limits, Setting.labelOf(key), Json.spliced(value)));
        body.add(div("labelled", new H3("Limits"), limits));
    }

    private static void fact(Div facts, String name, @Nullable Object value) {
        if (value != null && !value.equals("")) facts.add(caption(name), new Span(value.toString()));
    }

    private static void part(Div body, String title, String remark, Object value) {
        JsonNode json = Json.of(value);
        if (!json.isMissingNode() && !json.equals(Json.of(""))) body.add(Components.value(title, remark, json));
    }
}
