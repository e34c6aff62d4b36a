package dev.sluice.run.engine;

import dev.sluice.data.Change;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.flow.Block;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.Node;
import dev.sluice.flow.Scope;
import dev.sluice.flow.guard.ApprovalRange;
import dev.sluice.flow.guard.Decision;
import dev.sluice.flow.guard.Question;
import dev.sluice.flow.guard.Terms;
import dev.sluice.flow.local.Handover;
import dev.sluice.model.Usage;
import dev.sluice.run.engine.Recorder.Done;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Entry.Verb;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The verbs, as they work in a live run. */
record RunFrame(Execution run, Place place) implements Frame {
    private static final Duration LONG_WAIT = Duration.ofMinutes(1);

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
        return once(name, Verb.STEP, type, () -> inMemory(name, Verb.STEP, work));
    }

    @Override
    public <T> T read(String name, Class<T> type, BiFunction<Scope, Reads, T> work) {
        return once(name, Verb.READ, type, () -> {
            run.checkpoint(place);
            Reads reads = new UnlockingReads(reach().data(run.gates().database().sql()), run.recorder());
            return inMemory(name, Verb.READ, scope -> work.apply(scope, reads));
        });
    }

    @Override
    public <T> T write(String name, Class<T> type, BiFunction<Scope, Writes, T> work) {
        return retrying(
                name, step -> once(step, Verb.WRITE, type, () -> run.recorder().locked(() -> commitWrite(step, work))));
    }

    private <T> T commitWrite(String name, BiFunction<Scope, Writes, T> work) {
        run.checkpoint(place);
        var scope = new StepScope(run, place, name);
        List<Change> changes = new ArrayList<>();
        List<T> result = new ArrayList<>(1);
        run.recorder()
                .commitWith(
                        sql -> {
                            result.add(work.apply(scope.in(sql), new NotedWrites(reach().data(sql), changes)));
                            run.recorder()
                                    .append(
                                            place,
                                            new Done(
                                                    name,
                                                    Verb.WRITE,
                                                    result.getFirst(),
                                                    null,
                                                    scope.staged(),
                                                    changes));
                            scope.events().forEach(event -> run.recorder().note(place, event));
                        },
                        sql -> Execution.queue(sql, scope.children()));
        run.noteSaved(changes);
        apply(scope.staged());
        return result.getFirst();
    }

    @Override
    public <T> T call(String name, Class<T> type, Repeat repeat, Call<T> work) {
        return retrying(name, step -> run.tenure().calling(() -> callOnce(step, type, repeat, work)));
    }

    /** In an automation, a passing fault doesn't unwind the run: the verb waits and is made again, so nothing finished is. */
    private <T> T retrying(String name, Function<String, T> verb) {
        for (int retry = 0; ; retry++) {
            String step = retry == 0 ? name : name + ".retry" + retry;
            try {
                return verb.apply(step);
            } catch (Failure failure) {
                Long passingMs = failure.info().passingMs();
                if (passingMs == null || retry >= place.retries()) throw failure;
                Duration pause = Backoff.before(retry, passingMs, run.id());
                log(
                        step + ".warning",
                        new Event.Warning("Retry %d of %d follows in %s. %s"
                                .formatted(
                                        retry + 1,
                                        place.retries(),
                                        pause.toMinutes() < 2 ? pause.toSeconds() + " s" : pause.toMinutes() + " min",
                                        failure.getMessage())));
                Optional.ofNullable(place.limit()).ifPresent(limit -> limit.extend(pause));
                await(step + ".pause", pause);
            }
        }
    }

    private <T> T callOnce(String name, Class<T> type, Repeat repeat, Call<T> work) {
        return once(name, Verb.CALL, type, () -> {
            String mark = name + ".started";
            if (repeat == Repeat.NEVER && run.past().take(path(), mark) != null) {
                throw new Failure(
                        Failure.OUTCOME_UNKNOWN,
                        "The server stopped during this call, so it may or may not have taken effect.");
            }
            run.checkpoint(place);
            if (repeat == Repeat.NEVER) record(Done.giving(mark, Verb.CALL, true));
            run.recorder().commit();
            T result = reach().interruptibly(work);
            record(Done.giving(name, Verb.CALL, result));
            return result;
        });
    }

    @Override
    public void await(String name, Duration time) {
        Instant until =
                step(name + ".until", Instant.class, scope -> scope.now().plus(time));
        once(name, Verb.AWAIT, Boolean.class, () -> {
            run.checkpoint(place);
            Supplier<Boolean> sleep = () -> {
                run.recorder().commit();
                return reach().interruptibly(_ -> {
                    Thread.sleep(Duration.between(Instant.now(), until));
                    return true;
                });
            };
            // A time limit ends the wait too, so the run has to be woken for that.
            Instant due = reach().timeLeft()
                    .map(Instant.now()::plus)
                    .filter(until::isAfter)
                    .orElse(until);
            // An incognito run is nowhere that it could be taken up from again.
            boolean isLong = !run.start().origin().isIncognito()
                    && time.compareTo(LONG_WAIT) > 0
                    && due.isAfter(Instant.now().plusSeconds(1));
            record(Done.giving(name, Verb.AWAIT, isLong ? run.branches().waiting(due, sleep) : sleep.get()));
            return true;
        });
    }

    @Override
    public Decision ask(String name, Question question, Duration patience) {
        return new Asking(run, place).ask(name, question, patience);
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
        Limit limit = place.limit();
        return step(
                "budget",
                Boolean.class,
                scope -> (limit != null && limit.isSpent())
                        || scope.spentBudget().isPresent());
    }

    @Override
    public Frame limitedTo(Duration time, @Nullable Predicate<Usage> budget) {
        long from = step("clock", Long.class, scope -> scope.activeTime().toMillis());
        return new RunFrame(run, place.with(new Limit(path(), time.plusMillis(from), budget, place.limit())));
    }

    @Override
    public <T> T enter(Context context, Handover values, Function<Frame, T> body) {
        if (!context.action().logs()) run.keepNoLog();
        var level =
                new Level(path(), context.locals(), values, context.locals().outer() == null ? null : place.level());
        run.past().restore(level);

        var inside = new RunFrame(run, place.with(context, level));
        context.locals().resolveDefaults(inside);
        try {
            return body.apply(inside);
        } finally {
            // A step, so that a resumed run doesn't send again what an action that had ended sent.
            if (level.hasUnsent()) step("streamed", _ -> run.recorder().stream(place, level, true));
        }
    }

    @Override
    public void run(Block block) {
        for (Node node : block.nodes()) if (!node.disabled()) new RunFrame(run, place.in(node)).run(node);
    }

    private void run(Node node) {
        String action = context().action().name();
        step("node.started", Event.NodeStarted.class, _ -> {
            run.checkpoint(place);
            return new Event.NodeStarted(
                    node.kind().name(),
                    node.title(),
                    action,
                    run.recorder().otherFlow(place) == null
                            ? null
                            : context().flow().name());
        });
        String remark;
        try {
            remark = node.type().run(this);
        } catch (RuntimeException e) {
            RuntimeException thrown = run.recorder().explained(e);
            if (thrown instanceof Failure failure) thrown = failure.in(node.id());
            log(
                    "node.finished",
                    switch (thrown) {
                        case Failure failure -> new Event.NodeFinished(action, "failed", "", failure.info());
                        case Jump _ -> new Event.NodeFinished(action, "succeeded", "", null);
                        default -> new Event.NodeFinished(action, "stopped", "", null);
                    });
            throw thrown;
        }
        log("node.finished", new Event.NodeFinished(action, "succeeded", remark, null));
    }

    /** Gives what the journal has for this verb, or else does it. {@code perform} records its own success. */
    <T> T once(String name, Verb verb, Class<T> type, Supplier<T> perform) {
        Entry recorded = run.past().take(path(), name);
        Limit limit = place.limit();
        T result;
        try {
            result = recorded != null ? recorded.outcome(type) : perform.get();
        } catch (RuntimeException e) {
            RuntimeException thrown = Database.wasCancelled(e)
                    ? reach().outOfTime(e)
                    : run.recorder().explained(e);
            if (recorded == null) record(Done.throwing(name, verb, thrown));
            throw thrown;
        }
        if (result instanceof Event.Responded responded) run.respond(responded);
        if (limit != null && result instanceof Event.ModelReplied replied)
            limit.meter(replied.reply().usage());
        return result;
    }

    private Reach reach() {
        return new Reach(run, place);
    }

    private <T> T inMemory(String name, Verb verb, Function<Scope, T> work) {
        return run.recorder().locked(() -> {
            var scope = new StepScope(run, place, name);
            T result = work.apply(scope);
            run.recorder().append(place, new Done(name, verb, result, null, scope.staged(), List.of()));
            scope.events().forEach(event -> run.recorder().note(place, event));
            apply(scope.staged());
            return result;
        });
    }

    void record(Done done) {
        run.recorder().locked(() -> {
            run.recorder().append(place, done);
            apply(done.deltas());
            return done;
        });
    }

    private void apply(List<Entry.Staged> deltas) {
        deltas.forEach(staged -> place.having(staged.name()).apply(staged.name(), staged.delta()));
        deltas.forEach(staged -> run.recorder().stream(place, place.having(staged.name()), false));
        if (run.recorder().journal().needsCommit()) run.recorder().commit();
    }
}
