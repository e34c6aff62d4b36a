package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Jump;
import dev.sluice.flow.Node;
import dev.sluice.flow.Restart;
import dev.sluice.flow.StepPin;
import dev.sluice.flow.Stop;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Decides what becomes of each node in a run that has a {@link Restart}: whether it is run, passed over, or given its pinned values. */
public final class RestartedNodes {
    private final RunContext run;
    private final Restart restart;

    /** By their paths, the nodes that the copy has finished, and the errors of those that failed. */
    private final Map<String, Optional<Failure.Info>> finished = new HashMap<>();

    /** The paths of the lanes and rounds that the copy has entered. */
    private final Set<String> entered = new HashSet<>();

    /** By path, the answers of the pinned nodes that are under way. */
    private final Map<String, Map<String, JsonNode>> answers = new ConcurrentHashMap<>();

    private volatile Event.RunFinished afterStep = RunErrors.failed(
            Failure.validation(
                    "The run didn't come to that step. Pin an earlier step's result so that it leads there, or start from another run."));

    RestartedNodes(RunContext run, Restart restart) {
        this.run = run;
        this.restart = restart;
    }

    /** Is given each entry before any node runs. */
    void restore(Entry entry) {
        if (entry.seq() > restart.copied() || !entry.is(Event.NodeFinished.class)) return;
        run.memory().add(200 + 2L * entry.path().length());
        finished.put(
                entry.path(),
                Optional.ofNullable(entry.outcome(Event.NodeFinished.class).error()));
        entered.add(Restart.around(entry.path()));
    }

    void run(RunFrame frame, Node node) {
        FlowContext context = frame.context();
        String key = Restart.key(context.version().flowId(), context.action().name(), node.id());
        Restart.Debugging debugging = restart.debugging();
        Optional<Restart.Pinned> pinned =
                Optional.ofNullable(debugging == null ? null : debugging.pins().get(key));
        if (finished.containsKey(frame.path())) passThrough(frame, node, key, pinned.filter(RestartedNodes::hasValues));
        else if (restart.added().contains(key) && isOver(Restart.around(frame.path()))) return;
        else if (debugging == null || debugging.upToStep() == null) runOrPin(frame, node, pinned);
        else runUpToStep(frame, key, debugging, () -> runOrPin(frame, node, pinned));
    }

    /** What it changed has been restored, so all that is left of it is how it ended. */
    private void passThrough(RunFrame frame, Node node, String key, Optional<Restart.Pinned> pinned) {
        if (pinned.isPresent()) PinnedValues.set(frame, PinnedValues.STEP + restart.copied(), node, pinned.get());
        else if (!restart.changed().contains(key)) frame.runAndLog(node, () -> frame.runOwnWork(node));
        else
            requireNonNull(finished.get(frame.path())).ifPresent(error -> {
                throw new Failure(error);
            });
    }

    private boolean isOver(String lane) {
        return Restart.outwards(lane).anyMatch(finished::containsKey)
                || (entered.contains(lane)
                        && restart.unfinished().stream().noneMatch(path -> Restart.isWithin(path, lane)));
    }

    private static boolean hasValues(Restart.Pinned pinned) {
        return !pinned.pin().values().isEmpty();
    }

    private void runOrPin(RunFrame frame, Node node, Optional<Restart.Pinned> pinned) {
        pinned.ifPresent(one -> answers.put(frame.path(), one.pin().answers()));
        try {
            frame.runAndLog(
                    node,
                    () -> pinned.filter(RestartedNodes::hasValues)
                            .map(one -> PinnedValues.set(
                                    frame,
                                    PinnedValues.STEP,
                                    node,
                                    new Restart.Pinned(one.pin(), List.of(), List.of())))
                            .orElseGet(() -> frame.runOwnWork(node)));
        } finally {
            answers.remove(frame.path());
        }
    }

    /** Other branches and rounds stop too, so that nothing is paid for that the step doesn't need. */
    private void runUpToStep(RunFrame frame, String key, Restart.Debugging debugging, Runnable node) {
        String lane = Restart.around(frame.path());
        boolean isOnTheWay = Restart.isWithin(lane, debugging.within()) || Restart.isWithin(debugging.within(), lane);
        boolean isLater = Restart.around(key).equals(Restart.around(debugging.step()))
                && !requireNonNull(debugging.upToStep()).contains(key);
        if (!isOnTheWay || isLater) stop(frame);
        if (key.equals(debugging.step())) afterStep = outcomeOf(node);
        else node.run();
        if (key.equals(debugging.step()) || Restart.isWithin(debugging.within(), frame.path())) stop(frame);
    }

    private static Event.RunFinished outcomeOf(Runnable step) {
        try {
            step.run();
        } catch (Failure failure) {
            return RunErrors.failed(failure);
        } catch (Jump _) {
            // the run ends here, wherever that leads
        }
        return new Event.RunFinished(Run.Status.SUCCEEDED.toString(), Json.object(), null);
    }

    /** In a step, so that the journal says where the unwinding began. */
    private static void stop(RunFrame frame) {
        frame.step("stop", _ -> {
            throw new Stop(Stop.AFTER_STEP);
        });
    }

    boolean endsAtStep() {
        return restart.endsAtStep();
    }

    /** How a run ends that was to end at its step. */
    Event.RunFinished afterStep() {
        return afterStep;
    }

    /** What a person has given as the answer to that held-back call. Nobody answers for a flow that is only called. */
    public Optional<JsonNode> answerTo(FramePosition position, String kind, JsonNode request) {
        if (!run.isInOwnFlow(position.context())) return Optional.empty();
        return Restart.outwards(position.path())
                .flatMap(path ->
                        Stream.ofNullable(answers.getOrDefault(path, Map.of()).get(StepPin.nameOfCall(kind, request))))
                .findFirst();
    }
}
