package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.flow.Block;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Node;
import dev.sluice.flow.Origin;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Stop;
import dev.sluice.flow.guard.ApprovalRange;
import dev.sluice.flow.guard.Decision;
import dev.sluice.flow.guard.Question;
import dev.sluice.flow.guard.Terms;
import dev.sluice.flow.local.DataSource;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.local.Unsaved;
import dev.sluice.flow.team.Finding;
import dev.sluice.model.Budget;
import dev.sluice.run.engine.Recorder.Done;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Entry.Verb;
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

/** The verbs. Whatever they need from outside the run, they get through an {@link Errand}. */
record RunFrame(Course run, Place place) implements Frame {

    @Override
    public Context context() {
        return place.context();
    }

    @Override
    public String path() {
        return place.path();
    }

    @Override
    public Frame at(Object segment) {
        return new RunFrame(run, place.at(segment));
    }

    @Override
    public <T> T step(String name, Class<T> type, Function<Scope, T> work) {
        return once(name, Verb.STEP, type, errand -> inMemory(name, Verb.STEP, type, errand, work));
    }

    @Override
    public <T> T read(String name, Class<T> type, BiFunction<Scope, Reads, T> work) {
        return once(name, Verb.READ, type, errand -> {
            run.checkpoint(place);
            Reads reads = new UnlockingReads(new AskedData(errand), errand, run.recorder());
            return inMemory(name, Verb.READ, type, errand, scope -> work.apply(scope, reads));
        });
    }

    @Override
    public <T> T write(String name, Class<T> type, BiFunction<Scope, Writes, T> work) {
        return Backoff.retrying(
                this,
                name,
                step -> once(
                        step,
                        Verb.WRITE,
                        type,
                        errand -> exclusively(errand, () -> {
                            run.checkpoint(place);
                            var scope = new StepScope(run, place, step, errand);
                            var data = new AskedData(errand);
                            T result = errand.write(
                                    () -> finish(step, Verb.WRITE, work.apply(scope, data), scope, data.changes()));
                            run.noteSaved(data.changes());
                            apply(scope.staged());
                            return result;
                        })));
    }

    @Override
    public <T> T call(String name, Class<T> type, Repeat repeat, Call<T> work) {
        return Backoff.retrying(
                this,
                name,
                step -> run.calling(() -> once(step, Verb.CALL, type, errand -> {
                    T result = run.swapped(place, type, errand.call(type, repeat, work));
                    record(errand, Done.giving(step, Verb.CALL, result));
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

    <T> T await(String name, Class<T> type, T unrecorded, Function<Reach, T> live) {
        return once(name, Verb.AWAIT, type, errand -> {
            T result = errand.await(type, unrecorded, live);
            record(errand, Done.giving(name, Verb.AWAIT, result));
            return result;
        });
    }

    @Override
    public Decision ask(String name, Question question, Duration patience) {
        return new Asking(this).ask(name, question, patience);
    }

    @Override
    public boolean canAskCaller() {
        return Asking.whyNotTheCaller(run.start()).isEmpty();
    }

    @Override
    public Terms terms() {
        Terms terms = run.start().origin().terms();
        return run.recorder().otherFlow(place) == null ? terms : terms.with(ApprovalRange.AS_BUILT);
    }

    @Override
    public void fork(int atOnce, List<Runnable> branches) {
        run.branches().fork(atOnce, branches);
    }

    @Override
    public Frame catching() {
        return new RunFrame(run, place.withoutRetries());
    }

    @Override
    public Optional<Chatting> chat(String dataSource) {
        return run.chat(place.having(dataSource), dataSource);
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
        return new RunFrame(run, place.with(new Limit(path(), time.plusMillis(from), budget, place.limit())));
    }

    @Override
    public void renew(Duration time) {
        long from = step("clock", Long.class, scope -> scope.activeTime().toMillis());
        requireNonNull(place.limit()).renew(time.plusMillis(from));
    }

    @Override
    public List<Finding> join(List<UUID> workers) {
        var finished = once("workers", Verb.AWAIT, Event.WorkersFinished.class, errand -> {
            var joining = new Joining(workers);
            var result =
                    errand.await(Event.WorkersFinished.class, new Event.WorkersFinished(List.of()), joining::await);
            return run.recorder().locked(() -> {
                errand.ifLive(joining::adoptChanges);
                errand.finish(Done.giving("workers", Verb.AWAIT, result));
                return result;
            });
        });
        // A stop doesn't break off the wait itself, so that what the workers did until then is on record.
        step("joined", _ -> run.checkpoint(place));
        return finished.findings();
    }

    @Override
    public Origin origin() {
        return run.start().origin();
    }

    @Override
    public String node() {
        return requireNonNull(place.node());
    }

    @Override
    public <T> T enter(Context context, Handover values, Function<Frame, T> body) {
        if (!context.action().logs()) run.keepNoLog(context);
        var level =
                new Level(path(), context.locals(), values, context.locals().outer() == null ? null : place.level());
        run.past().restore(level);

        var inside = new RunFrame(run, place.with(context, level));
        context.locals().resolveDefaults(inside);
        try {
            T result = body.apply(inside);
            for (DataSource source : context.locals().dataSources())
                if (level.contents(source.name()).unsaved().anyMatch(held -> Unsaved.isLeftToNode(held, path())))
                    Unsaved.report(
                            inside.at("$unsaved").at(source.name()),
                            source.name(),
                            held -> Unsaved.isLeftToNode(held, path()));
            return result;
        } finally {
            // A step, so that a resumed run doesn't send again what an action that had ended sent.
            if (level.hasUnsent()) step("streamed", _ -> run.recorder().stream(place, level, true));
        }
    }

    @Override
    public void run(Block block) {
        for (Node node : block.nodes()) if (!node.disabled()) NodeRun.run(node, new RunFrame(run, place.in(node)));
    }

    @Override
    public <T> T oneAtATime(Binding<String> key, Supplier<T> body) {
        return new OneAtATime(this).run(key, body);
    }

    /** A write that is also made when the run has been cancelled or its time is up. */
    void cleanUp(String name, Consumer<Reach> work) {
        once(
                name,
                Verb.WRITE,
                Boolean.class,
                errand -> exclusively(
                        errand,
                        () -> errand.write(() -> {
                            errand.ifLive(work);
                            errand.finish(Done.giving(name, Verb.WRITE, true));
                            return true;
                        })));
    }

    /** Gives what the journal has for this verb, or else does it. {@code perform} records its own success. */
    private <T> T once(String name, Verb verb, Class<T> type, Function<Errand, T> perform) {
        Entry recorded = run.past().take(path(), name);
        Limit limit = place.limit();
        T result = recorded != null ? recorded.outcome(type) : perform(name, verb, perform);
        if (result instanceof Event.Responded responded) run.respond(responded);
        if (limit != null && result instanceof Event.ModelReplied replied)
            limit.meter(replied.reply().usage());
        if (limit != null && result instanceof Event.WorkersFinished workers) limit.meter(workers.usage());
        if (limit != null && result instanceof Event.RunsStarted started) limit.reserve(started.reserved());
        return result;
    }

    private <T> T perform(String name, Verb verb, Function<Errand, T> work) {
        Errand errand = run.errand(place, name);
        try {
            return work.apply(errand);
        } catch (RuntimeException e) {
            RuntimeException thrown =
                    Database.wasCancelled(e) ? outOfTime(e) : run.recorder().explained(e);
            record(errand, Done.throwing(name, verb, thrown));
            throw thrown;
        }
    }

    /** What a flow sees of a statement that the database has ended. */
    private RuntimeException outOfTime(RuntimeException cancelled) {
        if (place.limit() != null) return new Stop(place.limit().tightest().path());
        return run.start().origin().hasNoCaller()
                ? new Stop(Stop.STALLED)
                : run.recorder().explained(cancelled);
    }

    private <T> T inMemory(String name, Verb verb, Class<T> type, Errand errand, Function<Scope, T> work) {
        return exclusively(errand, () -> {
            var scope = new StepScope(run, place, name, errand);
            T result = finish(name, verb, run.swapped(place, type, work.apply(scope)), scope, List.of());
            apply(scope.staged());
            return result;
        });
    }

    private <T> T exclusively(Errand errand, Supplier<T> work) {
        return run.recorder().locked(() -> {
            try {
                return work.get();
            } catch (RuntimeException e) {
                // Its failure is recorded after the lock has been let go of.
                errand.pause();
                throw e;
            }
        });
    }

    private <T> T finish(String name, Verb verb, T result, StepScope scope, List<Change> changes) {
        scope.errand().finish(new Done(name, verb, result, null, scope.staged(), changes));
        scope.events().forEach(event -> run.recorder().note(place, event));
        return result;
    }

    private void record(Errand errand, Done done) {
        run.recorder().locked(() -> {
            errand.finish(done);
            apply(done.deltas());
            return done;
        });
    }

    private void apply(List<Entry.Staged> deltas) {
        deltas.forEach(staged -> place.having(staged.name()).apply(staged.name(), staged.delta()));
        deltas.forEach(staged -> run.saves().note(staged.scope(), staged.delta()));
        deltas.forEach(staged -> run.recorder().stream(place, place.having(staged.name()), false));
        if (run.recorder().journal().needsCommit()) run.recorder().commit();
    }
}
