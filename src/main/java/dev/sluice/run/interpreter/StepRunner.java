package dev.sluice.run.interpreter;

import dev.sluice.data.Change;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ModelOverride;
import dev.sluice.flow.Stop;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Entry.Verb;
import dev.sluice.server.Database;
import dev.sluice.server.ObjectLocks;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.memory.TryAgain;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Does each of the five verbs at most once: one that the journal already has gives what it gave then. */
record StepRunner(RunContext run, FramePosition position) {
    <T> T step(String name, Class<T> type, Function<? super StepScope, T> work) {
        return once(name, Verb.STEP, type, executor -> inMemory(name, Verb.STEP, type, executor, work));
    }

    <T> T read(String name, Class<T> type, BiFunction<? super StepScope, DataReader, T> work) {
        return once(name, Verb.READ, type, executor -> {
            run.checkpoint(position);
            DataReader reads = RecordedDataAccess.releasing(run.lock(), executor);
            return inMemory(name, Verb.READ, type, executor, scope -> work.apply(scope, reads));
        });
    }

    <T> T write(
            String name, Optional<String> database, Class<T> type, BiFunction<? super StepScope, DataWriter, T> work) {
        return once(
                name,
                Verb.WRITE,
                type,
                executor -> locked(executor, () -> {
                    run.checkpoint(position);
                    var scope = new StepScope(run, position, name, executor);
                    var data = RecordedDataAccess.of(executor);
                    Supplier<T> whole = () -> finish(name, Verb.WRITE, work.apply(scope, data), scope, data.changes());
                    T result = database.isEmpty() ? executor.write(whole) : executor.writeTo(database.get(), whole);
                    run.onSaved(data.changes());
                    apply(scope.staged());
                    return result;
                }));
    }

    /** A write that is also made when the run has been cancelled or its time is up. */
    void cleanUp(String name, Consumer<LiveStep> work) {
        once(
                name,
                Verb.WRITE,
                Boolean.class,
                executor -> locked(
                        executor,
                        () -> executor.write(() -> {
                            executor.ifLive(work);
                            executor.finish(StepResult.of(name, Verb.WRITE, true));
                            return true;
                        })));
    }

    <T> T call(String name, Class<T> type, Frame.Call<T> work) {
        return run.aroundCall(() -> once(name, Verb.CALL, type, executor -> {
            T result = overridden(type, executor.call(type, work));
            count(result);
            record(executor, StepResult.of(name, Verb.CALL, result));
            return result;
        }));
    }

    void sleep(String name, Duration time) {
        Instant until =
                step(name + ".until", Instant.class, scope -> scope.now().plus(time));
        await(name, Boolean.class, true, live -> {
            live.sleep(time, until);
            return true;
        });
    }

    /** @param unrecorded what a replay gives for a wait that its run didn't have */
    <T> T await(String name, Class<T> type, T unrecorded, Function<LiveStep, T> live) {
        return await(name, type, unrecorded, live, _ -> {});
    }

    /** @param withEntry is done under the run's lock, just before the wait is journaled */
    <T> T await(String name, Class<T> type, T unrecorded, Function<LiveStep, T> live, Consumer<LiveStep> withEntry) {
        return once(name, Verb.AWAIT, type, executor -> {
            T result = executor.await(type, unrecorded, live);
            run.lock().run(() -> {
                executor.ifLive(withEntry);
                record(executor, StepResult.of(name, Verb.AWAIT, result));
            });
            return result;
        });
    }

    /** @param work journals its own success */
    private <T> T once(String name, Verb verb, Class<T> type, Function<EffectExecutor, T> work) {
        T result;
        try (var memory = Memory.scope()) {
            RestoredSteps.Finished recorded = run.restored().take(position.path(), name);
            result = recorded != null ? run.restored().outcome(recorded, type) : perform(name, verb, work);
            memory.outer().keepRegardless(result);
        }
        if (result instanceof Event.Responded response) run.onResponse(response);
        if (result instanceof Event event && position.limit() != null)
            position.limit().meter(event);
        return result;
    }

    private <T> T perform(String name, Verb verb, Function<EffectExecutor, T> work) {
        Runnable check = () -> run.checkpoint(position);
        MemoryScope memory = Memory.current().checkingWhileItWaits(check);
        // A call can't be made again, as it may have had an effect.
        boolean mayTryAgain = verb == Verb.READ || verb == Verb.WRITE;
        if (mayTryAgain) memory.triedAgain();
        try (var locks = mayTryAgain ? ObjectLocks.begin(check) : ObjectLocks.none()) {
            for (Runnable first = () -> {}; ; ) {
                EffectExecutor executor = run.executor(position, name);
                try {
                    first.run();
                    return work.apply(executor);
                } catch (TryAgain again) {
                    // Its transaction has been rolled back, and nothing of this try is journaled.
                    locks.release();
                    memory.reset();
                    first = again::await;
                } catch (Throwable e) {
                    RuntimeException thrown = e instanceof RuntimeException failed && Database.wasCancelled(failed)
                            ? outOfTime(failed)
                            : run.errors().translate(e);
                    locks.release();
                    recordFailure(executor, StepResult.thrown(name, verb, thrown));
                    throw thrown;
                }
            }
        }
    }

    /** It must be journaled whatever memory is left. */
    private void recordFailure(EffectExecutor executor, StepResult failed) {
        try (var _ = MemoryAccount.NONE.enter()) {
            record(executor, failed);
        }
    }

    /** What a flow sees of a statement that the database has ended. */
    private RuntimeException outOfTime(RuntimeException cancelled) {
        if (position.limit() != null)
            return new Stop(position.limit().tightest().path());
        return run.origin().hasNoCaller()
                ? new Stop(Stop.STALLED)
                : run.errors().translate(cancelled);
    }

    private <T> T inMemory(
            String name, Verb verb, Class<T> type, EffectExecutor executor, Function<? super StepScope, T> work) {
        return locked(executor, () -> {
            var scope = new StepScope(run, position, name, executor);
            T result = finish(name, verb, overridden(type, work.apply(scope)), scope, List.of());
            apply(scope.staged());
            return result;
        });
    }

    private <T> T locked(EffectExecutor executor, Supplier<T> work) {
        return run.lock().call(() -> {
            try {
                return work.get();
            } catch (Throwable e) {
                // Its failure is journaled after the lock has been released.
                executor.yieldToBranches();
                throw e;
            }
        });
    }

    /** In a fork or an evaluation, the log must show the model and the prompts that were really used. */
    private <T> T overridden(Class<T> type, T result) {
        if (!(result instanceof Event event)) return result;
        for (ModelOverride override : run.overridesAt(position)) event = override.of(event);
        return type.cast(event);
    }

    private <T> T finish(String name, Verb verb, T result, StepScope scope, List<Change> changes) {
        scope.markFinished();
        count(result);
        Memory.current().keep(scope.staged());
        scope.executor().finish(new StepResult(name, verb, result, null, asStored(scope.staged()), changes));
        // The step is in the journal now, so nothing may be refused.
        try (var _ = MemoryAccount.NONE.enter()) {
            scope.events().forEach(event -> run.writer().note(position, event));
        }
        return result;
    }

    /** Before it is journaled, so that a step whose result doesn't fit fails as a whole. A run that is out of memory can still log why. */
    private static void count(@Nullable Object result) {
        if (!(result instanceof Event)) Memory.current().keep(result);
    }

    private List<Entry.Staged> asStored(List<Entry.Staged> deltas) {
        Set<String> changed = new HashSet<>();
        return deltas.stream()
                .map(staged -> changed.add(staged.name())
                        ? new Entry.Staged(
                                staged.scope(),
                                staged.name(),
                                position.having(staged.name()).asStored(staged.name(), staged.delta()))
                        : staged)
                .toList();
    }

    private void record(EffectExecutor executor, StepResult result) {
        run.lock().run(() -> {
            executor.finish(result);
            apply(result.deltas());
        });
    }

    private void apply(List<Entry.Staged> deltas) {
        deltas.forEach(staged -> position.having(staged.name()).apply(staged.name(), staged.delta()));
        deltas.forEach(staged -> run.saves().note(staged.scope(), staged.delta()));
        // The step is in the journal now, so a wait that is stopped must not fail it.
        try (var _ = Memory.scope().neverWaiting()) {
            deltas.forEach(staged -> run.writer().stream(position, position.having(staged.name()), false));
        }
        if (run.writer().journal().needsCommit()) run.commit();
    }
}
