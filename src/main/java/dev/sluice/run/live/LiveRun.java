package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.connect.McpClient;
import dev.sluice.data.Change;
import dev.sluice.data.StagedChanges;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunMode;
import dev.sluice.flow.Stop;
import dev.sluice.model.TextListener;
import dev.sluice.run.interpreter.EffectExecutor;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.RunContext;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.interpreter.RunLock;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.run.waiting.WakeUpSignal;
import dev.sluice.script.Scripts;
import dev.sluice.server.DatabaseDisk;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryAccount;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.DSLContext;

/** One run, for as long as this server has it. */
public final class LiveRun extends RunContext {
    private final RunServices services;
    private final RunMode mode;
    private final Interrupts interrupts = new Interrupts();
    private final JournalCommitter committer = new JournalCommitter(this);
    private final RunLease lease = new RunLease(this, interrupts);
    private final RunClock clock = new RunClock(this, interrupts);
    private final RunKeys keys = new RunKeys(this);
    private final StagedChanges staged = new StagedChanges();
    private final WakeUpSignal answerSignal = new WakeUpSignal();
    private final CompletableFuture<Event.Responded> response = new CompletableFuture<>();
    private final RunProgress progress = new RunProgress(this);

    /** As it was at the last checkpoint. */
    private volatile User account;

    private volatile Instant activeAt = Instant.now();
    private volatile boolean keepsLog = true;

    private boolean isResumed;

    LiveRun(Run head, RunInput input, Journal journal, RunServices services, MemoryAccount memory) {
        super(head, input, journal, memory);
        this.services = services;
        mode = input.origin().mode();
        account = input.account();
        if (mode instanceof Rehearsal rehearsal) rehearsal.baseline().forEach(staged::add);
        services.observers().forEach(observer -> observer.watch(head, input).ifPresent(this::watch));
    }

    @Override
    protected void restore(JournalReader reader, StoredEntry stored, Entry entry) {
        super.restore(reader, stored, entry);
        if (entry.is(Event.LogsOff.class)) keepsLog = false;
        if (entry.event() != null) committer.listeners().forEach(listener -> listener.restored(entry));
    }

    /** For a run that is only to be ended. */
    void restoreEvent(StoredEntry stored, Entry event) {
        writer().journal().restore(stored, event);
        if (event.is(Event.LogsOff.class)) keepsLog = false;
    }

    void resume(Duration idleSoFar) {
        isResumed = true;
        clock.resume(idleSoFar);
    }

    /** Commits what there is, so that the run can be found and outlives this server. */
    public void store() {
        if (keys.needsReservation()) store(_ -> {});
        else storing(committer::commit);
    }

    /** In one transaction with that work. If the work throws, nothing is stored. */
    public void store(Consumer<DSLContext> with) {
        storing(() -> committer.commitWith(keys.needsReservation() ? with.andThen(keys::reserve) : with, _ -> {}));
    }

    private void storing(Runnable commit) {
        try {
            lock().run(commit);
        } catch (RunLock.Closed _) {
            throw unavailable();
        }
    }

    public boolean isStored() {
        return lock().callEvenIfClosed(() -> writer().journal().isStored());
    }

    public Failure unavailable() {
        if (services.database().disk().isFull()) return DatabaseDisk.full();
        return new Failure(
                Failure.UNAVAILABLE,
                "This server lost its database as it stored the run %s, which exists only if it can be looked up."
                        .formatted(id()));
    }

    /** Runs it on the calling thread. Gives the run if it has ended or waits, and nothing if another server must resume it. */
    public Optional<Run> run() {
        try {
            return new RunCompletion(this).finish(this::interpret);
        } finally {
            committer.listeners().forEach(RunListener::left);
            services.get(McpClient.class).end(id());
        }
    }

    public void cancel() {
        interrupts.stopAll(Stop.CANCELLED);
    }

    /** Fails it if it has no caller to give up on it, and has done nothing since then. */
    public void failIfIdleSince(Instant time) {
        if (origin().hasNoCaller() && activeAt.isBefore(time)) interrupts.stopAll(Stop.STALLED);
    }

    /** It has journaled a step, heard from a model, or has workers at work. */
    void touch() {
        activeAt = Instant.now();
    }

    @Override
    protected EffectExecutor executor(FramePosition position, String step) {
        return switch (mode) {
            case RunMode.Durable _, RunMode.Ephemeral _ -> new LiveExecutor(this, position, step);
            case Rehearsal _ -> new RehearsalExecutor(this, position, step);
        };
    }

    @Override
    public void checkpoint(FramePosition position) {
        account = services.users().get(account.id());
        if (!account.active()) interrupts.stopAll(Stop.DEACTIVATED);
        interrupts.throwIfStopped();
        super.checkpoint(position);
        if (clock.timeLeft(position).filter(left -> !left.isPositive()).isPresent())
            throw new Stop(requireNonNull(position.limit()).tightest().path());
    }

    @Override
    public void commit() {
        committer.commit();
    }

    void note(Event event) {
        lock().run(() -> writer().note(root(), event));
    }

    @Override
    protected <T> T aroundCall(Supplier<T> call) {
        return lease.duringCall(call);
    }

    @Override
    protected <T> T aroundKey(FramePosition position, Supplier<T> body) {
        return keys.holding(position, body);
    }

    @Override
    protected RunLock.Closed giveWay() {
        lease.release();
        return super.giveWay();
    }

    @Override
    protected void onBranchCount(int change) {
        if (change < 0) progress.checkIfAllWait();
    }

    @Override
    protected void onAllWaiting(Instant until) {
        lease.suspend(until);
    }

    @Override
    public void onSaved(List<Change> changes) {
        super.onSaved(changes);
        if (!(mode instanceof Rehearsal)) return;
        changes.forEach(staged::add);
        memory().hold(changes);
    }

    @Override
    protected void onLogsOff(FlowContext context) {
        // A rehearsal is nothing but its log, and a person who starts one could turn its own flow's on in the draft.
        if (mode instanceof Rehearsal && origin().depth() == 0 && isInOwnFlow(context)) return;
        lock().run(() -> {
            if (keepsLog) note(new Event.LogsOff());
            keepsLog = false;
        });
    }

    @Override
    protected void onResponse(Event.Responded responded) {
        // The caller is told of a run that can be looked up, and that outlives this server.
        commit();
        response.complete(responded);
    }

    @Override
    protected TextListener liveText(FramePosition position) {
        return RunListener.textOf(position.path(), position.node(), text -> {
            touch();
            committer.listeners().forEach(listener -> listener.heard(text));
        });
    }

    public void watch(RunListener listener) {
        committer.listeners().add(listener);
    }

    /** Done when a respond node has answered. */
    public CompletableFuture<Event.Responded> response() {
        return response;
    }

    public RunProgress progress() {
        return progress;
    }

    public WakeUpSignal answerSignal() {
        return answerSignal;
    }

    public RunLease lease() {
        return lease;
    }

    @Override
    public User account() {
        return account;
    }

    @Override
    protected Scripts scripts() {
        return services.scripts();
    }

    RunMode mode() {
        return mode;
    }

    boolean keepsLog() {
        return keepsLog;
    }

    /** Whether it was taken from the queue or from another server, rather than begun here for a caller. */
    boolean isResumed() {
        return isResumed;
    }

    StagedChanges staged() {
        return staged;
    }

    RunClock clock() {
        return clock;
    }

    RunKeys keys() {
        return keys;
    }

    JournalCommitter committer() {
        return committer;
    }

    RunServices services() {
        return services;
    }
}
