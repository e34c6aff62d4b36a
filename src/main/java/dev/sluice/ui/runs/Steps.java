package dev.sluice.ui.runs;

import static java.util.stream.Collectors.joining;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A run's events, put together as a tree of steps. */
final class Steps {
    /** More than anyone reads on a screen. The API gives every event. */
    static final int MAX_STEPS = 20_000;

    private final Map<String, Step> byKey = new HashMap<>();
    private final List<Step> shown = new ArrayList<>();
    private final Set<Step> changed = new LinkedHashSet<>();
    private final List<Step> waits = new ArrayList<>();
    private final List<Step> approvals = new ArrayList<>();
    private final List<Step> failures = new ArrayList<>();
    /** By agent and tool: the last call, if it failed. */
    private final Map<String, Step> failedCalls = new HashMap<>();

    JsonNode params = Json.NULL;
    /** When its latest wait ends. */
    @Nullable
    Instant until;

    boolean hasEnded;
    int toolCalls;
    int failedToolCalls;

    Optional<Step> find(String key) {
        return Optional.ofNullable(byKey.get(key));
    }

    /** By a node's id. */
    String titleOf(String node) {
        return shown.stream()
                .filter(step -> step.opening.has("nodeType")
                        && step.opening.path("node").stringValue("").equals(node))
                .findFirst()
                .map(step -> step.title)
                .orElse(node);
    }

    Stream<Step> all() {
        return shown.stream();
    }

    Optional<Step> newest() {
        return shown.reversed().stream().findFirst();
    }

    /** Not one that another agent called. */
    Optional<Step> lastAgent() {
        return shown.reversed().stream()
                .filter(step -> step.sort == Step.Sort.AGENT
                        && step.outwards().noneMatch(outer -> outer.sort == Step.Sort.TOOL))
                .findFirst();
    }

    /** Where each failure began, without the steps that it then went out through. */
    List<Step> failures() {
        return failures;
    }

    Duration waited(Instant now) {
        return waits.stream().map(wait -> wait.took(now)).reduce(Duration.ZERO, Duration::plus);
    }

    boolean awaitsApproval() {
        return approvals.stream().anyMatch(asked -> asked.end == null);
    }

    boolean isCut() {
        return shown.size() >= MAX_STEPS;
    }

    /** Those that are new or different since this was last called, each after its parent. */
    List<Step> takeChanged() {
        List<Step> taken = changed.stream().filter(step -> step.isShown).toList();
        changed.clear();
        return taken;
    }

    void add(JsonNode event) {
        String path = event.path("path").stringValue("");
        String type = event.path("type").stringValue("");
        if (type.matches("run\\.(continued|resumed|finished)") && !waits.isEmpty() && waits.getLast().end == null)
            finish(waits.getLast(), "succeeded", event);
        if (type.equals("run.finished"))
            approvals.stream().filter(asked -> asked.end == null).forEach(asked -> {
                finish(asked, "stopped", event);
                asked.remark = "Not answered";
            });
        switch (type) {
            case "run.started" -> params = event.path("params").missingAs(Json.NULL);
            case "run.finished" -> hasEnded = true;
            case "run.waiting", "run.queued" -> {
                waits.add(open(
                        "#" + event.path("seq"),
                        null,
                        Step.Sort.WAIT,
                        type.equals("run.queued") ? "Queued" : "Waiting",
                        event));
                waits.getLast().remark = "not to scale";
                until = event.path("until").stringValueOpt().map(Instant::parse).orElse(null);
            }
            case "node.started" ->
                open(
                        path,
                        parentOf(path, event),
                        Step.Sort.NODE,
                        event.path("label").stringValue(event.path("node").stringValue("")),
                        event);
            case "node.finished" -> find(path).ifPresent(node -> finishNode(node, event));
            case "agent.started", "agent.finished" ->
                find(path).ifPresent(node -> {
                    node.sort = Step.Sort.AGENT;
                    node.agent.setAll(event.asObject());
                    changed.add(node);
                });
            case "model.requested" -> openModel(path, event);
            case "runs.started" -> find(path).ifPresent(tool -> tool.runs = event.path("runs"));
            case "model.replied" -> find(path + ":asked").ifPresent(model -> finishModel(model, event));
            case "tool.started" ->
                open(
                        path,
                        parentOf(path, event),
                        Step.Sort.TOOL,
                        event.path("name").stringValue(""),
                        event);
            case "tool.finished" -> find(path).ifPresent(tool -> finishTool(tool, event));
            case "approval.requested" -> {
                Step asked =
                        open(event.path("id").stringValue(""), byKey.get(path), Step.Sort.APPROVAL, "Approval", event);
                asked.status = "waiting";
                asked.remark = "Waiting";
                approvals.add(asked);
            }
            case "approval.answered" ->
                finishApproval(
                        find(event.path("id").stringValue(""))
                                .orElseGet(() -> open(
                                        "#" + event.path("seq"),
                                        byKey.get(path),
                                        Step.Sort.APPROVAL,
                                        "Approval",
                                        event)),
                        event);
            case "call.held" -> find(path).ifPresent(step -> step.isHeld = true);
            case "warning", "log", "run.released", "run.resumed", "run.forked", "context.compacted", "goal.checked" -> {
                finish(
                        open(
                                "#" + event.path("seq"),
                                byKey.get(path),
                                Step.Sort.NOTE,
                                Remarks.note(type, event),
                                event),
                        type.matches("warning|run\\..*") ? "warning" : "succeeded",
                        event);
            }
            default -> {}
        }
    }

    /** One that is asked again, or of a fallback model, gets a row of its own. */
    private void openModel(String path, JsonNode event) {
        Optional<Step> earlier = find(path + ":asked");
        earlier.ifPresent(given -> {
            finish(given, "failed", event);
            given.remark = "No reply";
        });
        String key = earlier.isEmpty() ? path + ":model" : "#" + event.path("seq");
        byKey.put(
                path + ":asked",
                open(
                        key,
                        round(path, event),
                        Step.Sort.MODEL,
                        event.path("model").stringValue("Model"),
                        event));
    }

    private Step open(String key, @Nullable Step parent, Step.Sort sort, String title, JsonNode event) {
        var step = new Step(key, parent, sort, title, event);
        byKey.put(key, step);
        if (!isCut() || parent == null) show(step);
        if (parent != null && parent.sort == Step.Sort.ROUND) {
            parent.end = null;
            changed.add(parent);
        }
        return step;
    }

    private void show(Step step) {
        if (step.isShown) return;
        if (step.parent != null) {
            show(step.parent);
            step.parent.children.add(step);
        }
        step.isShown = true;
        shown.add(step);
        changed.remove(step);
        changed.add(step);
    }

    private @Nullable Step parentOf(String path, JsonNode event) {
        return path.contains("/") ? round(path.substring(0, path.lastIndexOf('/')), event) : null;
    }

    /** A round has no event of its own: it is a part of the path that no node has. */
    private Step round(String path, JsonNode event) {
        Step known = byKey.get(path);
        if (known != null) return known;
        Step parent = parentOf(path, event);
        String segment = path.substring(path.lastIndexOf('/') + 1);
        // A question that is put to a model on the side has only the one round.
        if (parent != null
                && parent.sort == Step.Sort.ROUND
                && parent.key.matches(".*/\\$[^/]*")
                && segment.equals("1")) return parent;
        String title = !segment.matches("\\d+")
                ? Texts.label(segment.replace("$", "").replaceFirst("(?<=\\D)(?=\\d+$)", " "))
                : (parent != null && parent.sort == Step.Sort.AGENT ? "Iteration " : "Round ") + segment;
        return open(path, parent, Step.Sort.ROUND, title, event);
    }

    private void finish(Step step, String status, JsonNode event) {
        step.close(status, event);
        if (step.hasFailed() && shown.size() < 2 * MAX_STEPS) {
            show(step);
            boolean passedOn = !failures.isEmpty()
                    && failures.getLast().outwards().anyMatch(step::equals)
                    && failures.getLast().closing.path("error").equals(event.path("error"));
            if (!passedOn) failures.add(step);
        }
        if (step.isShown) changed.add(step);
        else byKey.remove(step.key);
        if (step.parent != null && step.parent.sort == Step.Sort.ROUND) finish(step.parent, "succeeded", event);
    }

    private void finishNode(Step node, JsonNode event) {
        finish(node, event.path("status").stringValue("succeeded"), event);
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
                .forEach(step -> finish(step, node.hasFailed() ? "failed" : "stopped", event));
    }

    /** A no is an answer. What fails is the call or the node that asked. */
    private void finishApproval(Step asked, JsonNode event) {
        finish(asked, "succeeded", event);
        asked.remark = event.path("by")
                .stringValueOpt()
                .map(by -> (event.path("approved").booleanValue(false) ? "Approved by " : "Denied by ") + by)
                .orElse("Not answered");
    }

    private void finishModel(Step model, JsonNode event) {
        finish(model, "succeeded", event);
        byKey.remove(event.path("path").stringValue("") + ":asked");
        boolean scripted = model.outwards()
                .filter(step -> step.sort == Step.Sort.AGENT)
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

    private void finishTool(Step tool, JsonNode event) {
        boolean failed = event.path("failed").booleanValue(false);
        finish(tool, failed ? "failed" : "succeeded", event);
        toolCalls++;
        if (failed) failedToolCalls++;
        String sameTool = tool.key.replaceFirst("/\\d+/\\d+$", " ") + tool.title;
        Step earlier = failed ? failedCalls.put(sameTool, tool) : failedCalls.remove(sameTool);
        // A call beside the failed one was made before the model could know.
        if (earlier != null && !Objects.equals(earlier.parent, tool.parent)) tool.retryOf = earlier;
        tool.remark = Remarks.ofTool(tool);
    }
}
