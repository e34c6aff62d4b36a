package dev.sluice.run.live;

import static dev.sluice.store.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.guard.ApprovalRange;
import dev.sluice.flow.guard.RunPolicy;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.team.Assignment;
import dev.sluice.run.interpreter.RunFrame;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Runs that are begun here and left to the queue. */
public final class ChildRuns {
    /** Its parent takes an awaited worker up at once, and the queue only steps in if that has failed. */
    private static final Duration HEAD_START = Duration.ofSeconds(10);

    private ChildRuns() {}

    /** One that a run starts from that place, as the same caller. */
    static LiveRun begin(
            LiveEffectContext from, FlowContext context, Arguments params, @Nullable Assignment assignment) {
        LiveRun parent = from.run();
        RunInput start = parent.start();
        if (start.origin().isIncognito())
            throw Failure.permission("An incognito chat can't start a run of its own, as that would be stored.");
        String flow = parent.asStarted().flow();
        String words = assignment == null
                ? "the flow " + flow
                : assignment.work() == null ? "an agent of " + flow : "an agent of %s, as its worker".formatted(flow);
        RunOrigin origin = start.origin().child(words, parent.id(), terms(from, assignment), assignment);
        if (origin.refusal() != null) throw new Failure(origin.refusal());
        Assignment.Work work = origin.work();
        if (work != null && work.isAwaited())
            origin = origin.inside(parent.locks().around(from.position()));
        Rehearsal rehearsal = start.origin().rehearsal();
        return LiveRun.begin(
                new RunInput(
                        start.account(),
                        context,
                        params,
                        origin.as(
                                rehearsal == null
                                        ? null
                                        : rehearsal.handedOn(parent.staged().handOn()))),
                parent.host());
    }

    /** A copy of an agent is held to what that agent is. Any other keeps the approvals that it was built with. */
    private static RunPolicy terms(LiveEffectContext from, @Nullable Assignment assignment) {
        Frame frame = new RunFrame(from.run(), from.position());
        RunPolicy terms = frame.terms().handedOn(from.flows());
        if (assignment == null || assignment.node() == null) terms = terms.with(ApprovalRange.AS_BUILT);
        // What the caller would have been asked about must not run unasked for being delegated.
        return assignment != null && frame.canAskCaller() ? terms.allowingNoHighRisk() : terms;
    }

    /** For runs of one kind. They exist if and only if the transaction commits. */
    public static void queue(DSLContext transaction, List<LiveRun> runs) {
        if (runs.isEmpty()) return;
        List<LiveRun> reserving =
                runs.stream().filter(run -> run.locks().needsReservation()).toList();
        transaction.batched(batch -> reserving.forEach(run -> run.locks().reserve(batch.dsl())));
        transaction.batched(batch -> runs.forEach(run -> {
            run.writer().note(run.root(), new Event.RunQueued());
            run.writer().commitIn(batch.dsl());
        }));
        RunOrigin first = runs.getFirst().start().origin();
        Assignment.Work work = first.work();
        if (work != null)
            runs.forEach(run -> new WorkerStore(transaction)
                    .add(run.id(), requireNonNull(run.start().origin().assignment())));
        RunTasks.add(
                transaction,
                RUNS.ID.eq(DSL.any(runs.stream().map(LiveRun::id).toArray(UUID[]::new))),
                Instant.now().plus(work != null && work.isAwaited() ? HEAD_START : Duration.ZERO),
                RunTasks.Lane.of(first));
    }
}
