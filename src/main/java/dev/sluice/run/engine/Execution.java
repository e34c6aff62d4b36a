package dev.sluice.run.engine;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.data.Stage;
import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Library;
import dev.sluice.flow.Origin;
import dev.sluice.flow.Stop;
import dev.sluice.policy.Policy;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.script.Scripts;
import dev.sluice.store.Chores;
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
public final class Execution extends Course {
    /** An automation's run that does nothing for this long, and is not waiting, is failed. */
    public static final Duration STALL_TIME = Duration.ofMinutes(10);

    /** Stops a run whose journal is full. No frame has this path. */
    static final String FULL = ":full";

    private final Run head;

    private final Host host;
    private final Place root;
    private final Recorder recorder;
    private final Tenure tenure;
    private final Branches branches;

    private final Interrupts interrupts = new Interrupts();
    private final Stage staged = new Stage();
    private final CompletableFuture<Event.Responded> response = new CompletableFuture<>();
    private final Bell bell = new Bell();
    private final RunLocks locks = new RunLocks(this);

    /** As they were at the last checkpoint. */
    private volatile User account;

    private Duration idle = Duration.ZERO;
    private boolean isResumed;
    private volatile boolean keepsLog = true;

    private Execution(Run head, Start start, Host host) {
        super(start);
        this.head = head;
        this.host = host;
        account = start.account();
        UUID flow = start.context().version().flowId();
        Origin origin = start.origin();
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
        recorder = new Recorder(
                new Journal(head, owners, origin.isIncognito() ? host.memos().open(head, owners) : null),
                host.gates(),
                flow);
        Optional.ofNullable(origin.chat())
                .filter(chat -> chat.conversation() != null && origin.rehearsal() == null)
                .ifPresent(chat -> recorder.alongside((sql, batch) -> host.secretary()
                        .record(
                                sql,
                                chat,
                                recorder.journal().summary(),
                                batch.events().stream()
                                        .map(entry -> entry.asEvent().orElseThrow())
                                        .toList())));
        tenure = new Tenure(head.id(), root, recorder, interrupts);
        branches = new Branches(recorder, due -> tenure.restUntil(due, Tasks.Lane.of(origin), locks::hasNews), _ -> {});
        host.observers().forEach(observer -> observer.watch(head, start).ifPresent(this::watch));
    }

    /** Nothing of it is stored yet. */
    public static Execution begin(Start given, Host host) {
        // The zone is recorded, so that a change of it reaches no run that has begun and no replay.
        Start start = given.origin().timeZone() != null
                ? given
                : new Start(
                        given.account(),
                        given.context(),
                        given.params(),
                        given.origin().in(host.zones().of(given.account())));
        Instant now = Ids.now();
        Library.Version version = start.context().version();
        var run = new Execution(
                Run.begun(Ids.at(now), start.context(), start.account(), start.origin(), now), start, host);
        User account = start.account();
        run.recorder.note(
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
                        start.context().library().revision()));
        if (!start.context().action().logs()) run.keepNoLog(start.context());
        return run;
    }

    /** Gives a run that has just been begun another's journal so far, from which it goes on when it is taken from the queue. */
    public Execution carryingOn(List<Entry> entries, Event.RunForked fork) {
        Instant now = Instant.now();
        entries.stream().skip(1).forEach(entry -> recorder.journal().append(entry.copiedAt(now), null));
        recorder.note(root, fork);
        return this;
    }

    /** Takes a run over. It is ours once {@link #store} has succeeded. */
    public static Execution resume(Run head, Start start, List<Entry> entries, Host host) {
        var run = new Execution(head, start, host);
        run.isResumed = true;
        Instant idleSince = head.startedAt();
        for (Entry entry : entries) {
            run.recorder.journal().restore(entry);
            run.past().add(entry);
            run.noteSaved(entry.allChanges());
            requireNonNullElse(entry.deltas(), List.<Entry.Staged>of())
                    .forEach(staged -> run.saves().note(staged.scope(), staged.delta()));
            if (entry.event() != null) run.recorder.watchers().forEach(watcher -> watcher.restored(entry));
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
        run.recorder.note(
                run.root,
                head.status() == Run.Status.RUNNING ? new Event.RunResumed(idleMs) : new Event.RunContinued(idleMs));
        return run;
    }

    /** Commits what there is, so that the run can be found and outlives this server. */
    public void store() {
        if (locks.needsReservation()) store(_ -> {});
        else stored(recorder::commit);
    }

    /** In one transaction with that work. If the work throws, nothing is stored. */
    public void store(Consumer<DSLContext> with) {
        stored(() -> recorder.commitWith(locks.needsReservation() ? with.andThen(locks::reserve) : with, _ -> {}));
    }

    private void stored(Runnable commit) {
        try {
            commit.run();
        } catch (Lost _) {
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
            Chores.surviving(
                    "give back the keys of the run " + id(),
                    () -> gates().locks().releaseAllOf(id()));
        return left;
    }

    /** Records a run that has just been begun as one that never ran. */
    public void skip(DSLContext transaction, String why) {
        recorder.note(root, closing().skipped(why));
        recorder.commitIn(transaction);
    }

    private Closing closing() {
        return new Closing(this, root, recorder);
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
        if (start().origin().hasNoCaller() && recorder.activeAt().isBefore(time)) interrupts.stopAll(Stop.STALLED);
    }

    public Bell bell() {
        return bell;
    }

    RunLocks locks() {
        return locks;
    }

    /** Whether it was taken from the queue or from another server, rather than begun here for a caller. */
    boolean isResumed() {
        return isResumed;
    }

    public Tenure tenure() {
        return tenure;
    }

    public boolean isStored() {
        return recorder.journal().isStored();
    }

    public void watch(Watcher watcher) {
        recorder.watchers().add(watcher);
    }

    public Run asStarted() {
        return head;
    }

    @Override
    public UUID id() {
        return head.id();
    }

    @Override
    Instant startedAt() {
        return head.startedAt();
    }

    @Override
    Errand errand(Place place, String step) {
        return new LiveErrand(this, place, step);
    }

    @Override
    <T> T calling(Supplier<T> call) {
        return tenure.calling(call);
    }

    @Override
    void checkpoint(Place place) {
        account = policy().users().get(account.id());
        if (!account.active()) interrupts.stopAll(Stop.DEACTIVATED);
        interrupts.stopped().ifPresent(stop -> {
            throw stop;
        });
        if (recorder.journal().isFull()) throw new Stop(FULL);
        Limit limit = place.limit() == null ? null : place.limit().tightest();
        if (limit != null && activeTime().compareTo(limit.deadline()) >= 0) throw new Stop(limit.path());
    }

    Duration activeTime() {
        return Duration.between(head.startedAt(), Instant.now()).minus(idle);
    }

    @Override
    void noteSaved(List<Change> changes) {
        super.noteSaved(changes);
        if (head.rehearsal()) changes.forEach(staged::add);
    }

    Stage staged() {
        return staged;
    }

    @Override
    void keepNoLog(Context context) {
        // A rehearsal is nothing but its log, and a person who starts one could turn its own flow's on in the draft.
        if (head.rehearsal()
                && start().origin().depth() == 0
                && context.version().flowId().equals(root.context().version().flowId())) return;
        recorder.locked(() -> {
            if (keepsLog) recorder.note(root, new Event.LogsOff());
            keepsLog = false;
            return true;
        });
    }

    @Override
    void respond(Event.Responded responded) {
        // The caller is told of a run that can be looked up, and that outlives this server.
        recorder.commit();
        response.complete(responded);
    }

    Host host() {
        return host;
    }

    @Override
    User account() {
        return account;
    }

    @Override
    Scripts scripts() {
        return gates().scripts();
    }

    Policy policy() {
        return host.policy();
    }

    Gates gates() {
        return host.gates();
    }

    @Override
    Recorder recorder() {
        return recorder;
    }

    @Override
    Branches branches() {
        return branches;
    }

    Interrupts interrupts() {
        return interrupts;
    }
}
