package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Goal;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Stop;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.setting.ModelRef;
import dev.sluice.flow.team.Assignment;
import dev.sluice.model.GenerationOptions;
import dev.sluice.model.Model;
import dev.sluice.model.Usage;
import dev.sluice.nodes.agent.call.ToolCaller;
import dev.sluice.nodes.agent.context.AgentConversation;
import dev.sluice.nodes.agent.team.TeamNotes;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.MemoryRefusal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.TextStyle;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** One run of an Agent node, from resolving its settings to filling its outputs. */
public record AgentRun(Agent agent, Frame frame, Optional<Assignment> assignment) {
    /** Attempts at the same task must differ, or there would be nothing to choose from. */
    private static final BigDecimal MIN_ATTEMPT_TEMPERATURE = new BigDecimal("0.7");

    static AgentRun of(Agent node, Frame frame) {
        Optional<Assignment> assignment = assignmentOf(frame);
        return new AgentRun(
                isCopy(frame) ? node.copy(assignment.orElseThrow().agent().equals(Assignment.EXPLORE)) : node,
                frame,
                assignment);
    }

    public static boolean isCopy(Frame frame) {
        return assignmentOf(frame).map(Assignment::node).isPresent();
    }

    /** The run's assignment. It applies to the agents of the run's own action, and not to agents in actions that those call. */
    private static Optional<Assignment> assignmentOf(Frame frame) {
        return Optional.ofNullable(frame.origin().assignment())
                .filter(_ -> frame.context().depth() == 0);
    }

    String run() {
        frame.step("clear", agent.outputs()::clear);
        List<Model> modelsInOrder = Stream.concat(
                        Stream.of(assignment
                                .map(Assignment::model)
                                .map(ModelRef::new)
                                .orElse(agent.model())),
                        agent.fallbackModels().stream())
                .map(named -> named.in(frame.context()).orElseThrow())
                .toList();
        var conversation = new AgentConversation(agent.conversation(), frame);
        Frame timed = frame;
        ResolvedSettings settings;
        GoalLoop goalLoop;
        TerminationReason reason;
        try {
            settings = frame.step("settings", ResolvedSettings.class, this::resolveSettings);
            settings.addInstructionsTo(conversation.provenance());
            Model first = modelsInOrder.getFirst();
            frame.log(
                    "started",
                    new Event.AgentStarted(
                            first.name(), first.isScripted(), Json.of(settings.limits()), conversation.speaks()));
            timed = frame.limitedTo(
                    settings.limits().timeout(), settings.limits().budget());
            var models = new ModelClient(modelsInOrder, agent, settings, conversation);
            var session = new AgentToolSession(agent, frame, settings, models, conversation);
            ToolCaller tools = openTools(session, timed, conversation, settings);
            var answer = new FinalAnswerCheck(agent.outputSchema(), models::model, settings);
            goalLoop = new GoalLoop(
                    new Loop(
                            models,
                            session.system(),
                            settings.limits(),
                            tools,
                            conversation,
                            answer,
                            session.changes()),
                    () -> agent.verifier() == null
                            ? models.model()
                            : agent.verifier().in(frame.context()).orElseThrow(),
                    agent.maxTurns(),
                    settings.today(),
                    settings.goal() == null ? null : Goal.of(settings.goal()));
            try {
                reason = goalLoop.run(
                        timed,
                        settings.task(),
                        settings.taskReading(),
                        assignment.map(Assignment::files).orElse(List.of()));
            } catch (Failure | Stop cause) {
                // The chat keeps the steps that made them, which would look like work that is done.
                if (conversation.speaks()) session.changes().reportLost(cause instanceof Stop stop && stop.isAbort());
                throw cause;
            }
            session.changes().resolve();
            if (conversation.speaks()) frame.log("context", session.contextUse());
            if (conversation.speaks()
                    && requireNonNull(agent.conversation()).suggestFollowUps()
                    && reason == TerminationReason.COMPLETED)
                FollowUpSuggestions.suggest(
                        timed.catching(),
                        models.model(),
                        settings.task(),
                        requireNonNullElse(conversation.lastMessage(), ""));
        } catch (Stop stop) {
            // The stop came from outside: the run was cancelled, or the agent that called this one is out of time.
            throw finishing(
                    stop, timed, conversation, stop.isAbort() ? TerminationReason.ABORTED : TerminationReason.TIMEOUT);
        } catch (Failure failure) {
            throw finishing(failure, timed, conversation, TerminationReason.ERROR);
        } catch (MemoryRefusal refusal) {
            throw finishing(refusal.failure(), timed, conversation, TerminationReason.ERROR);
        }
        boolean fails = reason.isLimit() && agent.limits().onLimit() == Limits.OnLimit.FAIL;
        finish(timed, conversation, reason, fails);
        if (fails) {
            String monthly = frame.step(
                    "spent", String.class, scope -> scope.spentBudget().orElse(""));
            throw Failure.limit(goalLoop.whyNotMet().orElse(settings.limits().explain(reason, monthly)));
        }
        return reason.toString();
    }

    private ToolCaller openTools(
            AgentToolSession session, Frame timed, AgentConversation conversation, ResolvedSettings settings) {
        try {
            return session.open(
                    Stream.concat(mode().ownTools(conversation).stream(), TeamNotes.functions(frame).stream())
                            .toList(),
                    timed);
        } catch (Failure | Stop cause) {
            conversation.keepTask(settings.task(), settings.taskReading());
            throw cause;
        }
    }

    /** A worker has nobody to ask, so it is always autonomous. */
    private AgentMode mode() {
        return frame.origin().work() == null ? agent.mode() : AgentMode.AUTONOMOUS;
    }

    private ResolvedSettings resolveSettings(Scope scope) {
        String own = agent.system() == null ? "" : scope.resolve(agent.system().text());
        Optional<String> goal = Optional.ofNullable(agent.goal())
                .map(given -> scope.resolve(given.text()))
                .filter(text -> !text.isBlank());
        String instructions = Stream.of(
                        own,
                        mode().instructions(),
                        goal.map(text -> Goal.of(text).briefing()).orElse(""),
                        FinalAnswerCheck.instructions(agent.outputSchema()))
                .filter(part -> !part.isBlank())
                .collect(joining("\n\n"));
        // An action that takes the task in a param has its own use for it.
        Optional<String> assigned = assignment
                .filter(given -> isCopy(frame)
                        || Assignment.taskParam(frame.context().action()).isEmpty())
                .map(Assignment::task);
        String wanted = assigned.orElseGet(() -> scope.resolve(agent.task().text()));
        if (wanted.isBlank()) throw Failure.configuration("task resolved to no text, so the agent has nothing to do.");
        Assignment.Work work = frame.origin().work();
        BigDecimal temperature = scope.resolve(agent.temperature());
        boolean isV1 = scope.format() == RunFormat.V1;
        return new ResolvedSettings(
                instructions,
                isV1 ? "" : today(scope),
                own.isBlank() ? 0 : own.length(),
                wanted,
                goal.orElse(null),
                agent.providerOptions()
                        .resolve(
                                scope,
                                work != null && work.manner() == Assignment.Mode.ATTEMPT
                                        ? temperature.max(MIN_ATTEMPT_TEMPERATURE)
                                        : temperature,
                                agent.maxTokens() == null && isV1
                                        ? (Integer) GenerationOptions.WITHOUT_THINKING
                                        : scope.resolveIfSet(agent.maxTokens())),
                agent.limits().resolve(scope, work),
                PromptReadings.of(agent, assigned.isPresent(), frame, scope));
    }

    /** Without the time of day, which would make each request differ from the one that a provider has cached. */
    private static String today(Scope scope) {
        LocalDate date = LocalDate.ofInstant(scope.now(), scope.zone());
        return "Today, as this task begins, is %s, %s, in the time zone %s."
                .formatted(
                        date.getDayOfWeek().getDisplayName(TextStyle.FULL, Locale.ENGLISH),
                        date,
                        scope.zone().getId());
    }

    /** An output that doesn't fit its variable must not hide why the agent stopped. */
    private RuntimeException finishing(
            RuntimeException cause, Frame timed, AgentConversation conversation, TerminationReason reason) {
        try {
            finish(timed, conversation, reason, true);
        } catch (Failure misfit) {
            timed.log("misfit", new Event.Warning("The outputs were not filled: " + misfit.getMessage()));
        }
        return cause;
    }

    private void finish(Frame timed, AgentConversation conversation, TerminationReason reason, boolean fails) {
        conversation.end(reason, fails);
        Usage usage = timed.step(
                        "finished",
                        Event.AgentFinished.class,
                        scope -> new Event.AgentFinished(
                                reason.toString(),
                                conversation.iterations(),
                                conversation.log().size(),
                                conversation.lastMessage(),
                                conversation.iterations() == 0 ? Usage.NONE : scope.usage()))
                .usage();
        timed.step("outputs", scope -> agent.outputs().fill(scope, conversation, reason, usage));
    }
}
