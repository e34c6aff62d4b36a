package dev.sluice.run.live;

import static dev.sluice.store.jooq.Tables.ACTION_LOCKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.OneAtATimeSteps;
import dev.sluice.run.interpreter.StepScope;
import dev.sluice.run.interpreter.VariableScope;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jooq.DSLContext;

/** The locks that one live run holds or waits for, each for the call at one path. */
public final class RunLocks {
    /** A caller who is connected waits this long for their answer. After that the run leaves its server. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(30);
    /** A grant wakes the run, so this is only how often it looks by itself. */
    private static final Duration LOOK_AGAIN = Duration.ofDays(1);

    private final LiveRun run;
    private final Set<String> held = ConcurrentHashMap.newKeySet();
    private final Set<UUID> awaited = ConcurrentHashMap.newKeySet();

    RunLocks(LiveRun run) {
        this.run = run;
    }

    private UUID id(String path) {
        return hash(run.id(), path);
    }

    private static UUID hash(UUID scope, String name) {
        ByteBuffer bytes = ByteBuffer.wrap(DigestUtils.sha256(Json.bytes(List.of(scope, name))));
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    private LockQueues.Request request(FramePosition position, String key) {
        return new LockQueues.Request(
                id(position.path()),
                hash(position.context().version().flowId(), key),
                around(position),
                run.id(),
                run.start().origin().isIncognito() ? (Long) run.host().serverId() : null);
    }

    /** Those that are held around that place, by this run or by the runs that wait for it. */
    List<UUID> around(FramePosition position) {
        return Stream.concat(
                        requireNonNullElse(run.start().origin().locks(), List.<UUID>of()).stream(),
                        held.stream()
                                .filter(path -> path.isEmpty() || (position.path() + "/").startsWith(path + "/"))
                                .map(this::id))
                .toList();
    }

    /** Whether its first commit should reserve its place. One that an agent has started may be for much later. */
    boolean needsReservation() {
        RunOrigin origin = run.start().origin();
        return run.start().context().action().oneAtATime() != null
                && !run.isStored()
                && origin.rehearsal() == null
                && origin.refusal() == null
                && origin.assignment() == null;
    }

    /** So that runs take turns in the order that they were accepted, whichever a server takes up first. */
    void reserve(DSLContext transaction) {
        FlowContext context = run.start().context();
        FramePosition position = run.root()
                .with(
                        context,
                        new VariableScope("", context.locals(), run.start().params(), null));
        String key;
        try {
            key = OneAtATimeSteps.key(
                    requireNonNull(context.action().oneAtATime()),
                    new StepScope(run, position, "", run.executor(position, "")));
        } catch (Failure _) {
            return; // the run fails on it by itself
        }
        new LockQueues(transaction).reserve(request(position, key));
    }

    public OneAtATimeSteps.Standing join(
            DSLContext transaction, FramePosition position, String key, Consumer<Event> log) {
        var rows = new LockQueues(transaction);
        LockQueues.Request request = request(position, key);
        if (!rows.join(request)) return OneAtATimeSteps.Standing.DEADLOCKED;
        LockQueues.Holder holder = rows.holder(request.id()).orElseThrow();
        if (holder.lock().equals(request.id())) return OneAtATimeSteps.Standing.HOLDS;
        log.accept(new Event.LockAwaited(key, holder.run()));
        return OneAtATimeSteps.Standing.WAITS;
    }

    public void await(LiveEffectContext reach) {
        UUID lock = id(reach.position().path());
        awaited.add(lock);
        try {
            run.gates().locks().listening(lock, signal -> await(reach, lock, signal));
        } finally {
            awaited.remove(lock);
        }
    }

    /** The holder is looked up after the bell is taken, so that no ring is missed. */
    private void await(LiveEffectContext reach, UUID lock, WakeUpSignal signal) {
        Instant shortUntil = Instant.now().plus(SHORT_WAIT);
        Optional<LockQueues.Holder> before = Optional.empty();
        for (int looks = 0; ; looks++) {
            CountDownLatch ring = signal.next();
            run.checkpoint(reach.position());
            Optional<LockQueues.Holder> holder =
                    new LockQueues(run.gates().database().sql()).holder(lock);
            if (holder.filter(one -> one.lock().equals(lock)).isPresent()) return;
            // At the second look, as a run that has just been granted the key is waiting until a server takes it up.
            boolean holderTakesLong = holder.equals(before)
                    && holder.filter(LockQueues.Holder::runIsWaiting).isPresent();
            // A run from the queue must not keep a worker from the run that it waits for.
            boolean isWorthStaying = !run.isResumed()
                    || holder.filter(one -> one.run().equals(run.id())).isPresent();
            boolean stays = run.start().origin().isIncognito()
                    || (isWorthStaying && !holderTakesLong && Instant.now().isBefore(shortUntil));
            Duration time = stays ? Duration.ofSeconds(1L << Math.min(looks, 3)) : LOOK_AGAIN;
            Supplier<Boolean> wait =
                    () -> reach.interruptibly(() -> ring.await(time.toMillis(), TimeUnit.MILLISECONDS));
            // A time limit ends the wait too, so the run has to be woken for that.
            Duration due =
                    reach.timeLeft().filter(left -> left.compareTo(time) < 0).orElse(time);
            var _ = stays ? wait.get() : run.branches().waiting(Instant.now().plus(due), wait);
            before = holder;
        }
    }

    /** Whether a branch has been granted its key and may not know. The caller holds the run's lock. */
    boolean hasNews(DSLContext transaction) {
        return new LockQueues(transaction).isAnyGranted(List.copyOf(awaited));
    }

    public <T> T holding(FramePosition position, Supplier<T> body) {
        held.add(position.path());
        try {
            return body.get();
        } finally {
            held.remove(position.path());
        }
    }

    public void release(DSLContext transaction, FramePosition position) {
        new LockQueues(transaction).release(ACTION_LOCKS.ID.eq(id(position.path())));
    }
}
