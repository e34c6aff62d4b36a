package dev.sluice.run.engine;

import static dev.sluice.store.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Origin;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.guard.ApprovalRange;
import dev.sluice.flow.guard.Terms;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.team.Assignment;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Runs that are begun here and left to the queue. */
public final class Offspring {
    /** Its parent takes an awaited worker up at once, and the queue only steps in if that has failed. */
    private static final Duration HEAD_START = Duration.ofSeconds(10);

    private Offspring() {}

    /** One that a run starts from that place, as the same caller. */
    static Execution begin(Reach from, Context context, Handover params, @Nullable Assignment assignment) {
        Execution parent = from.run();
        Start start = parent.start();
        if (start.origin().isIncognito())
            throw Failure.permission("An incognito chat can't start a run of its own, as that would be stored.");
        String flow = parent.asStarted().flow();
        String words = assignment == null
                ? "the flow " + flow
                : assignment.work() == null ? "an agent of " + flow : "an agent of %s, as its worker".formatted(flow);
        Origin origin = start.origin().child(words, parent.id(), terms(from, assignment), assignment);
        if (origin.refusal() != null) throw new Failure(origin.refusal());
        Assignment.Work work = origin.work();
        if (work != null && work.isAwaited())
            origin = origin.inside(parent.locks().around(from.place()));
        Rehearsal rehearsal = start.origin().rehearsal();
        return Execution.begin(
                new Start(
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
    private static Terms terms(Reach from, @Nullable Assignment assignment) {
        Frame frame = new RunFrame(from.run(), from.place());
        Terms terms = frame.terms().handedOn(from.flows());
        if (assignment == null || assignment.node() == null) terms = terms.with(ApprovalRange.AS_BUILT);
        // What the caller would have been asked about must not run unasked for being delegated.
        return assignment != null && frame.canAskCaller() ? terms.allowingNoHighRisk() : terms;
    }

    /** For runs of one kind. They exist if and only if the transaction commits. */
    public static void queue(DSLContext transaction, List<Execution> runs) {
        if (runs.isEmpty()) return;
        List<Execution> reserving =
                runs.stream().filter(run -> run.locks().needsReservation()).toList();
        transaction.batched(batch -> reserving.forEach(run -> run.locks().reserve(batch.dsl())));
        transaction.batched(batch -> runs.forEach(run -> {
            run.recorder().note(run.root(), new Event.RunQueued());
            run.recorder().commitIn(batch.dsl());
        }));
        Origin first = runs.getFirst().start().origin();
        Assignment.Work work = first.work();
        if (work != null)
            runs.forEach(run -> new Workers(transaction)
                    .add(run.id(), requireNonNull(run.start().origin().assignment())));
        Tasks.add(
                transaction,
                RUNS.ID.eq(DSL.any(runs.stream().map(Execution::id).toArray(UUID[]::new))),
                Instant.now().plus(work != null && work.isAwaited() ? HEAD_START : Duration.ZERO),
                Tasks.Lane.of(first));
    }
}
