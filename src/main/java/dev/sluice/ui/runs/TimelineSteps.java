package dev.sluice.ui.runs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.router.RouterLink;
import dev.sluice.flow.ErrorText;
import dev.sluice.flow.Event;
import dev.sluice.flow.TerminationReason;
import dev.sluice.model.Reply;
import dev.sluice.model.ToolCall;
import dev.sluice.model.Usage;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.RunUpdate.Logged;
import dev.sluice.ui.runs.TimelineStep.Category;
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
    /** By their paths, the calls that wait for a key of oneAtATime, and the nodes that wait for a callback. */
    private final Map<String, TimelineStep> blocked = new HashMap<>();
    /** By agent and tool: the last call, if it failed. */
    private final Map<String, TimelineStep> failedCalls = new HashMap<>();

    JsonNode params = Json.NULL;
    /** When its latest wait ends. */
    @Nullable
    Instant until;

    boolean hasEnded;
    boolean isWholeCall = true;
    int toolCalls;
    int failedToolCalls;

    /** The label of the node with that id. */
    String titleOf(String node) {
        return tree.shown().stream()
                .filter(step ->
                        step.category != Category.ROUND && step.node().isPresent() && node.equals(step.opening.node()))
                .findFirst()
                .map(step -> step.title)
                .orElse(node);
    }

    /** A link to the node that a run's error names, if the reader may open its flow. */
    Optional<RouterLink> linkToFailure(String label, Run run) {
        String node = run.error() == null ? null : run.error().node();
        return tree.failures().reversed().stream()
                .filter(step -> node != null && node.equals(step.opening.node()))
                .flatMap(step -> step.designerLink(label, run.flow(), run.id()).stream())
                .findFirst();
    }

    Stream<TimelineStep> all() {
        return tree.shown().stream();
    }

    Optional<TimelineStep> newest() {
        return tree.shown().reversed().stream().findFirst();
    }

    /** Leaves out agents that ran inside a tool call. */
    Optional<TimelineStep> lastAgent() {
        return tree.shown().reversed().stream()
                .filter(step -> step.category == Category.AGENT
                        && step.outwards().noneMatch(outer -> outer.category == Category.TOOL))
                .findFirst();
    }

    Duration waited(Instant now) {
        return waits.stream().map(wait -> wait.took(now)).reduce(Duration.ZERO, Duration::plus);
    }

    /** A step that still waits for its key or its callback. */
    Optional<TimelineStep> blockedStep() {
        return blocked.values().stream().findFirst();
    }

    boolean awaitsApproval() {
        return approvals.stream().anyMatch(asked -> asked.end == null);
    }

    void add(Logged event) {
        String path = event.path();
        Optional<TimelineStep> step = tree.find(path);
        switch (event.event()) {
            case Event.RunStarted started -> {
                params = event.isRedacted() ? Json.NULL : started.params().toJson();
                isWholeCall = started.origin().whyNotWholeCall().isEmpty();
            }
            case Event.RunQueued _ -> openWait("Queued", null, event);
            case Event.RunWaiting waiting -> openWait("Waiting", waiting.until(), event);
            case Event.RunContinued _ -> finishWait(event);
            case Event.RunResumed _ -> {
                finishWait(event);
                addNote("warning", event);
            }
            case Event.RunFinished _ -> finishRun(event);
            case Event.NodeStarted node ->
                tree.open(
                        path,
                        tree.parentOf(path, event),
                        Category.NODE,
                        event.isRedacted() ? requireNonNullElse(event.node(), "") : node.label(),
                        event);
            case Event.NodeFinished finished -> {
                finishBlocked("stopped", event);
                step.ifPresent(node -> finishNode(node, finished, event));
            }
            case Event.AgentStarted started -> step.ifPresent(node -> asAgent(node).agentStarted = started);
            case Event.AgentFinished finished -> step.ifPresent(node -> asAgent(node).agentFinished = finished);
            case Event.ModelRequested request -> openModel(event.isRedacted() ? "Model" : request.model(), event);
            case Event.ModelReplied replied ->
                Optional.ofNullable(unanswered.remove(path))
                        .ifPresent(model -> finishModel(model, replied.reply(), event));
            case Event.ToolStarted tool ->
                tree.open(path, tree.parentOf(path, event), Category.TOOL, tool.name(), event);
            case Event.ToolFinished finished ->
                step.ifPresent(tool -> finishTool(tool, finished.error() != null, event));
            case Event.RunsStarted started -> step.ifPresent(tool -> tool.runs = started.runs());
            case Event.CallHeld _ -> step.ifPresent(call -> call.isHeld = true);
            case Event.ApprovalRequested request -> {
                TimelineStep asked = openUnder(request.id().toString(), Category.APPROVAL, "Approval", event);
                asked.status = "waiting";
                asked.remark = "Waiting";
                approvals.add(asked);
            }
            case Event.ApprovalAnswered answered -> finishApproval(answered, event);
            case Event.LockAwaited _, Event.CallbackAwaited _ -> {
                TimelineStep wait = openUnder(path + ":blocked", Category.NOTE, StepSummaries.note(event), event);
                wait.status = "waiting";
                blocked.put(path, wait);
            }
            case Event.LockAcquired _ -> finishBlocked("succeeded", event);
            case Event.CallbackReceived received ->
                finishBlocked(received.request() == null ? "stopped" : "succeeded", event);
            case Event.RunForked fork when fork.iteration() == 0 -> markAsEarlier();
            case Event.Warning _, Event.RunReleased _, Event.RunForked _ -> addNote("warning", event);
            case Event.Log log -> addNote(log.level().matches("warn.*|error") ? "warning" : "succeeded", event);
            case Event.ContextCompacted _, Event.GoalChecked _ -> addNote("succeeded", event);
            default -> {}
        }
    }

    /** Under the step at the event's path. What follows an approver's edit belongs to the call. */
    private TimelineStep openUnder(String key, Category category, String title, Logged event) {
        return tree.open(
                key, tree.find(event.path().replaceFirst("/\\$edit\\d+$", "")).orElse(null), category, title, event);
    }

    /** Each by itself, as a loop that goes on has old and new rounds. */
    private void markAsEarlier() {
        all().filter(step -> step.end != null && !step.isEarlier).forEach(step -> {
            step.isEarlier = true;
            step.remark = step.remark.isEmpty() ? "earlier run" : "earlier run · " + step.remark;
            tree.markChanged(step);
        });
    }

    private void addNote(String status, Logged event) {
        tree.finish(openUnder("#" + event.seq(), Category.NOTE, StepSummaries.note(event), event), status, event);
    }

    private void openWait(String title, @Nullable Instant end, Logged event) {
        waits.add(tree.open("#" + event.seq(), null, Category.WAIT, title, event));
        waits.getLast().remark = "not to scale";
        until = end;
    }

    private void finishWait(Logged event) {
        if (!waits.isEmpty() && waits.getLast().end == null) tree.finish(waits.getLast(), "succeeded", event);
    }

    private void finishBlocked(String status, Logged event) {
        Optional.ofNullable(blocked.remove(event.path())).ifPresent(wait -> tree.finish(wait, status, event));
    }

    private void finishRun(Logged event) {
        finishWait(event);
        approvals.stream().filter(asked -> asked.end == null).forEach(asked -> {
            tree.finish(asked, "stopped", event);
            asked.remark = "Not answered";
        });
        blocked.values().forEach(wait -> tree.finish(wait, "stopped", event));
        hasEnded = true;
    }

    private TimelineStep asAgent(TimelineStep node) {
        node.category = Category.AGENT;
        tree.markChanged(node);
        return node;
    }

    /** A request that is repeated, or that goes to a fallback model, gets a row of its own. */
    private void openModel(String model, Logged event) {
        String path = event.path();
        TimelineStep earlier = unanswered.get(path);
        if (earlier != null) {
            tree.finish(earlier, "failed", event);
            earlier.remark = "No reply";
        }
        String key = earlier == null ? path + ":model" : "#" + event.seq();
        unanswered.put(path, tree.open(key, tree.round(path, event), Category.MODEL, model, event));
    }

    private void finishNode(TimelineStep node, Event.NodeFinished finished, Logged event) {
        tree.finish(node, finished.status(), event);
        node.remark = node.agentOutcome()
                .map(agent -> TerminationReason.labelOf(agent.terminationReason()))
                .or(() -> node.nodeError().map(error -> ErrorText.title(error.code())))
                .orElse(node.isHeld ? "held back" : StepSummaries.ofNode(finished));
        // A model call that failed or was stopped has no event of its own.
        node.children.stream()
                .flatMap(round -> round.children.stream())
                .filter(step -> step.end == null)
                .forEach(step -> tree.finish(step, node.hasFailed() ? "failed" : "stopped", event));
    }

    /** A denied approval is not shown as failed. The call or the node that asked for it is. */
    private void finishApproval(Event.ApprovalAnswered answered, Logged event) {
        TimelineStep asked = Optional.ofNullable(answered.id())
                .flatMap(id -> tree.find(id.toString()))
                .orElseGet(() -> openUnder("#" + event.seq(), Category.APPROVAL, "Approval", event));
        tree.finish(asked, "succeeded", event);
        String by = answered.decision().by();
        asked.remark = by == null
                ? "Not answered"
                : (answered.decision().approved() ? "Approved by " : "Denied by ")
                        + by
                        + (answered.decision().values() == null ? "" : ", with changes");
    }

    private void finishModel(TimelineStep model, Reply reply, Logged event) {
        tree.finish(model, "succeeded", event);
        boolean scripted = model.outwards()
                .filter(step -> step.category == Category.AGENT)
                .findFirst()
                .filter(TimelineStep::isScriptedAgent)
                .isPresent();
        Usage usage = reply.usage();
        model.remark = scripted
                ? "scripted"
                : String.format(Locale.ROOT, "%,d in · %,d out", usage.inputTokens(), usage.outputTokens());
        String called = reply.calls().stream().map(ToolCall::name).collect(joining(", "));
        if (model.parent != null && !event.isRedacted())
            model.parent.remark = called.isEmpty() ? "final reply" : called;
    }

    private void finishTool(TimelineStep tool, boolean failed, Logged event) {
        tree.finish(tool, failed ? "failed" : "succeeded", event);
        toolCalls++;
        if (failed) failedToolCalls++;
        String sameTool = tool.key.replaceFirst("/\\d+/\\d+$", " ") + tool.title;
        TimelineStep earlier = failed ? failedCalls.put(sameTool, tool) : failedCalls.remove(sameTool);
        // A call beside the failed one was made before the model could know. One after a stopped target goes elsewhere.
        if (earlier != null && earlier.ruling().unvouched().isEmpty() && !Objects.equals(earlier.parent, tool.parent))
            tool.retryOf = earlier;
        tool.remark = StepSummaries.ofTool(tool);
    }
}
