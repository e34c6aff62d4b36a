package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Stop;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.guard.ListedTool;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.model.Model;
import dev.sluice.model.Tuning;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "agent",
        icon = "bot",
        help = "A model with tools. It works on its task until it is done, or a limit stops it.")
record Agent(
        @Heading("Model") ModelRef model,

        @Help(
                "An autonomous agent finishes its task without asking anyone. An assistant can end its turn with a question.")
        @Default("autonomous")
        Mode mode,

        @Help("Higher gives more varied answers.") @Range(max = 1) @Default("0")
        Binding<BigDecimal> temperature,

        @Help("Caps one reply, reasoning included, and not the run.") @Range(min = 1, max = 10_000_000) @Default("4096")
        Binding<Integer> maxTokens,

        @Heading("Prompts") @Help("Who the agent is, and the rules it works by.") @Nullable
        Prompt system,

        @Help("What to do this time. The model gets it as the user's message.")
        Prompt task,

        @Heading("Tools") @Help("All that the agent can reach.")
        List<ListedTool> tools,

        @Help("Neighbouring calls to actions and flows run side by side.") @Default("true")
        boolean parallelTools,

        @Heading("Safety limits") @Default("{}") Limits limits,
        @Heading("Outputs") @Default("{}") Outputs outputs,

        @Help(
                "A JSON Schema (2020-12) of an object, which the final reply must match. A mismatch goes back to the model once.")
        @Nullable
        JsonNode outputSchema,

        @Heading("Conversation") @Nullable History conversation,
        @Heading("Provider options") @Default("{}") ProviderOptions providerOptions)
        implements NodeType, Checked {
    private static final int MAX_TOOLS = 100;

    /**
     * The node's settings as they resolved when it started.
     *
     * @param instructionsLength how much of {@code system} is the builder's
     */
    record Settled(String system, int instructionsLength, String task, Tuning tuning, Limits.Settled limits) {
        String instructions() {
            return system.substring(0, instructionsLength);
        }
    }

    @Override
    public String run(Frame frame) {
        frame.step("clear", outputs::clear);
        Model chosen = model.in(frame.context()).orElseThrow();
        var talk = new Conversation(new Transcript(conversation, frame), chosen);
        Frame timed = frame;
        Settled settled;
        Termination reason;
        try {
            settled = frame.step("settings", Settled.class, this::settle);
            frame.log(
                    "started",
                    new Event.AgentStarted(
                            chosen.name(), chosen.isScripted(), Json.of(settled.limits()), talk.speaks()));
            timed = frame.limitedTo(settled.limits().timeout(), settled.limits().budget());
            var toolbox = new Toolbox(
                    mode.ownTools(talk),
                    tools,
                    loader -> new Sitting(chosen, talk, loader),
                    new Review(chosen, settled),
                    timed,
                    parallelTools,
                    settled.limits().maxToolOutput());
            reason =
                    new Loop(chosen, settled, toolbox, talk, new FinalAnswer(outputSchema, chosen, settled)).run(timed);
            if (talk.speaks())
                frame.log("context", ContextMeter.of(chosen, settled, toolbox.definitions(), talk.lastUsage()));
            if (talk.speaks() && requireNonNull(conversation).suggestFollowUps() && reason == Termination.COMPLETED)
                FollowUps.suggest(timed.catching(), chosen, settled.task(), requireNonNullElse(talk.lastMessage(), ""));
        } catch (Stop stop) {
            // Someone else's stop: the run was cancelled, or the agent that called this one is out of time.
            throw finishing(stop, timed, talk, stop.isAbort() ? Termination.ABORTED : Termination.TIMEOUT);
        } catch (Failure failure) {
            throw finishing(failure, timed, talk, Termination.ERROR);
        }
        finish(timed, talk, reason);
        if (reason.isLimit() && limits.onLimit() == Limits.OnLimit.FAIL)
            throw Failure.limit(settled.limits()
                    .explain(
                            reason,
                            frame.step(
                                    "spent",
                                    String.class,
                                    scope -> scope.spentBudget().orElse(""))));
        return reason.toString();
    }

    private Settled settle(Scope scope) {
        String own = system == null ? "" : scope.resolve(system.text());
        String instructions = Stream.of(own, mode.block(), FinalAnswer.instructions(outputSchema))
                .filter(part -> !part.isBlank())
                .collect(joining("\n\n"));
        String wanted = scope.resolve(task.text());
        if (wanted.isBlank())
            throw new Failure(Failure.CONFIGURATION, "task resolved to no text, so the agent has nothing to do.");
        return new Settled(
                instructions,
                own.isBlank() ? 0 : own.length(),
                wanted,
                providerOptions.tuning(scope, scope.resolve(temperature), scope.resolve(maxTokens)),
                limits.settle(scope));
    }

    /** An output that doesn't fit its variable must not hide why the agent stopped. */
    private RuntimeException finishing(RuntimeException cause, Frame frame, Conversation talk, Termination reason) {
        try {
            finish(frame, talk, reason);
        } catch (Failure misfit) {
            frame.log("misfit", new Event.Warning("The outputs were not filled: " + misfit.getMessage()));
        }
        return cause;
    }

    private void finish(Frame frame, Conversation talk, Termination reason) {
        talk.end();
        Usage usage = frame.step(
                        "finished",
                        Event.AgentFinished.class,
                        scope -> new Event.AgentFinished(
                                reason.toString(),
                                talk.iterations(),
                                talk.log().size(),
                                talk.lastMessage(),
                                talk.iterations() == 0 ? Usage.NONE : scope.usage()))
                .usage();
        frame.step("outputs", scope -> outputs.fill(scope, talk, reason, usage));
    }

    @Override
    public void check(Check check) {
        if (task.toString().isBlank()) check.problem(task, "task is required.");
        if (tools.size() > MAX_TOOLS)
            check.problem(this, "tools", "An agent can have at most %d tools.".formatted(MAX_TOOLS));
        if (outputSchema != null) check.catching(this, "outputSchema", () -> FinalAnswer.check(outputSchema));
        else if (outputs.output() != null) check.warning(outputs.output(), "Without an outputSchema this stays null.");
        Binding<Integer> thinking = providerOptions.thinkingBudget();
        if (thinking != null
                && thinking.template().intValue(0) >= maxTokens.template().intValue(Integer.MAX_VALUE))
            check.warning(
                    thinking,
                    "Thinking counts towards maxTokens, so this leaves nothing for the reply. Anthropic refuses it.");
        if (limits.maxCost() != null
                && model.in(check.context())
                        .filter(chosen -> chosen.price().isFree())
                        .isPresent()) {
            check.warning(
                    limits.maxCost(), "The model %s has no price, so its calls count as free.".formatted(model.name()));
        }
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
