package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Goal;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Stop;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.guard.ListedTool;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.team.Assignment;
import dev.sluice.model.Model;
import dev.sluice.model.Tuning;
import dev.sluice.model.Usage;
import dev.sluice.nodes.agent.team.Notes;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.Shapes;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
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
                "Up to two, in the order that you choose them. When a model keeps failing, the next takes over with the history so far.")
        List<ModelRef> fallbackModels,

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

        @Heading("Goal")
        @Help(
                "What must be true in the end. The agent takes turn after turn until a verifier agrees. Iterations and time count for each turn.")
        @Nullable
        Prompt goal,

        @Help("The most turns for a goal: this one, or one that is set in a chat with /goal.")
        @Range(min = 1, max = 200)
        @Default("10")
        int maxTurns,

        @Help("The model that judges whether a goal is met. Left out, it is the agent's own, in a context of its own.")
        @Nullable
        ModelRef verifier,

        @Heading("Compaction") @Default("{}") Compaction compaction,
        @Heading("Provider options") @Default("{}") ProviderOptions providerOptions)
        implements NodeType, Checked {
    private static final int MAX_TOOLS = 100;
    private static final int MAX_FALLBACKS = 2;

    /** Tries at one task that came out alike would leave nothing to choose from. */
    private static final BigDecimal VARIED = new BigDecimal("0.7");

    /**
     * The node's settings as they resolved when it started.
     *
     * @param instructionsLength how much of {@code system} is the builder's
     */
    record Settled(
            String system,
            int instructionsLength,
            String task,
            @Nullable String goal,
            Tuning tuning,
            Limits.Settled limits) {
        String instructions() {
            return system.substring(0, instructionsLength);
        }
    }

    static boolean isCopy(Frame frame) {
        return assignmentOf(frame).map(Assignment::node).isPresent();
    }

    /** It is for the agents of the run's own action, and not for those that they call. */
    private static Optional<Assignment> assignmentOf(Frame frame) {
        return Optional.ofNullable(frame.origin().assignment())
                .filter(_ -> frame.context().depth() == 0);
    }

    /** For a task of its own: without this one's task, history, goal and outputs. */
    Agent copy(boolean readOnly) {
        return new Agent(
                model,
                fallbackModels,
                Mode.AUTONOMOUS,
                temperature,
                maxTokens,
                system,
                Shapes.read(Prompt.class, Json.of("")),
                readOnly
                        ? tools.stream()
                                .flatMap(tool -> tool.readOnly().stream())
                                .toList()
                        : tools,
                parallelTools,
                limits,
                Shapes.read(Outputs.class, Json.object()),
                null,
                null,
                null,
                maxTurns,
                null,
                compaction,
                providerOptions);
    }

    @Override
    public String run(Frame frame) {
        Optional<Assignment> assignment = assignmentOf(frame);
        return (isCopy(frame) ? copy(assignment.orElseThrow().agent().equals(Assignment.EXPLORE)) : this)
                .work(frame, assignment);
    }

    private String work(Frame frame, Optional<Assignment> assignment) {
        frame.step("clear", outputs::clear);
        List<Model> lineup = Stream.concat(
                        Stream.of(assignment
                                .map(Assignment::model)
                                .map(ModelRef::new)
                                .orElse(model)),
                        fallbackModels.stream())
                .map(named -> named.in(frame.context()).orElseThrow())
                .toList();
        var talk = new Conversation(new Transcript(conversation, frame));
        Frame timed = frame;
        Settled settled;
        Pursuit pursuit;
        Termination reason;
        try {
            settled = frame.step("settings", Settled.class, scope -> settle(scope, frame, assignment));
            Model first = lineup.getFirst();
            frame.log(
                    "started",
                    new Event.AgentStarted(first.name(), first.isScripted(), Json.of(settled.limits()), talk.speaks()));
            timed = frame.limitedTo(settled.limits().timeout(), settled.limits().budget());
            var models = new Consulting(lineup, settled, compaction, talk);
            var sitting = new Sitting(this, settled, models, talk);
            Toolbox toolbox = sitting.open(
                    Stream.concat(modeIn(frame).ownTools(talk).stream(), Notes.offers(frame).stream())
                            .toList(),
                    timed);
            var answer = new FinalAnswer(outputSchema, models::model, settled);
            pursuit = new Pursuit(
                    new Loop(models, sitting.system(), settled.limits(), toolbox, talk, answer),
                    () -> verifier == null
                            ? models.model()
                            : verifier.in(frame.context()).orElseThrow(),
                    maxTurns,
                    settled.goal() == null ? null : Goal.of(settled.goal()));
            reason = pursuit.run(
                    timed, settled.task(), assignment.map(Assignment::files).orElse(List.of()));
            if (talk.speaks())
                frame.log("context", ContextMeter.of(sitting, settled, toolbox.definitions(), talk.lastUsage()));
            if (talk.speaks() && requireNonNull(conversation).suggestFollowUps() && reason == Termination.COMPLETED)
                FollowUps.suggest(
                        timed.catching(), models.model(), settled.task(), requireNonNullElse(talk.lastMessage(), ""));
        } catch (Stop stop) {
            // Someone else's stop: the run was cancelled, or the agent that called this one is out of time.
            throw finishing(stop, timed, talk, stop.isAbort() ? Termination.ABORTED : Termination.TIMEOUT);
        } catch (Failure failure) {
            throw finishing(failure, timed, talk, Termination.ERROR);
        }
        finish(timed, talk, reason);
        if (reason.isLimit() && limits.onLimit() == Limits.OnLimit.FAIL) {
            String monthly = frame.step(
                    "spent", String.class, scope -> scope.spentBudget().orElse(""));
            throw Failure.limit(pursuit.shortfall().orElse(settled.limits().explain(reason, monthly)));
        }
        return reason.toString();
    }

    /** A worker asks nobody. */
    private Mode modeIn(Frame frame) {
        return frame.origin().work() == null ? mode : Mode.AUTONOMOUS;
    }

    private Settled settle(Scope scope, Frame frame, Optional<Assignment> assignment) {
        String own = system == null ? "" : scope.resolve(system.text());
        Optional<String> aim = Optional.ofNullable(goal)
                .map(given -> scope.resolve(given.text()))
                .filter(text -> !text.isBlank());
        String instructions = Stream.of(
                        own,
                        modeIn(frame).block(),
                        aim.map(text -> Goal.of(text).briefing()).orElse(""),
                        FinalAnswer.instructions(outputSchema))
                .filter(part -> !part.isBlank())
                .collect(joining("\n\n"));
        // An action that takes the task in a param has its own use for it.
        String wanted = assignment
                .filter(given -> isCopy(frame)
                        || Assignment.taskParam(frame.context().action()).isEmpty())
                .map(Assignment::task)
                .orElseGet(() -> scope.resolve(task.text()));
        if (wanted.isBlank())
            throw new Failure(Failure.CONFIGURATION, "task resolved to no text, so the agent has nothing to do.");
        Assignment.Work work = frame.origin().work();
        BigDecimal warmth = scope.resolve(temperature);
        return new Settled(
                instructions,
                own.isBlank() ? 0 : own.length(),
                wanted,
                aim.orElse(null),
                providerOptions.tuning(
                        scope,
                        work != null && work.manner() == Assignment.Manner.ATTEMPT ? warmth.max(VARIED) : warmth,
                        scope.resolve(maxTokens)),
                limits.settle(scope, work));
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
        if (fallbackModels.size() > MAX_FALLBACKS)
            check.problem(
                    this, "fallbackModels", "An agent can have at most %d fallback models.".formatted(MAX_FALLBACKS));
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
                                        .orElse("No model yet")
                                + fallbackModels.stream()
                                        .map(next -> ", then " + next.name())
                                        .collect(joining())),
                new Fact("message-square-text", task.toString().isBlank() ? "No task yet" : task.toString()),
                new Fact("gauge", "Up to " + limits.summary()));
    }
}
