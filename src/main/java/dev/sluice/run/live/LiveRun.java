package dev.sluice.run.live;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.data.StagedChanges;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.Stop;
import dev.sluice.policy.Policy;
import dev.sluice.run.interpreter.Branches;
import dev.sluice.run.interpreter.EffectExecutor;
import dev.sluice.run.interpreter.FrameLimit;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.JournalWriter;
import dev.sluice.run.interpreter.RunContext;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.interpreter.RunLostException;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.script.Scripts;
import dev.sluice.store.PeriodicTasks;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.DSLContext;

/** One run, for as long as this server is running it. */
public final class LiveRun extends RunContext {
    /** An automation's run that does nothing for this long, and is not waiting, is failed. */
    public static final Duration STALL_TIME = Duration.ofMinutes(10);

    /** Stops a run whose journal is full. No frame has this path. */
    public static final String FULL = ":full";

    private final Run head;

    private final RunServices host;
    private final FramePosition root;
    private final JournalWriter writer;
    private final RunLease lease;
    private final Branches branches;

    private final Interrupts interrupts = new Interrupts();
    private final StagedChanges staged = new StagedChanges();
    private final CompletableFuture<Event.Responded> response = new CompletableFuture<>();
    private final WakeUpSignal approvalSignal = new WakeUpSignal();
    private final RunLocks locks = new RunLocks(this);

    /** As they were at the last checkpoint. */
    private volatile User account;

    private Duration idle = Duration.ZERO;
    private boolean isResumed;
    private volatile boolean keepsLog = true;

    private LiveRun(Run head, RunInput start, RunServices host) {
        super(start);
        this.head = head;
        this.host = host;
        account = start.account();
        UUID flow = start.context().version().flowId();
        RunOrigin origin = start.origin();
        root = root();
        Optional.ofNullable(origin.rehearsal())
                .ifPresent(rehearsal -> rehearsal.backdrop().forEach(staged::add));
        var owners = new Journal.Owners(
                flow,
                start.account().id(),
                origin.automation(),
                origin.conversation(),
                origin.isPrivate(),
                host.serverId());
        writer = new JournalWriter(
                new Journal(
                        head,
                        owners,
                        origin.isIncognito() ? host.inMemoryJournals().open(head, owners) : null),
                host.gates(),
                flow);
        Optional.ofNullable(origin.chat())
                .filter(chat -> chat.conversation() != null && origin.rehearsal() == null)
                .ifPresent(chat -> writer.alongside((sql, batch) -> host.conversations()
                        .record(
                                sql,
                                chat,
                                writer.journal().summary(),
                                batch.events().stream()
                                        .map(entry -> entry.asEvent().orElseThrow())
                                        .toList())));
        lease = new RunLease(head.id(), root, writer, interrupts);
        branches = new Branches(writer, due -> lease.restUntil(due, RunTasks.Lane.of(origin), locks::hasNews), _ -> {});
        host.observers().forEach(observer -> observer.watch(head, start).ifPresent(this::watch));
    }

    /** Nothing of it is stored yet. */
    public static LiveRun begin(RunInput given, RunServices host) {
        // The zone is recorded, so that a change of it reaches no run that has begun and no replay.
        RunInput start = given.origin().timeZone() != null
                ? given
                : new RunInput(
                        given.account(),
                        given.context(),
                        given.params(),
                        given.origin().in(host.zones().of(given.account())));
        Instant now = Ids.now();
        CatalogSnapshot.FlowVersion version = start.context().version();
        var run =
                new LiveRun(Run.begun(Ids.at(now), start.context(), start.account(), start.origin(), now), start, host);
        User account = start.account();
        run.writer.note(
                run.root,
                new Event.RunStarted(
                        new User(
                                account.id(),
                                account.name(),
                                account.roles(),
                                account.attributes(),
                                account.service(),
                                null,
                                List.of(),
                                true,
                                null),
                        start.params(),
                        start.origin(),
                        version.isDraft() ? ShapeWriter.write(version.flow()) : null,
                        start.context().catalog().revision()));
        if (!start.context().action().logs()) run.keepNoLog(start.context());
        return run;
    }

    /** Gives a run that has just been begun another's journal so far, from which it goes on when it is taken from the queue. */
    public LiveRun carryingOn(List<Entry> entries, Event.RunForked fork) {
        Instant now = Instant.now();
        entries.stream().skip(1).forEach(entry -> writer.journal().append(entry.copiedAt(now), null));
        writer.note(root, fork);
        return this;
    }

    /** Takes a run over. It is ours once {@link #store} has succeeded. */
    public static LiveRun resume(Run head, RunInput start, List<Entry> entries, RunServices host) {
        var run = new LiveRun(head, start, host);
        run.isResumed = true;
        Instant idleSince = head.startedAt();
        for (Entry entry : entries) {
            run.writer.journal().restore(entry);
            run.restored().add(entry);
            run.noteSaved(entry.allChanges());
            requireNonNullElse(entry.deltas(), List.<Entry.Staged>of())
                    .forEach(staged -> run.saves().note(staged.scope(), staged.delta()));
            if (entry.event() != null) run.writer.watchers().forEach(listener -> listener.restored(entry));
            idleSince = entry.at();
            switch (entry.asEvent().orElse(null)) {
                // A sleep counts towards a time limit. Only what a run waits for a server beyond that doesn't.
                case Event.RunWaiting(Instant until) -> idleSince = until;
                case Event.RunContinued(long idleMs) -> run.idle = Duration.ofMillis(idleMs);
                case Event.RunResumed(long idleMs) -> run.idle = Duration.ofMillis(idleMs);
                case Event.RunForked fork -> run.idle = Duration.ofMillis(-fork.activeMs());
                case Event.LogsOff _ -> run.keepsLog = false;
                case null, default -> {}
            }
        }
        run.idle = run.idle.plusMillis(
                Math.max(0, Duration.between(idleSince, Instant.now()).toMillis()));
        long idleMs = run.idle.toMillis();
        run.writer.note(
                run.root,
                head.status() == Run.Status.RUNNING ? new Event.RunResumed(idleMs) : new Event.RunContinued(idleMs));
        return run;
    }

    /** Commits what there is, so that the run can be found and outlives this server. */
    public void store() {
        if (locks.needsReservation()) store(_ -> {});
        else stored(writer::commit);
    }

    /** In one transaction with that work. If the work throws, nothing is stored. */
    public void store(Consumer<DSLContext> with) {
        stored(() -> writer.commitWith(locks.needsReservation() ? with.andThen(locks::reserve) : with, _ -> {}));
    }

    private void stored(Runnable commit) {
        try {
            commit.run();
        } catch (RunLostException _) {
            throw unavailable();
        }
    }

    /** Runs it on the calling thread, until it has ended or this server has let go of it. */
    public Optional<Run> run() {
        try {
            Optional<Run> left = closing().finish(this::perform);
            // It may have failed before it came to the place that was reserved for it.
            return start().context().action().oneAtATime() == null ? left : releasingLocks(left);
        } finally {
            gates().mcp().end(id());
        }
    }

    /** Ends it without running it. */
    public Optional<Run> fail(Failure failure) {
        return releasingLocks(closing().finish(() -> failed(failure)));
    }

    public Optional<Run> skip(String why) {
        return releasingLocks(closing().finish(() -> closing().skipped(why)));
    }

    private Optional<Run> releasingLocks(Optional<Run> left) {
        if (left.filter(run -> run.status().hasEnded() && run.status() != Run.Status.SUCCEEDED)
                .isPresent())
            PeriodicTasks.surviving(
                    "give back the keys of the run " + id(),
                    () -> gates().locks().releaseAllOf(id()));
        return left;
    }

    /** Records a run that has just been begun as one that never ran. */
    public void skip(DSLContext transaction, String why) {
        writer.note(root, closing().skipped(why));
        writer.commitIn(transaction);
    }

    private RunCompletion closing() {
        return new RunCompletion(this, root, writer);
    }

    boolean keepsLog() {
        return keepsLog;
    }

    public Failure unavailable() {
        return new Failure(
                Failure.UNAVAILABLE,
                "This server lost its database as it stored the run %s, which exists only if it can be looked up."
                        .formatted(id()));
    }

    /** Done when a respond node has answered. */
    public CompletableFuture<Event.Responded> response() {
        return response;
    }

    public void cancel() {
        interrupts.stopAll(Stop.CANCELLED);
    }

    /** Fails it if it has no caller to give up on it, and has done nothing since then. */
    public void failIfIdleSince(Instant time) {
        if (start().origin().hasNoCaller() && writer.activeAt().isBefore(time)) interrupts.stopAll(Stop.STALLED);
    }

    public WakeUpSignal approvalSignal() {
        return approvalSignal;
    }

    public RunLocks locks() {
        return locks;
    }

    /** Whether it was taken from the queue or from another server, rather than begun here for a caller. */
    boolean isResumed() {
        return isResumed;
    }

    public RunLease lease() {
        return lease;
    }

    public boolean isStored() {
        return writer.journal().isStored();
    }

    public void watch(RunListener listener) {
        writer.watchers().add(listener);
    }

    public Run asStarted() {
        return head;
    }

    @Override
    public UUID id() {
        return head.id();
    }

    @Override
    public Instant startedAt() {
        return head.startedAt();
    }

    @Override
    public EffectExecutor executor(FramePosition position, String step) {
        return new LiveExecutor(this, position, step);
    }

    @Override
    public <T> T calling(Supplier<T> call) {
        return lease.calling(call);
    }

    @Override
    public void checkpoint(FramePosition position) {
        account = policy().users().get(account.id());
        if (!account.active()) interrupts.stopAll(Stop.DEACTIVATED);
        interrupts.stopped().ifPresent(stop -> {
            throw stop;
        });
        if (writer.journal().isFull()) throw new Stop(FULL);
        FrameLimit limit = position.limit() == null ? null : position.limit().tightest();
        if (limit != null && activeTime().compareTo(limit.deadline()) >= 0) throw new Stop(limit.path());
    }

    public Duration activeTime() {
        return Duration.between(head.startedAt(), Instant.now()).minus(idle);
    }

    @Override
    public void noteSaved(List<Change> changes) {
        super.noteSaved(changes);
        if (head.rehearsal()) changes.forEach(staged::add);
    }

    StagedChanges staged() {
        return staged;
    }

    @Override
    public void keepNoLog(FlowContext context) {
        // A rehearsal is nothing but its log, and a person who starts one could turn its own flow's on in the draft.
        if (head.rehearsal()
                && start().origin().depth() == 0
                && context.version().flowId().equals(root.context().version().flowId())) return;
        writer.locked(() -> {
            if (keepsLog) writer.note(root, new Event.LogsOff());
            keepsLog = false;
            return true;
        });
    }

    @Override
    public void respond(Event.Responded responded) {
        // The caller is told of a run that can be looked up, and that outlives this server.
        writer.commit();
        response.complete(responded);
    }

    public RunServices host() {
        return host;
    }

    @Override
    public User account() {
        return account;
    }

    @Override
    public Scripts scripts() {
        return gates().scripts();
    }

    public Policy policy() {
        return host.policy();
    }

    public Gates gates() {
        return host.gates();
    }

    @Override
    public JournalWriter writer() {
        return writer;
    }

    @Override
    public Branches branches() {
        return branches;
    }

    Interrupts interrupts() {
        return interrupts;
    }
}
