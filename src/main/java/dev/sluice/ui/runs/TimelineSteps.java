package dev.sluice.ui.runs;

import static java.util.stream.Collectors.joining;

import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A run's events, put together as a tree of steps. */
final class TimelineSteps {
    final StepTree tree = new StepTree();

    /** By its round's path: the model call that has no reply yet. */
    private final Map<String, TimelineStep> unanswered = new HashMap<>();

    private final List<TimelineStep> waits = new ArrayList<>();
    private final List<TimelineStep> approvals = new ArrayList<>();
    /** By their paths, the calls that wait for a key of oneAtATime. */
    private final Map<String, TimelineStep> locks = new HashMap<>();
    /** By agent and tool: the last call, if it failed. */
    private final Map<String, TimelineStep> failedCalls = new HashMap<>();

    JsonNode params = Json.NULL;
    /** When its latest wait ends. */
    @Nullable
    Instant until;

    boolean hasEnded;
    int toolCalls;
    int failedToolCalls;

    /** By a node's id. */
    String titleOf(String node) {
        return tree.shown().stream()
                .filter(step -> step.opening.has("nodeType")
                        && step.opening.path("node").stringValue("").equals(node))
                .findFirst()
                .map(step -> step.title)
                .orElse(node);
    }

    Stream<TimelineStep> all() {
        return tree.shown().stream();
    }

    Optional<TimelineStep> newest() {
        return tree.shown().reversed().stream().findFirst();
    }

    /** Not one that another agent called. */
    Optional<TimelineStep> lastAgent() {
        return tree.shown().reversed().stream()
                .filter(step -> step.sort == TimelineStep.Sort.AGENT
                        && step.outwards().noneMatch(outer -> outer.sort == TimelineStep.Sort.TOOL))
                .findFirst();
    }

    Duration waited(Instant now) {
        return waits.stream().map(wait -> wait.took(now)).reduce(Duration.ZERO, Duration::plus);
    }

    /** The lock.awaited event of a call that still waits. */
    Optional<JsonNode> awaitedLock() {
        return locks.values().stream().map(wait -> wait.opening).findFirst();
    }

    boolean awaitsApproval() {
        return approvals.stream().anyMatch(asked -> asked.end == null);
    }

    void add(JsonNode event) {
        String path = event.path("path").stringValue("");
        String type = event.path("type").stringValue("");
        if (type.matches("run\\.(continued|resumed|finished)") && !waits.isEmpty() && waits.getLast().end == null)
            tree.finish(waits.getLast(), "succeeded", event);
        if (type.equals("run.finished"))
            approvals.stream().filter(asked -> asked.end == null).forEach(asked -> {
                tree.finish(asked, "stopped", event);
                asked.remark = "Not answered";
            });
        if (type.equals("run.finished")) locks.values().forEach(wait -> tree.finish(wait, "stopped", event));
        if (type.equals("node.finished"))
            Optional.ofNullable(locks.remove(path)).ifPresent(wait -> tree.finish(wait, "stopped", event));
        switch (type) {
            case "run.started" -> params = event.path("params").missingAs(Json.NULL);
            case "run.finished" -> hasEnded = true;
            case "run.waiting", "run.queued" -> {
                waits.add(tree.open(
                        "#" + event.path("seq"),
                        null,
                        TimelineStep.Sort.WAIT,
                        type.equals("run.queued") ? "Queued" : "Waiting",
                        event));
                waits.getLast().remark = "not to scale";
                until = event.path("until").stringValueOpt().map(Instant::parse).orElse(null);
            }
            case "node.started" ->
                tree.open(
                        path,
                        tree.parentOf(path, event),
                        TimelineStep.Sort.NODE,
                        event.path("label").stringValue(event.path("node").stringValue("")),
                        event);
            case "node.finished" -> tree.find(path).ifPresent(node -> finishNode(node, event));
            case "agent.started", "agent.finished" ->
                tree.find(path).ifPresent(node -> {
                    node.sort = TimelineStep.Sort.AGENT;
                    node.agent.setAll(event.asObject());
                    tree.noteChanged(node);
                });
            case "model.requested" -> openModel(path, event);
            case "runs.started" -> tree.find(path).ifPresent(tool -> tool.runs = event.path("runs"));
            case "model.replied" ->
                Optional.ofNullable(unanswered.get(path)).ifPresent(model -> finishModel(model, event));
            case "tool.started" ->
                tree.open(
                        path,
                        tree.parentOf(path, event),
                        TimelineStep.Sort.TOOL,
                        event.path("name").stringValue(""),
                        event);
            case "tool.finished" -> tree.find(path).ifPresent(tool -> finishTool(tool, event));
            case "approval.requested" -> {
                TimelineStep asked = tree.open(
                        event.path("id").stringValue(""),
                        tree.find(path).orElse(null),
                        TimelineStep.Sort.APPROVAL,
                        "Approval",
                        event);
                asked.status = "waiting";
                asked.remark = "Waiting";
                approvals.add(asked);
            }
            case "approval.answered" ->
                finishApproval(
                        tree.find(event.path("id").stringValue(""))
                                .orElseGet(() -> tree.open(
                                        "#" + event.path("seq"),
                                        tree.find(path).orElse(null),
                                        TimelineStep.Sort.APPROVAL,
                                        "Approval",
                                        event)),
                        event);
            case "lock.awaited" -> {
                TimelineStep wait = tree.open(
                        path + ":lock",
                        tree.find(path).orElse(null),
                        TimelineStep.Sort.NOTE,
                        StepSummaries.note(type, event),
                        event);
                wait.status = "waiting";
                locks.put(path, wait);
            }
            case "lock.acquired" ->
                Optional.ofNullable(locks.remove(path)).ifPresent(wait -> tree.finish(wait, "succeeded", event));
            case "call.held" -> tree.find(path).ifPresent(step -> step.isHeld = true);
            case "warning", "log", "run.released", "run.resumed", "run.forked", "context.compacted", "goal.checked" -> {
                tree.finish(
                        tree.open(
                                "#" + event.path("seq"),
                                tree.find(path).orElse(null),
                                TimelineStep.Sort.NOTE,
                                StepSummaries.note(type, event),
                                event),
                        type.matches("warning|run\\..*")
                                        || event.path("level").stringValue("").matches("warn.*|error")
                                ? "warning"
                                : "succeeded",
                        event);
            }
            default -> {}
        }
    }

    /** One that is asked again, or of a fallback model, gets a row of its own. */
    private void openModel(String path, JsonNode event) {
        Optional<TimelineStep> earlier = Optional.ofNullable(unanswered.get(path));
        earlier.ifPresent(given -> {
            tree.finish(given, "failed", event);
            given.remark = "No reply";
        });
        String key = earlier.isEmpty() ? path + ":model" : "#" + event.path("seq");
        unanswered.put(
                path,
                tree.open(
                        key,
                        tree.round(path, event),
                        TimelineStep.Sort.MODEL,
                        event.path("model").stringValue("Model"),
                        event));
    }

    private void finishNode(TimelineStep node, JsonNode event) {
        tree.finish(node, event.path("status").stringValue("succeeded"), event);
        node.remark = node.agent
                .path("terminationReason")
                .stringValue(event.path("error")
                        .path("code")
                        .stringValue(
                                node.isHeld ? "held back" : event.path("remark").stringValue("")));
        // A model call that failed or was stopped has no event of its own.
        node.children.stream()
                .flatMap(round -> round.children.stream())
                .filter(step -> step.end == null)
                .forEach(step -> tree.finish(step, node.hasFailed() ? "failed" : "stopped", event));
    }

    /** A no is an answer. What fails is the call or the node that asked. */
    private void finishApproval(TimelineStep asked, JsonNode event) {
        tree.finish(asked, "succeeded", event);
        asked.remark = event.path("by")
                .stringValueOpt()
                .map(by -> (event.path("approved").booleanValue(false) ? "Approved by " : "Denied by ") + by)
                .orElse("Not answered");
    }

    private void finishModel(TimelineStep model, JsonNode event) {
        tree.finish(model, "succeeded", event);
        unanswered.remove(event.path("path").stringValue(""));
        boolean scripted = model.outwards()
                .filter(step -> step.sort == TimelineStep.Sort.AGENT)
                .findFirst()
                .filter(agent -> agent.agent.path("scripted").booleanValue(false))
                .isPresent();
        JsonNode usage = event.path("usage");
        model.remark = scripted
                ? "scripted"
                : String.format(
                        Locale.ROOT,
                        "%,d in · %,d out",
                        usage.path("inputTokens").asLong(0),
                        usage.path("outputTokens").asLong(0));
        String called = event.path("calls")
                .valueStream()
                .map(call -> call.path("name").stringValue(""))
                .collect(joining(", "));
        if (model.parent != null && event.has("calls")) model.parent.remark = called.isEmpty() ? "final reply" : called;
    }

    private void finishTool(TimelineStep tool, JsonNode event) {
        boolean failed = event.path("failed").booleanValue(false);
        tree.finish(tool, failed ? "failed" : "succeeded", event);
        toolCalls++;
        if (failed) failedToolCalls++;
        String sameTool = tool.key.replaceFirst("/\\d+/\\d+$", " ") + tool.title;
        TimelineStep earlier = failed ? failedCalls.put(sameTool, tool) : failedCalls.remove(sameTool);
        // A call beside the failed one was made before the model could know.
        if (earlier != null && !Objects.equals(earlier.parent, tool.parent)) tool.retryOf = earlier;
        tool.remark = StepSummaries.ofTool(tool);
    }
}
