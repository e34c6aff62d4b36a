package dev.sluice.ui.runs;

import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.router.RouterLink;
import dev.sluice.flow.Event;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.app.AppCall;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.run.log.RunUpdate.Logged;
import dev.sluice.ui.designer.DesignerView;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Kinds;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** One row of a run's timeline, with the events that began and ended it. */
final class TimelineStep {
    enum Category {
        NODE,
        AGENT,
        /** An agent's iteration, or a loop's round. */
        ROUND,
        MODEL,
        TOOL,
        APPROVAL,
        NOTE,
        WAIT
    }

    final String key;
    final @Nullable TimelineStep parent;
    final List<TimelineStep> children = new ArrayList<>();
    final Logged opening;
    final Instant start;
    Category category;
    String title;
    String remark = "";
    String status = "running";

    @Nullable
    Logged closing;

    Event.@Nullable AgentStarted agentStarted;
    Event.@Nullable AgentFinished agentFinished;

    @Nullable
    Instant end;
    /** Whether the timeline has it. In a very long run, not every step gets there. */
    boolean isShown;

    /** For a call: the ids of the runs that it started. */
    List<UUID> runs = List.of();

    /** A rehearsal has not sent its request. */
    boolean isHeld;

    /** It was taken over from the run that this one goes on from. */
    boolean isEarlier;

    /** The failed call to the same tool that this one follows. */
    @Nullable
    TimelineStep retryOf;

    TimelineStep(String key, @Nullable TimelineStep parent, Category category, String title, Logged opening) {
        this.key = key;
        this.parent = parent;
        this.category = category;
        this.title = title;
        this.opening = opening;
        start = opening.at();
    }

    void close(String how, Logged event) {
        status = how;
        closing = event;
        end = event.at();
    }

    /** The event that began it, if that is of this type. */
    <T extends Event> Optional<T> opened(Class<T> type) {
        return Optional.of(opening.event()).filter(type::isInstance).map(type::cast);
    }

    <T extends Event> Optional<T> closed(Class<T> type) {
        return Optional.ofNullable(closing)
                .map(Logged::event)
                .filter(type::isInstance)
                .map(type::cast);
    }

    /** Empty also if the reader may not open the node's flow. */
    Optional<Event.NodeStarted> node() {
        return opened(Event.NodeStarted.class).filter(_ -> !opening.isRedacted());
    }

    /** @param flow the run's own */
    Optional<RouterLink> designerLink(String label, String flow, UUID run) {
        return node().filter(_ -> !key.contains(AppCall.INSIDE))
                .map(node -> DesignerView.link(
                        label,
                        requireNonNullElse(node.flow(), flow),
                        node.action(),
                        requireNonNullElse(opening.node(), ""),
                        Map.of("run", run.toString(), "path", key)));
    }

    /** Why it failed. Empty if it didn't, or if the reader may not know. */
    String error() {
        return closed(Event.ToolFinished.class)
                .map(Event.ToolFinished::error)
                .or(() -> nodeError().map(Failure.Info::message))
                .orElse("");
    }

    Optional<Failure.Info> nodeError() {
        return closed(Event.NodeFinished.class).map(Event.NodeFinished::error);
    }

    RuleOutcome ruling() {
        return opened(Event.ToolStarted.class).map(Event.ToolStarted::ruling).orElse(RuleOutcome.NONE);
    }

    /** What the model was given for a tool call: its output or its error. */
    JsonNode toolResult() {
        return closed(Event.ToolFinished.class)
                .map(call -> call.error() == null ? call.output() : Json.of(call.error()))
                .orElse(MissingNode.getInstance());
    }

    Optional<Event.AgentFinished> agentOutcome() {
        return Optional.ofNullable(agentFinished);
    }

    boolean isScriptedAgent() {
        return agentStarted != null && agentStarted.scripted();
    }

    boolean hasFailed() {
        return status.equals("failed");
    }

    Duration took(Instant now) {
        return Duration.between(start, requireNonNullElse(end, now));
    }

    /** This step and those around it, from the inside out. */
    Stream<TimelineStep> outwards() {
        return Stream.iterate(this, Objects::nonNull, step -> step.parent);
    }

    String icon() {
        if (hasFailed() || (status.equals("running") && category != Category.WAIT && category != Category.APPROVAL))
            return StatusBadges.icon(status);
        return switch (category) {
            case WAIT -> "hourglass";
            case MODEL -> "cpu";
            case TOOL -> "wrench";
            case ROUND -> "repeat";
            case APPROVAL -> "user-check";
            case NOTE -> status.equals("warning") ? "triangle-exclamation-point" : "scroll-text";
            case NODE, AGENT ->
                node().map(node -> Kinds.of(NodeType.class).get(node.nodeType()))
                        .map(type -> Kinds.kind(type).icon())
                        .orElse("box");
        };
    }
}
