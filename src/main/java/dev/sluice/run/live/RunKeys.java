package dev.sluice.run.live;

import static dev.sluice.server.jooq.Tables.ACTION_LOCKS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.flow.Rehearsal;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.LiveStep;
import dev.sluice.run.interpreter.OneAtATimeSteps;
import dev.sluice.run.waiting.LockQueues;
import dev.sluice.run.waiting.WakeUpSignal;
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

/** The keys of {@code oneAtATime} that one run holds or waits for, each for the call at one path. */
final class RunKeys {
    /** A caller who is connected waits this long for their answer. After that the run leaves its server. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(30);

    /** A grant wakes the run, so this is only how often it looks by itself. */
    private static final Duration LONG_WAIT = Duration.ofDays(1);

    private final LiveRun run;
    private final Set<String> held = ConcurrentHashMap.newKeySet();
    private final Set<UUID> awaited = ConcurrentHashMap.newKeySet();

    RunKeys(LiveRun run) {
        this.run = run;
    }

    /** A rehearsal changes nothing that a key guards, so it takes none. */
    private boolean takesKeys() {
        return !(run.mode() instanceof Rehearsal);
    }

    LiveStep.Keys at(FramePosition position, DefaultLiveStep step) {
        UUID lock = lockId(position.path());
        return new LiveStep.Keys() {
            @Override
            public OneAtATimeSteps.Standing join(String key, Consumer<Event> log) {
                if (!takesKeys()) return OneAtATimeSteps.Standing.HOLDS;
                var queues = new LockQueues(step.transaction());
                if (!queues.join(request(position, key))) return OneAtATimeSteps.Standing.DEADLOCKED;
                LockQueues.Holder holder = queues.holder(lock).orElseThrow();
                if (holder.lock().equals(lock)) return OneAtATimeSteps.Standing.HOLDS;
                log.accept(new Event.LockAwaited(key, holder.run()));
                return OneAtATimeSteps.Standing.WAITS;
            }

            @Override
            public void await(String key) {
                if (!takesKeys()) return;
                awaited.add(lock);
                try {
                    run.services().keyLocks().listening(lock, signal -> awaitGrant(position, lock, signal));
                } finally {
                    awaited.remove(lock);
                }
                run.lock().run(() -> run.writer().note(position, new Event.LockAcquired(key)));
            }

            @Override
            public void release() {
                if (takesKeys()) new LockQueues(step.transaction()).release(ACTION_LOCKS.ID.eq(lock));
            }
        };
    }

    private UUID lockId(String path) {
        return hash(run.id(), path);
    }

    private static UUID hash(UUID scope, String name) {
        ByteBuffer bytes = ByteBuffer.wrap(DigestUtils.sha256(Json.bytes(List.of(scope, name))));
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    private LockQueues.Request request(FramePosition position, String key) {
        return new LockQueues.Request(
                lockId(position.path()),
                hash(position.context().version().flowId(), key),
                heldAround(position),
                run.id(),
                run.mode().isStored() ? null : (Long) run.services().cluster().serverId());
    }

    /** The locks that are held around that position, by this run or by the runs that wait for it. */
    List<UUID> heldAround(FramePosition position) {
        return Stream.concat(
                        requireNonNullElse(run.origin().locks(), List.<UUID>of()).stream(),
                        held.stream()
                                .filter(path -> path.isEmpty() || (position.path() + "/").startsWith(path + "/"))
                                .map(this::lockId))
                .toList();
    }

    /** Whether its first commit should reserve its place. One that an agent has started may be for much later. */
    boolean needsReservation() {
        return run.input().context().action().oneAtATime() != null
                && !run.isStored()
                && takesKeys()
                && run.origin().refusal() == null
                && run.origin().assignment() == null;
    }

    /** So that runs take turns in the order that they were accepted, whichever a server takes up first. */
    void reserve(DSLContext transaction) {
        String key;
        try {
            key = OneAtATimeSteps.firstKey(run);
        } catch (Failure _) {
            return; // the run fails on it by itself
        }
        new LockQueues(transaction).reserve(request(run.root(), key));
    }

    /** The signal is taken before the holder is looked up, so that no grant is missed. */
    private void awaitGrant(FramePosition position, UUID lock, WakeUpSignal signal) {
        Instant shortUntil = Instant.now().plus(SHORT_WAIT);
        Optional<LockQueues.Holder> before = Optional.empty();
        for (int looks = 0; ; looks++) {
            CountDownLatch granted = signal.next();
            run.checkpoint(position);
            Optional<LockQueues.Holder> holder =
                    new LockQueues(run.services().database().sql()).holder(lock);
            if (holder.filter(one -> one.lock().equals(lock)).isPresent()) return;
            // At the second look, as a run that has just been granted the key is waiting until a server takes it up.
            boolean holderTakesLong = holder.equals(before)
                    && holder.filter(LockQueues.Holder::runIsWaiting).isPresent();
            // A run from the queue must not keep a thread from the run that it waits for.
            boolean isWorthStaying = !run.isResumed()
                    || holder.filter(one -> one.run().equals(run.id())).isPresent();
            boolean stays = !run.mode().isStored()
                    || (isWorthStaying && !holderTakesLong && Instant.now().isBefore(shortUntil));
            Duration time = stays ? Duration.ofSeconds(1L << Math.min(looks, 3)) : LONG_WAIT;
            Supplier<Boolean> wait = () ->
                    run.clock().interruptibly(position, _ -> granted.await(time.toMillis(), TimeUnit.MILLISECONDS));
            // A time limit ends the wait too, so the run has to be woken for that.
            Duration due = run.clock()
                    .timeLeft(position)
                    .filter(left -> left.compareTo(time) < 0)
                    .orElse(time);
            var _ = stays ? wait.get() : run.branches().waiting(Instant.now().plus(due), wait);
            before = holder;
        }
    }

    /** Whether a branch has been granted its key and may not know. */
    boolean isAnyGranted(DSLContext transaction) {
        return new LockQueues(transaction).isAnyGranted(List.copyOf(awaited));
    }

    <T> T holding(FramePosition position, Supplier<T> body) {
        held.add(position.path());
        try {
            return body.get();
        } finally {
            held.remove(position.path());
        }
    }
}
