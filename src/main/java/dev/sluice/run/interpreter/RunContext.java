package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Guest;
import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ModelOverride;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Stop;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.local.RunSaves;
import dev.sluice.flow.team.Assignment;
import dev.sluice.model.ModelRequest;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.run.live.LiveRun;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a run's frames share, whether it is live or a replay. */
public abstract class RunContext {
    private final RunInput start;
    private final RestoredSteps restored = new RestoredSteps();
    private final RunSaves saves = new RunSaves();

    public RunContext(RunInput start) {
        this.start = start;
    }

    public abstract UUID id();

    public abstract Instant startedAt();

    public abstract JournalWriter writer();

    public abstract Branches branches();

    public abstract User account();

    public abstract Scripts scripts();

    /** For a verb that has not been done. */
    public abstract EffectExecutor executor(FramePosition position, String step);

    /** Throws a {@link Stop} if no further work may start here. */
    public abstract void checkpoint(FramePosition position);

    /** Around a call and its recording. */
    public abstract <T> T calling(Supplier<T> call);

    /** That action has its logs off. */
    public abstract void keepNoLog(FlowContext context);

    public abstract void respond(Event.Responded responded);

    public final RunInput start() {
        return start;
    }

    public final RestoredSteps restored() {
        return restored;
    }

    public final FramePosition root() {
        return new FramePosition(
                start.context(),
                "",
                null,
                null,
                null,
                requireNonNullElse(start.origin().retries(), 0));
    }

    /** What its new ids and {@code $run} follow from. A fork is the same run, gone another way. */
    final UUID seed() {
        return Optional.ofNullable(start.origin().rehearsal())
                .map(Rehearsal::seed)
                .orElse(id());
    }

    /** Whom it does everything as. */
    public final User caller() {
        Guest guest = start.origin().guest();
        return guest == null ? account() : guest.withRolesOf(account());
    }

    final Scripts scripts(EffectExecutor executor) {
        Scripts witnessed = scripts().witnessed((job, code) -> executor.roll(RequestDescriptions.code(job), code));
        return start().origin().format() == RunFormat.V1 ? witnessed.inexact() : witnessed;
    }

    public final RunSaves saves() {
        return saves;
    }

    public void noteSaved(List<Change> changes) {
        saves.note(changes);
    }

    /** Its part in a chat, if that name at that level is the chat's data source. */
    final Optional<ChatContext> chat(VariableScope level, String name) {
        return Optional.ofNullable(start.origin().chat())
                .filter(chat -> level.path().isEmpty() && chat.messages().equals(name));
    }

    final ModelRequest swapped(FramePosition position, ModelRequest asked) {
        ModelRequest turn = asked;
        for (ModelOverride override : swapsAt(position)) turn = override.of(turn);
        return turn;
    }

    final <T> T swapped(FramePosition position, Class<T> type, T result) {
        if (!(result instanceof Event event)) return result;
        for (ModelOverride override : swapsAt(position)) event = override.of(event);
        return type.cast(event);
    }

    private List<ModelOverride> swapsAt(FramePosition position) {
        Rehearsal rehearsal = start.origin().rehearsal();
        return rehearsal == null
                ? List.of()
                : rehearsal.swaps().stream()
                        .filter(override -> override.holdsAt(position.path()))
                        .toList();
    }

    /** Runs its action, and says how that ended. */
    public final Event.RunFinished perform() {
        try {
            Failure.Info refusal = start.origin().refusal();
            if (refusal != null) throw new Failure(refusal);
            Frame frame = new RunFrame(this, root());
            Assignment assignment = start.origin().assignment();
            Arguments returned = assignment == null
                    ? start.context().action().call(frame, start.context(), start.params())
                    : assignment.carryOut(frame, start.context(), start.params());
            return new Event.RunFinished(Run.Status.SUCCEEDED.toString(), withoutTraces(returned), null);
        } catch (StackOverflowError _) {
            return failed(Failure.limit("Nodes and calls are nested too deeply to run."));
        } catch (RuntimeException e) {
            return switch (writer().explained(e)) {
                case Failure failure -> failed(failure);
                case Stop stop
                when stop.isCancel() -> new Event.RunFinished(Run.Status.CANCELLED.toString(), null, null);
                case Stop stop
                when stop.by().equals(Stop.DEACTIVATED) ->
                    failed(Failure.permission("The run was stopped, as its user has been deactivated."));
                case Stop stop
                when stop.by().equals(Stop.STALLED) ->
                    failed(new Failure(
                            Failure.STALLED,
                            "Nothing happened in the run for %d minutes.".formatted(LiveRun.STALL_TIME.toMinutes())));
                case Stop _ ->
                    failed(Failure.limit("A run's log can hold at most %d MB. Split the work over several runs."
                            .formatted(Journal.MAX_MB)));
                case RuntimeException other -> throw other;
            };
        }
    }

    /** A message's trace has what its agent's tools saw, which the caller may not. */
    private JsonNode withoutTraces(Arguments returned) {
        ObjectNode result = returned.toJson();
        returned.objects().forEach((name, objects) -> {
            if (start.context().classOf(name).filter(DataClass::isBuiltIn).isPresent())
                result.putArray(name)
                        .addAll(objects.stream()
                                .map(tracked -> Json.object()
                                        .setAll(tracked.object().asObject())
                                        .without(MessageClass.TRACE))
                                .toList());
        });
        return result;
    }

    public static Event.RunFinished failed(Failure failure) {
        return new Event.RunFinished(Run.Status.FAILED.toString(), null, failure.info());
    }
}
