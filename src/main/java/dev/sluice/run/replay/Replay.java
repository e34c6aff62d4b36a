package dev.sluice.run.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.EffectExecutor;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.RunContext;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.interpreter.RunLock;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.journal.InMemoryJournal;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A version run against a recording, in memory. Its steps are worked out again in the recorded order, and whatever they ask of
 * the outside is answered from the recording, so it needs no database, model or network.
 */
public final class Replay extends RunContext {
    private static final int SPARE_STEPS = 100_000;

    private static final Duration SPARE_TIME = Duration.ofSeconds(30);

    private final Instant began = Instant.now();
    private final InMemoryJournal commits;
    private final Recording recording;
    private final Scripts scripts;
    private final Predicate<UUID> mayOpen;
    private final @Nullable RecordingAmendments amendments;

    private final ReplayScheduler scheduler = new ReplayScheduler();

    private final Map<String, Integer> seqs = new HashMap<>();
    /** By {@code seq}, the effects that the recording has and the replay has not had yet. */
    private final NavigableMap<Integer, List<Exchange>> due = new TreeMap<>();

    private final AtomicInteger steps = new AtomicInteger();
    private volatile Instant clock;
    private volatile @Nullable Divergence divergence;

    private Replay(
            Recording recording,
            RunInput input,
            Scripts scripts,
            Predicate<UUID> mayOpen,
            @Nullable RecordingAmendments amendments) {
        Run head = Run.begun(recording.run(), input.context(), input.account(), input.origin(), recording.startedAt());
        var owners = new Journal.Owners(
                input.context().version().flowId(), input.account().id(), null, null, true, 0);
        var commits = new InMemoryJournal(head, owners);
        super(head, input, new Journal(head, owners, Memory.account(), commits, null), Memory.account());
        this.commits = commits;
        this.amendments = amendments;
        this.recording = recording;
        this.scripts = scripts;
        this.mayOpen = mayOpen;
        clock = recording.startedAt();
        for (int seq = 1; seq <= recording.order().size(); seq++) {
            seqs.put(recording.order().get(seq - 1), seq);
            List<Exchange> effects = verb(seq).effects().all().stream()
                    .filter(Exchange::mustBeReplayed)
                    .toList();
            if (!effects.isEmpty()) due.put(seq, new ArrayList<>(effects));
        }
    }

    /** @param mayOpen by a flow's id. Of what happens in any other, the difference tells no more than where it is */
    public static Optional<Divergence> of(
            Recording recording,
            CatalogSnapshot snapshot,
            CatalogSnapshot.FlowVersion version,
            Scripts scripts,
            Predicate<UUID> mayOpen) {
        return of(recording, snapshot, version, scripts, mayOpen, null);
    }

    /** Nothing, if the version asks for more or fewer things than the recording has. */
    public static Optional<RecordingAmendments> amending(
            Recording recording, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version, Scripts scripts) {
        var amendments = new RecordingAmendments(recording);
        return of(recording, snapshot, version, scripts, _ -> false, amendments).isEmpty()
                ? Optional.of(amendments)
                : Optional.empty();
    }

    private static Optional<Divergence> of(
            Recording recording,
            CatalogSnapshot snapshot,
            CatalogSnapshot.FlowVersion version,
            Scripts scripts,
            Predicate<UUID> mayOpen,
            @Nullable RecordingAmendments amendments) {
        Action action = Named.find(version.flow().actions(), recording.action()).orElse(null);
        if (action == null)
            return Optional.of(Divergence.of(null, null, "action", Json.of(recording.action()), Json.NULL));
        Arguments params;
        try {
            params = recording.params().fittedTo(action);
        } catch (Failure misfit) {
            return Optional.of(Divergence.of(
                    null, null, "params", Json.of(recording.params().values()), Json.of(misfit.getMessage())));
        }
        return new Replay(
                        recording,
                        new RunInput(
                                recording.account(),
                                FlowContext.of(recording.asSeen(snapshot), version, action),
                                params,
                                recording.origin()),
                        scripts,
                        mayOpen,
                        amendments)
                .run();
    }

    private Optional<Divergence> run() {
        // A refusal would read as a difference.
        memory().waitFromNowOn();
        try (var _ = Memory.scope()) {
            Event.RunFinished finished = interpret();
            JsonNode ending = ComparedEvents.ending(finished);
            if (divergence != null) return Optional.of(divergence);
            if (amendments != null) {
                amendments.setEnding(ending);
                return skippedBefore(Integer.MAX_VALUE);
            }
            Optional<Divergence> otherEnding = Optional.of(Divergence.of(
                            finished.error() == null ? null : finished.error().node(),
                            null,
                            "result",
                            recording.ending(),
                            ending))
                    .filter(_ -> !Json.same(recording.ending(), ending));
            // A new failure says more than whatever it kept from happening.
            return finished.error() != null && otherEnding.isPresent()
                    ? otherEnding
                    : skippedBefore(Integer.MAX_VALUE).or(() -> otherEnding);
        } catch (RunLock.Closed _) {
            return Optional.of(requireNonNull(divergence));
        } finally {
            close();
        }
    }

    @Override
    protected EffectExecutor executor(FramePosition position, String step) {
        String key = Entry.key(position.path(), step);
        int seq = seqs.getOrDefault(key, 0);
        if (amendments != null) amendments.addStep(key);
        // Each step that the run had is allowed a millisecond too, so that a long run's new steps aren't taken for a
        // loop without end.
        if (steps.incrementAndGet() > 2 * seqs.size() + SPARE_STEPS
                || (seq == 0 && Instant.now().isAfter(began.plus(SPARE_TIME).plusMillis(seqs.size()))))
            throw diverge(Divergence.of(
                    position.node(),
                    position.path(),
                    "length",
                    Json.of(seqs.size()),
                    Json.of("more than " + (steps.get() - 1))));
        return new ReplayExecutor(this, position, key, seq, seq == 0 ? Recording.Verb.UNEVENTFUL : verb(seq));
    }

    private Recording.Verb verb(int seq) {
        return recording.verbs().getOrDefault(recording.order().get(seq - 1), Recording.Verb.UNEVENTFUL);
    }

    /** Whether a request may take the place of the recorded one, which is then noted. */
    boolean amends(Exchange recorded, JsonNode request) {
        if (amendments != null) amendments.setRequest(recorded, request);
        return amendments != null;
    }

    ReplayScheduler scheduler() {
        return scheduler;
    }

    /** A verb that had no need of the time gets the latest that any other was told. */
    Instant clock(@Nullable Instant recorded) {
        if (recorded != null) clock = recorded;
        return clock;
    }

    /** An effect has been had as recorded. It must not have overtaken one of the entries before {@code upcoming}. */
    synchronized void had(int seq, Exchange effect, int upcoming) {
        skippedBefore(upcoming).ifPresent(skipped -> {
            throw diverge(skipped);
        });
        due.computeIfPresent(seq, (_, effects) -> effects.remove(effect) && effects.isEmpty() ? null : effects);
    }

    /** For a verb that is taken as it was, whatever it would ask. */
    synchronized void hadAll(int seq) {
        due.remove(seq);
    }

    /** @param expected null if the recording has no such request at that verb */
    synchronized RunLock.Closed differs(
            FramePosition position, int upcoming, String gate, @Nullable JsonNode expected, JsonNode actual) {
        // One that has only moved, or whose node has another id now, reads best beside what was to come next.
        JsonNode next = due.values().stream()
                .limit(1)
                .map(List::getFirst)
                .filter(effect -> effect.gate().equals(gate))
                .findFirst()
                .map(ReplayExecutor::request)
                .filter(request -> !Json.same(request, actual))
                .orElse(Json.NULL);
        boolean isShown = isInOwnFlow(position.context())
                || mayOpen.test(position.context().version().flowId());
        return diverge(skippedBefore(upcoming)
                .orElseGet(() -> Divergence.of(
                        position.node(),
                        position.path(),
                        gate,
                        requireNonNullElse(expected, next),
                        isShown ? actual : Json.of("(in a flow that you may not open)"))));
    }

    private synchronized Optional<Divergence> skippedBefore(int seq) {
        return Optional.ofNullable(due.firstEntry())
                .filter(first -> first.getKey() < seq)
                .map(first -> {
                    String key = recording.order().get(first.getKey() - 1);
                    Exchange effect = first.getValue().getFirst();
                    return Divergence.of(
                            verb(first.getKey()).node(),
                            key.substring(0, Math.max(0, key.indexOf(':'))),
                            effect.gate(),
                            ReplayExecutor.request(effect),
                            Json.NULL);
                });
    }

    private synchronized RunLock.Closed diverge(Divergence found) {
        if (divergence == null) divergence = found;
        RunLock.Closed closed = lock().close();
        scheduler.shut();
        return closed;
    }

    @Override
    public User account() {
        return recording.account();
    }

    @Override
    protected Scripts scripts() {
        return scripts;
    }

    @Override
    public void commit() {
        lock().run(() -> {
            if (writer().journal().hasUncommitted()) writer().journal().commit();
            // Nobody reads them.
            commits.erase();
        });
    }

    /** They have to go in the order that was recorded. */
    @Override
    protected boolean needsAllThreads() {
        return true;
    }

    @Override
    protected void onBranchCount(int change) {
        scheduler.count(change);
    }
}
