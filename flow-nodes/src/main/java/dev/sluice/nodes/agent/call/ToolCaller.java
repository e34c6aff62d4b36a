package dev.sluice.nodes.agent.call;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ResultTable;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Stop;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.flow.provenance.CallReading;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.model.Message;
import dev.sluice.model.Reply;
import dev.sluice.model.ToolCall;
import dev.sluice.model.ToolDefinition;
import dev.sluice.nodes.agent.AgentRun;
import dev.sluice.nodes.agent.history.TraceFilter;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PluginFaults;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Runs an agent's tool calls. Every call gets exactly one result, and a failure becomes a result that the model can act on. */
public final class ToolCaller {
    /**
     * One call: what the model is told, and what the log keeps.
     *
     * @param content its whole result, or its error
     * @param isCutShort it was stopped after its tool had begun
     */
    public record FinishedCall(
            Message.Result result,
            Event.ToolFinished logged,
            String label,
            CallReading reading,
            JsonNode content,
            @Nullable Stop stop,
            boolean isCutShort) {}

    /** A call that the rules have seen. {@code work} throws why it fails. */
    private record StartedCall(
            ToolCall call,
            Frame frame,
            Event.ToolStarted event,
            Supplier<JsonNode> work,
            Supplier<CallExposure> exposure,
            @Nullable GuardedCall attempt) {
        String label() {
            return event.label() + (attempt == null ? "" : attempt.remark());
        }
    }

    private static final int AT_ONCE = 32;
    private static final int MAX_FUNCTIONS = 128;

    private final Map<String, ModelFunction> byName = new LinkedHashMap<>();
    private final Map<String, ToolDefinition> definitions = new LinkedHashMap<>();
    private final IdentityHashMap<Tool, ToolGuard> guards = new IdentityHashMap<>();

    /** The functions that were loaded during the run, the oldest first: each one's own name, and the name that the model calls it by. */
    private final SequencedMap<String, String> loaded = new LinkedHashMap<>();

    private final Provenance provenance;
    private final boolean parallel;
    private final int maxOutput;

    /** @param own the agent's built-in functions, which go first so that they keep their names */
    public ToolCaller(
            List<ToolFunction> own,
            List<ToolGuard> tools,
            ToolSession session,
            Frame frame,
            boolean parallel,
            int maxOutput) {
        provenance = session.provenance();
        this.parallel = parallel;
        this.maxOutput = maxOutput;
        own.forEach(function -> add(new ModelFunction(function, null)));
        for (int i = 0; i < tools.size(); i++) {
            ToolGuard guard = tools.get(i);
            Tool tool = guard.tool().type();
            guards.put(tool, guard);
            List<ToolFunction> functions = tool.functions(frame.at("tool" + i).givenTo(tool), session);
            PluginFaults.require(tool, () -> List.copyOf(functions)).forEach(function -> add(guard.guarding(function)));
        }
        if (definitions.size() > MAX_FUNCTIONS) {
            throw Failure.configuration("These tools come to %d functions, and providers take at most %d."
                    .formatted(definitions.size(), MAX_FUNCTIONS));
        }
    }

    /** Adds a function during the run. At the providers' limit, the one that was loaded first is dropped. */
    public String load(Tool tool, ToolFunction function) {
        if (loaded.containsKey(function.name())) return loaded.get(function.name());
        if (definitions.size() == MAX_FUNCTIONS) {
            if (loaded.isEmpty())
                throw Failure.limit("There is no room for more than %d tools.".formatted(MAX_FUNCTIONS));
            String oldest = requireNonNull(loaded.pollFirstEntry()).getValue();
            byName.remove(oldest);
            definitions.remove(oldest);
        }
        String name = add(requireNonNull(guards.get(tool)).guarding(function));
        loaded.put(function.name(), name);
        return name;
    }

    private String add(ModelFunction function) {
        String name = ModelFunction.safeName(function.function().name(), byName.keySet());
        byName.put(name, function);
        definitions.put(name, function.definition(name));
        return name;
    }

    /** A filter for the functions that the agent has now, by the names that the model calls them. */
    public TraceFilter traceFilter() {
        return new TraceFilter(Map.copyOf(byName), List.copyOf(guards.keySet()));
    }

    public List<ToolDefinition> definitions() {
        return List.copyOf(definitions.values());
    }

    /** Hands over the results in call order. If time ran out meanwhile, it then throws that {@link Stop}. */
    public void use(Reply reply, Frame turn, int iteration, Consumer<FinishedCall> results) {
        List<ToolCall> calls = reply.calls();
        var used = new AtomicReferenceArray<FinishedCall>(calls.size());
        Stop stop = null;
        for (int from = 0, to; from < calls.size(); from = to) {
            for (to = from + 1; to < calls.size() && overlaps(calls.get(from)) && overlaps(calls.get(to)); ) to++;
            String refusal = stop != null ? "The agent was stopped before this call." : whyNoneRuns(reply);
            List<Runnable> branches = new ArrayList<>();
            for (int i = from; i < to; i++) {
                int position = i;
                StartedCall started = start(calls.get(i), turn.at(i + 1), iteration, refusal);
                branches.add(() -> used.set(position, finish(started)));
            }
            turn.fork(AT_ONCE, branches);
            for (int i = from; i < to; i++) {
                results.accept(used.get(i));
                if (stop == null) stop = used.get(i).stop();
            }
        }
        // Only now, as the model wrote all of these calls before it saw any of their results.
        provenance.add(
                IntStream.range(0, calls.size())
                        .mapToObj(i -> new Provenance.Call(
                                calls.get(i).name(),
                                calls.get(i).input(),
                                used.get(i).content(),
                                used.get(i).reading()))
                        .toList(),
                false);
        if (stop != null) throw stop;
    }

    private static @Nullable String whyNoneRuns(Reply reply) {
        return switch (reply.stop()) {
            case MAX_TOKENS ->
                "Your reply was cut off at its length limit, so none of its calls ran. Send shorter or fewer calls.";
            case REFUSAL -> "The reply was blocked, so none of its calls ran.";
            case END -> reply.complaint();
        };
    }

    private boolean overlaps(ToolCall call) {
        ModelFunction tool = byName.get(call.name());
        return parallel && (tool == null || !tool.function().inOrder());
    }

    /** Calls are started one after another, as a rule can read the calls before its own. */
    private StartedCall start(ToolCall call, Frame frame, int iteration, @Nullable String refusal) {
        ModelFunction called = byName.get(call.name());
        String label = called == null ? "Tried a tool" : called.label(frame.context());
        Function<Function<Scope, RuleOutcome>, Event.ToolStarted> begin =
                judge -> frame.step("tool.started", Event.ToolStarted.class, scope -> {
                    RuleOutcome outcome = judge.apply(scope);
                    return new Event.ToolStarted(
                            iteration,
                            call.name(),
                            called == null ? null : called.function().name(),
                            label,
                            scope.activeTime().toMillis(),
                            outcome.equals(RuleOutcome.NONE) ? null : outcome);
                });
        ModelFunction.CheckedCall checked;
        try {
            if (refusal != null) throw Failure.validation(refusal);
            checked = find(call).check(call.input());
        } catch (Failure wrong) {
            return new StartedCall(
                    call,
                    frame,
                    begin.apply(_ -> RuleOutcome.NONE),
                    () -> {
                        throw wrong;
                    },
                    () -> CallExposure.refused(frame, Label.NEUTRAL),
                    null);
        }
        GuardedCall attempt = checked.attempt();
        if (attempt == null)
            return new StartedCall(
                    call,
                    frame,
                    begin.apply(_ -> RuleOutcome.NONE),
                    () -> find(call).function().use().apply(frame.catching(), checked.given()),
                    () -> new CallExposure(requireNonNull(find(call).function().exposure()), frame, true, List.of()),
                    null);
        attempt.prepare(
                frame,
                call.name(),
                byName.values().stream().map(ModelFunction::function).toList());
        Event.ToolStarted event = begin.apply(scope -> attempt.judge(scope, frame.context(), AgentRun.isCopy(frame)));
        RuleOutcome outcome = requireNonNullElse(event.ruling(), RuleOutcome.NONE);
        attempt.admit(outcome);
        return new StartedCall(
                call, frame, event, () -> attempt.use(frame.catching(), outcome), () -> attempt.ended(frame), attempt);
    }

    private FinishedCall finish(StartedCall started) {
        ToolCall call = started.call();
        JsonNode output = Json.NULL;
        String reason = null;
        Stop stopped = null;
        try {
            output = started.work().get();
        } catch (Failure failure) {
            reason = failure.getMessage();
        } catch (Stop stop) {
            reason = stop.isAbort() ? "The run was cancelled." : "Time ran out.";
            stopped = stop;
        }
        String whole = reason == null ? Json.text(output) : "Tool %s failed: %s".formatted(call.name(), reason);
        String text = whole.length() <= maxOutput ? whole : cut(whole);
        GuardedCall guarded = started.attempt();
        JsonNode input = guarded == null ? call.input() : guarded.asEdited(call.input());
        String error = reason == null ? null : text;
        JsonNode seen = error != null || whole.length() <= maxOutput ? output : Json.of(text);
        ResultTable table = error == null ? find(call).forPerson(input, output) : null;
        CallExposure exposure = started.exposure().get();
        CallReading reading =
                exposure.reading(output, reason != null, provenance.read().isOutside());
        var logged = started.frame()
                .step(
                        "tool.finished",
                        Event.ToolFinished.class,
                        scope -> new Event.ToolFinished(
                                started.event().iteration(),
                                call.name(),
                                input,
                                seen,
                                Math.max(
                                        0,
                                        scope.activeTime().toMillis()
                                                - started.event().activeMs()),
                                error,
                                table));
        return new FinishedCall(
                new Message.Result(call, (guarded == null ? "" : guarded.noteOfEdits(maxOutput)) + text, error != null),
                logged,
                started.label(),
                reading,
                reason == null ? output : Json.of(reason),
                stopped,
                stopped != null && exposure.hasRun());
    }

    private ModelFunction find(ToolCall call) {
        ModelFunction tool = byName.get(call.name());
        if (tool == null) throw Failure.validation("There is no tool of that name. " + Texts.choices(byName.keySet()));
        return tool;
    }

    private String cut(String whole) {
        return "%s\n[Cut off: this is the first %d of %d characters. Ask for less at a time, if the tool lets you.]"
                .formatted(Texts.head(whole, maxOutput), maxOutput, whole.length());
    }
}
