package dev.sluice.run.live;

import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.Stop;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.approval.RunPolicy;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.LiveStep;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.value.Failure;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The runs that one step starts or waits for. A wait keeps its thread, so that a caller who waits for the run gets its answer. */
final class ChildRuns implements LiveStep.Workers {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(5);

    private record WorkerChanges(UUID flow, List<Change> changes) {}

    private final LiveRun parent;
    private final FramePosition position;
    private final DefaultLiveStep step;
    private final List<LiveRun> begun = new ArrayList<>();
    private List<WorkerChanges> toAdopt = List.of();

    ChildRuns(LiveRun parent, FramePosition position, DefaultLiveStep step) {
        this.parent = parent;
        this.position = position;
        this.step = step;
    }

    /** They are queued in the step's transaction. */
    List<LiveRun> begun() {
        return begun;
    }

    /** It has the same caller, and the child of a rehearsal is a rehearsal. */
    @Override
    public UUID start(FlowContext context, Arguments params, @Nullable Assignment assignment) {
        parent.mode().requireMayStore("start a run of its own");
        String flow = parent.head().flow();
        String words = assignment == null
                ? "the flow " + flow
                : assignment.work() == null ? "an agent of " + flow : "an agent of %s, as its worker".formatted(flow);
        RunOrigin origin = parent.origin().child(words, parent.id(), policyFor(assignment), assignment);
        if (origin.refusal() != null) throw new Failure(origin.refusal());
        Assignment.Work work = origin.work();
        if (work != null && work.isAwaited())
            origin = origin.inside(parent.keys().heldAround(position));
        if (parent.mode() instanceof Rehearsal rehearsal)
            origin = origin.as(rehearsal.handedOn(parent.staged().copyForChild()));
        // Its action has no agent now, but a queued run may begin on a later version.
        Arguments given = params.provenance() == null ? params.from(CallerProvenance.UNKNOWN) : params;
        LiveRun child =
                LiveRuns.begin(new RunInput(parent.input().account(), context, given, origin), parent.services());
        begun.add(child);
        return child.id();
    }

    /** A copy of an agent gets that agent's approvals. Any other keeps those that it was built with. */
    private RunPolicy policyFor(@Nullable Assignment assignment) {
        RunPolicy policy = parent.policyIn(position.context()).handedOn(step.flows());
        if (assignment == null || assignment.node() == null) policy = policy.with(ApprovalRange.AS_BUILT);
        // What the caller would have been asked about must not run unasked for being delegated.
        return assignment != null && parent.input().whyCallerCannotBeAsked().isEmpty()
                ? policy.allowingNoHighRisk()
                : policy;
    }

    @Override
    public void leaveNote(String text) {
        new WorkerStore(step.transaction()).addNote(parent.id(), text);
    }

    @Override
    public List<Note> notes() {
        return new WorkerStore(step.unlimitedSql()).notesAround(parent.id());
    }

    @Override
    public Event.WorkersFinished await(List<UUID> workers) {
        WorkerLauncher launcher = step.service(WorkerLauncher.class);
        DSLContext sql = step.unlimitedSql();
        Supplier<List<WorkerResult>> results = () -> new WorkerStore(sql).findingsAround(workers.getFirst());
        Queue<Future<?>> local = new ArrayDeque<>();
        workers.forEach(worker -> launcher.launch(worker).ifPresent(local::add));
        try {
            while (!local.isEmpty() || results.get().isEmpty()) {
                parent.checkpoint(position);
                parent.touch();
                parent.clock().interruptibly(position, _ -> pause(local));
            }
        } catch (Stop _) {
            // If the run is another server's by now, this throws, and the workers go on for that one.
            parent.committer().fenced(_ -> true);
            workers.forEach(launcher::cancel);
            Timeouts.await(TIME_TO_STOP, () -> !results.get().isEmpty());
        }
        var finished = new Event.WorkersFinished(results.get());
        toAdopt = changesOf(workers, sql);
        return finished;
    }

    private static boolean pause(Queue<Future<?>> local) throws InterruptedException {
        Future<?> next = local.peek();
        if (next == null) Thread.sleep(POLL);
        else {
            try {
                next.get(1, TimeUnit.SECONDS);
            } catch (ExecutionException | TimeoutException _) {
                return false;
            }
            local.remove();
        }
        return true;
    }

    private static List<WorkerChanges> changesOf(List<UUID> workers, DSLContext sql) {
        // The tasks of one call all go to the same agent.
        UUID flow = sql.fetchSingle(DSL.select(RUNS.FLOW_ID).from(RUNS).where(RUNS.ID.eq(workers.getFirst())))
                .value1();
        return workers.stream()
                .flatMap(worker -> JournalReader.of(sql, worker).entries())
                .filter(entry -> !entry.isNote() && !entry.allChanges().isEmpty())
                .map(Memory::kept)
                .sorted(Comparator.comparing(Entry::at))
                .map(entry -> new WorkerChanges(requireNonNullElse(entry.flow(), flow), entry.allChanges()))
                .toList();
    }

    /** So an undo or a commit of the run takes in its workers' changes, and a rehearsal reads what they staged. */
    @Override
    public void adoptChanges() {
        for (WorkerChanges one : toAdopt) {
            parent.writer().appendChanges(position, one.flow(), one.changes());
            parent.onSaved(one.changes());
        }
    }
}
