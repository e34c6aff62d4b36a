package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.flow.Block;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Node;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Stop;
import dev.sluice.flow.guard.ApprovalDecision;
import dev.sluice.flow.guard.ApprovalQuestion;
import dev.sluice.flow.guard.ApprovalRange;
import dev.sluice.flow.guard.RunPolicy;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.local.DataSource;
import dev.sluice.flow.local.UnsavedChangesWarning;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.model.Budget;
import dev.sluice.run.interpreter.JournalWriter.Done;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Entry.Verb;
import dev.sluice.run.live.LiveEffectContext;
import dev.sluice.run.live.WorkerWait;
import dev.sluice.store.Database;
import dev.sluice.value.shape.Binding;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The verbs. Whatever they need from outside the run, they get through an {@link EffectExecutor}. */
public record RunFrame(RunContext run, FramePosition position) implements Frame {

    @Override
    public FlowContext context() {
        return position.context();
    }

    @Override
    public String path() {
        return position.path();
    }

    @Override
    public Frame at(Object segment) {
        return new RunFrame(run, position.at(segment));
    }

    @Override
    public <T> T step(String name, Class<T> type, Function<Scope, T> work) {
        return once(name, Verb.STEP, type, executor -> inMemory(name, Verb.STEP, type, executor, work));
    }

    @Override
    public <T> T read(String name, Class<T> type, BiFunction<Scope, Reads, T> work) {
        return once(name, Verb.READ, type, executor -> {
            run.checkpoint(position);
            Reads reads = new UnlockingReads(new RecordedDataAccess(executor), executor, run.writer());
            return inMemory(name, Verb.READ, type, executor, scope -> work.apply(scope, reads));
        });
    }

    @Override
    public <T> T write(String name, Class<T> type, BiFunction<Scope, Writes, T> work) {
        return StepRetries.retrying(
                this,
                name,
                step -> once(
                        step,
                        Verb.WRITE,
                        type,
                        executor -> exclusively(executor, () -> {
                            run.checkpoint(position);
                            var scope = new StepScope(run, position, step, executor);
                            var data = new RecordedDataAccess(executor);
                            T result = executor.write(
                                    () -> finish(step, Verb.WRITE, work.apply(scope, data), scope, data.changes()));
                            run.noteSaved(data.changes());
                            apply(scope.staged());
                            return result;
                        })));
    }

    @Override
    public <T> T call(String name, Class<T> type, Repeat repeat, Call<T> work) {
        return StepRetries.retrying(
                this,
                name,
                step -> run.calling(() -> once(step, Verb.CALL, type, executor -> {
                    T result = run.swapped(position, type, executor.call(type, repeat, work));
                    record(executor, Done.giving(step, Verb.CALL, result));
                    return result;
                })));
    }

    @Override
    public void await(String name, Duration time) {
        Instant until =
                step(name + ".until", Instant.class, scope -> scope.now().plus(time));
        await(name, Boolean.class, true, reach -> {
            reach.sleep(time, until);
            return true;
        });
    }

    <T> T await(String name, Class<T> type, T unrecorded, Function<LiveEffectContext, T> live) {
        return once(name, Verb.AWAIT, type, executor -> {
            T result = executor.await(type, unrecorded, live);
            record(executor, Done.giving(name, Verb.AWAIT, result));
            return result;
        });
    }

    @Override
    public ApprovalDecision ask(String name, ApprovalQuestion question, Duration patience) {
        return new ApprovalSteps(this).ask(name, question, patience);
    }

    @Override
    public boolean canAskCaller() {
        return ApprovalSteps.whyNotTheCaller(run.start()).isEmpty();
    }

    @Override
    public RunPolicy terms() {
        RunPolicy terms = run.start().origin().terms();
        return run.writer().otherFlow(position) == null ? terms : terms.with(ApprovalRange.AS_BUILT);
    }

    @Override
    public void fork(int atOnce, List<Runnable> branches) {
        run.branches().fork(atOnce, branches);
    }

    @Override
    public Frame catching() {
        return new RunFrame(run, position.withoutRetries());
    }

    @Override
    public Optional<ChatContext> chat(String dataSource) {
        return run.chat(position.having(dataSource), dataSource);
    }

    @Override
    public boolean budgetIsSpent() {
        return step(
                "budget",
                Boolean.class,
                scope -> scope.budgetLeft().isSpent() || scope.spentBudget().isPresent());
    }

    @Override
    public Frame limitedTo(Duration time, Budget budget) {
        long from = step("clock", Long.class, scope -> scope.activeTime().toMillis());
        return new RunFrame(
                run, position.with(new FrameLimit(path(), time.plusMillis(from), budget, position.limit())));
    }

    @Override
    public void renew(Duration time) {
        long from = step("clock", Long.class, scope -> scope.activeTime().toMillis());
        requireNonNull(position.limit()).renew(time.plusMillis(from));
    }

    @Override
    public List<WorkerResult> join(List<UUID> workers) {
        var finished = once("workers", Verb.AWAIT, Event.WorkersFinished.class, executor -> {
            var joining = new WorkerWait(workers);
            var result =
                    executor.await(Event.WorkersFinished.class, new Event.WorkersFinished(List.of()), joining::await);
            return run.writer().locked(() -> {
                executor.ifLive(joining::adoptChanges);
                executor.finish(Done.giving("workers", Verb.AWAIT, result));
                return result;
            });
        });
        // A stop doesn't break off the wait itself, so that what the workers did until then is on record.
        step("joined", _ -> run.checkpoint(position));
        return finished.findings();
    }

    @Override
    public RunOrigin origin() {
        return run.start().origin();
    }

    @Override
    public String node() {
        return requireNonNull(position.node());
    }

    @Override
    public <T> T enter(FlowContext context, Arguments values, Function<Frame, T> body) {
        if (!context.action().logs()) run.keepNoLog(context);
        var level = new VariableScope(
                path(), context.locals(), values, context.locals().outer() == null ? null : position.level());
        run.restored().restore(level);

        var inside = new RunFrame(run, position.with(context, level));
        context.locals().resolveDefaults(inside);
        try {
            T result = body.apply(inside);
            for (DataSource source : context.locals().dataSources())
                if (level.contents(source.name())
                        .unsaved()
                        .anyMatch(tracked -> UnsavedChangesWarning.isLeftToNode(tracked, path())))
                    UnsavedChangesWarning.report(
                            inside.at("$unsaved").at(source.name()),
                            source.name(),
                            tracked -> UnsavedChangesWarning.isLeftToNode(tracked, path()));
            return result;
        } finally {
            // A step, so that a resumed run doesn't send again what an action that had ended sent.
            if (level.hasUnsent()) step("streamed", _ -> run.writer().stream(position, level, true));
        }
    }

    @Override
    public void run(Block block) {
        for (Node node : block.nodes())
            if (!node.disabled()) NodeRunner.run(node, new RunFrame(run, position.in(node)));
    }

    @Override
    public <T> T oneAtATime(Binding<String> key, Supplier<T> body) {
        return new OneAtATimeSteps(this).run(key, body);
    }

    /** A write that is also made when the run has been cancelled or its time is up. */
    void cleanUp(String name, Consumer<LiveEffectContext> work) {
        once(
                name,
                Verb.WRITE,
                Boolean.class,
                executor -> exclusively(
                        executor,
                        () -> executor.write(() -> {
                            executor.ifLive(work);
                            executor.finish(Done.giving(name, Verb.WRITE, true));
                            return true;
                        })));
    }

    /** Gives what the journal has for this verb, or else does it. {@code perform} records its own success. */
    private <T> T once(String name, Verb verb, Class<T> type, Function<EffectExecutor, T> perform) {
        Entry recorded = run.restored().take(path(), name);
        FrameLimit limit = position.limit();
        T result = recorded != null ? recorded.outcome(type) : perform(name, verb, perform);
        if (result instanceof Event.Responded responded) run.respond(responded);
        if (limit != null && result instanceof Event.ModelReplied replied)
            limit.meter(replied.reply().usage());
        if (limit != null && result instanceof Event.WorkersFinished workers) limit.meter(workers.usage());
        if (limit != null && result instanceof Event.RunsStarted started) limit.reserve(started.reserved());
        return result;
    }

    private <T> T perform(String name, Verb verb, Function<EffectExecutor, T> work) {
        EffectExecutor executor = run.executor(position, name);
        try {
            return work.apply(executor);
        } catch (RuntimeException e) {
            RuntimeException thrown =
                    Database.wasCancelled(e) ? outOfTime(e) : run.writer().explained(e);
            record(executor, Done.throwing(name, verb, thrown));
            throw thrown;
        }
    }

    /** What a flow sees of a statement that the database has ended. */
    private RuntimeException outOfTime(RuntimeException cancelled) {
        if (position.limit() != null)
            return new Stop(position.limit().tightest().path());
        return run.start().origin().hasNoCaller()
                ? new Stop(Stop.STALLED)
                : run.writer().explained(cancelled);
    }

    private <T> T inMemory(String name, Verb verb, Class<T> type, EffectExecutor executor, Function<Scope, T> work) {
        return exclusively(executor, () -> {
            var scope = new StepScope(run, position, name, executor);
            T result = finish(name, verb, run.swapped(position, type, work.apply(scope)), scope, List.of());
            apply(scope.staged());
            return result;
        });
    }

    private <T> T exclusively(EffectExecutor executor, Supplier<T> work) {
        return run.writer().locked(() -> {
            try {
                return work.get();
            } catch (RuntimeException e) {
                // Its failure is recorded after the lock has been let go of.
                executor.pause();
                throw e;
            }
        });
    }

    private <T> T finish(String name, Verb verb, T result, StepScope scope, List<Change> changes) {
        scope.executor().finish(new Done(name, verb, result, null, scope.staged(), changes));
        scope.events().forEach(event -> run.writer().note(position, event));
        return result;
    }

    private void record(EffectExecutor executor, Done done) {
        run.writer().locked(() -> {
            executor.finish(done);
            apply(done.deltas());
            return done;
        });
    }

    private void apply(List<Entry.Staged> deltas) {
        deltas.forEach(staged -> position.having(staged.name()).apply(staged.name(), staged.delta()));
        deltas.forEach(staged -> run.saves().note(staged.scope(), staged.delta()));
        deltas.forEach(staged -> run.writer().stream(position, position.having(staged.name()), false));
        if (run.writer().journal().needsCommit()) run.writer().commit();
    }
}
