package dev.sluice.ui.runs;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import dev.sluice.flow.Event;
import dev.sluice.model.ToolCall;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** One agent's conversation from top to bottom: what the model was sent, and what it said. */
final class AgentTranscript extends Div {
    private static final int ITERATIONS_AT_A_TIME = 25;

    private final List<TimelineStep> iterations;

    AgentTranscript(TimelineStep agent) {
        setClassName("scroll stack padded transcript");
        iterations = agent.children.stream()
                .filter(step -> step.category == TimelineStep.Category.ROUND)
                .toList();
        add(new H2(agent.title));
        showFrom(0);
    }

    private void showFrom(int first) {
        int end = Math.min(iterations.size(), first + ITERATIONS_AT_A_TIME);
        iterations.subList(first, end).forEach(iteration -> iteration.children.forEach(step -> show(step, iteration)));
        if (end == iterations.size()) return;
        add(Components.more(iterations.size() - end, () -> showFrom(end)));
    }

    private void show(TimelineStep step, TimelineStep iteration) {
        if (step.category == TimelineStep.Category.TOOL)
            say("sent", step.title, step.hasFailed() ? "failed" : "returned", step.toolResult());
        if (step.category != TimelineStep.Category.MODEL) return;
        step.opened(Event.ModelRequested.class).ifPresent(this::show);
        step.closed(Event.ModelReplied.class).map(Event.ModelReplied::reply).ifPresent(reply -> {
            say("said", step.title, iteration.title, Json.of(reply.text()));
            for (ToolCall call : reply.calls())
                say("said", call.name(), "called in " + iteration.title.toLowerCase(Locale.ROOT), call.input());
        });
    }

    private void show(Event.ModelRequested request) {
        Event.Briefing briefing = request.briefing();
        String when = briefing != null ? "earlier in the conversation" : "added since the last reply";
        if (briefing != null) say("sent", "System", "", Json.of(briefing.withDate()));
        if (request.added() != null)
            request.added().forEach(said -> say("sent", Texts.label(said.role()), when, Json.of(said.text())));
        if (briefing != null) say("sent", "Task", "", Json.of(briefing.task()));
    }

    private void say(String side, String title, String remark, JsonNode value) {
        if (value.isMissingNode() || value.equals(Json.of(""))) return;
        Div said = Components.value(title, remark, value);
        said.addClassName(side);
        add(said);
    }
}
