package dev.sluice.ui.runs;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.NodeType;
import dev.sluice.ui.kit.StatusBadges;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Kinds;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One row of a run's timeline, with the events that began and ended it. */
final class TimelineStep {
    enum Sort {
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
    final JsonNode opening;
    final Instant start;
    Sort sort;
    String title;
    String remark = "";
    String status = "running";
    JsonNode closing = Json.object();
    /** For an agent: its {@code agent.started} and {@code agent.finished}, merged. */
    final ObjectNode agent = Json.object();

    @Nullable
    Instant end;
    /** Whether the timeline has it. In a very long run, not every step gets there. */
    boolean isShown;

    /** For a call: the ids of the runs that it started. */
    JsonNode runs = Json.array();

    /** A rehearsal has not sent its request. */
    boolean isHeld;

    /** The failed call to the same tool that this one follows. */
    @Nullable
    TimelineStep retryOf;

    TimelineStep(String key, @Nullable TimelineStep parent, Sort sort, String title, JsonNode opening) {
        this.key = key;
        this.parent = parent;
        this.sort = sort;
        this.title = title;
        this.opening = opening;
        start = Instant.parse(opening.path("at").stringValue());
    }

    void close(String how, JsonNode event) {
        status = how;
        closing = event;
        end = Instant.parse(event.path("at").stringValue());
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
        if (hasFailed() || (status.equals("running") && sort != Sort.WAIT && sort != Sort.APPROVAL))
            return StatusBadges.icon(status);
        return switch (sort) {
            case WAIT -> "hourglass";
            case MODEL -> "cpu";
            case TOOL -> "wrench";
            case ROUND -> "repeat";
            case APPROVAL -> "user-check";
            case NOTE -> status.equals("warning") ? "triangle-exclamation-point" : "scroll-text";
            case NODE, AGENT ->
                Optional.ofNullable(Kinds.of(NodeType.class)
                                .get(opening.path("nodeType").stringValue("")))
                        .map(type -> Kinds.kind(type).icon())
                        .orElse("box");
        };
    }
}
