package dev.sluice.nodes.agent;

import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Stop;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.model.Model;
import dev.sluice.model.Usage;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Kind(
        name = "agent",
        icon = "bot",
        help = "A model with tools. It works on its task until it is done, or a limit stops it.")
record Agent(
        @Heading("Model") ModelRef model,

        @Help("Autonomous: it finishes the task without asking anyone.") @Default("autonomous")
        Mode mode,

        @Help("Higher gives more varied answers.") @Range(max = 1) @Default("0")
        Binding<BigDecimal> temperature,

        @Help("Caps one reply, not the run.") @Range(min = 1, max = 10_000_000) @Default("4096")
        Binding<Integer> maxTokens,

        @Heading("Prompts") @Help("Who the agent is, and the rules it works by.") @Nullable
        Prompt system,

        @Help("What to do this time. The model gets it as the user's message.")
        Prompt task,

        @Heading("Tools") @Help("All that the agent can reach.")
        List<Tool> tools,

        @Help("Neighbouring calls to actions run side by side.") @Default("true")
        boolean parallelTools,

        @Heading("Safety limits") @Default("{}") Limits limits,
        @Heading("Outputs") @Default("{}") Outputs outputs)
        implements NodeType, Checked {
    private static final int MAX_TOOLS = 100;

    /** The node's settings as they resolved when it started. */
    record Settled(String system, String task, BigDecimal temperature, int maxTokens, Limits.Settled limits) {}

    @Override
    public String run(Frame frame) {
        frame.step("clear", outputs::clear);
        var conversation = new Conversation();
        Frame timed = frame;
        Settled settled;
        Termination reason;
        try {
            Model chosen = model.in(frame.context())
                    .orElseThrow(
                            () -> new Failure(Failure.CONFIGURATION, "The model %s is gone.".formatted(model.name())));
            settled = frame.step("settings", Settled.class, this::settle);
            frame.log("started", new Event.AgentStarted(chosen.name(), chosen.isScripted(), Json.of(settled.limits())));
            timed = frame.limitedTo(settled.limits().timeout());
            reason = new Loop(
                            chosen,
                            settled,
                            new Toolbox(
                                    tools,
                                    timed,
                                    parallelTools,
                                    settled.limits().maxToolOutput()),
                            conversation)
                    .run(timed);
        } catch (Stop stop) {
            // Someone else's stop: the run was cancelled, or the agent that called this one is out of time.
            throw finishing(stop, timed, conversation, stop.isCancel() ? Termination.ABORTED : Termination.TIMEOUT);
        } catch (Failure failure) {
            throw finishing(failure, timed, conversation, Termination.ERROR);
        }
        finish(timed, conversation, reason);
        if (reason != Termination.COMPLETED && limits.onLimit() == Limits.OnLimit.FAIL)
            throw Failure.limit(settled.limits().explain(reason));
        return reason.toString();
    }

    private Settled settle(Scope scope) {
        String instructions = system == null ? "" : scope.resolve(system.text());
        String wanted = scope.resolve(task.text());
        if (wanted.isBlank())
            throw new Failure(Failure.CONFIGURATION, "task resolved to no text, so the agent has nothing to do.");
        return new Settled(
                mode.addTo(instructions),
                wanted,
                scope.resolve(temperature),
                scope.resolve(maxTokens),
                limits.settle(scope));
    }

    /** An output that doesn't fit its variable must not hide why the agent stopped. */
    private RuntimeException finishing(
            RuntimeException cause, Frame frame, Conversation conversation, Termination reason) {
        try {
            finish(frame, conversation, reason);
        } catch (Failure misfit) {
            frame.log("misfit", new Event.Warning("The outputs were not filled: " + misfit.getMessage()));
        }
        return cause;
    }

    private void finish(Frame frame, Conversation conversation, Termination reason) {
        Usage usage = frame.step(
                        "finished",
                        Event.AgentFinished.class,
                        scope -> new Event.AgentFinished(
                                reason.toString(),
                                conversation.iterations(),
                                conversation.log().size(),
                                conversation.lastMessage(),
                                conversation.iterations() == 0 ? Usage.NONE : scope.usage()))
                .usage();
        frame.step("outputs", scope -> outputs.fill(scope, conversation, reason, usage));
    }

    @Override
    public void check(Check check) {
        if (task.toString().isBlank()) check.problem(task, "task is required.");
        if (tools.size() > MAX_TOOLS)
            check.problem(this, "tools", "An agent can have at most %d tools.".formatted(MAX_TOOLS));
    }

    @Override
    public String summary() {
        return mode.toString();
    }

    @Override
    public List<Fact> facts(Context context) {
        return List.of(
                new Fact(
                        "cpu",
                        model.in(context)
                                .map(chosen -> chosen.name() + " · " + chosen.caption())
                                .orElse("No model yet")),
                new Fact("message-square-text", task.toString().isBlank() ? "No task yet" : task.toString()),
                new Fact("gauge", "Up to " + limits.summary()));
    }
}
