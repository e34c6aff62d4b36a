package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Guest;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ModelOverride;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.Restart;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.Stop;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.approval.RunPolicy;
import dev.sluice.flow.setting.SigningSecrets;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.trigger.ListsItems;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.RunSaves;
import dev.sluice.model.TextListener;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.script.Scripts;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryAccount;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all frames of a run share, whether it is live or a replay. */
public abstract class RunContext {
    private final Run head;
    private final RunInput input;
    private final RunLock lock = new RunLock();
    private final MemoryAccount memory;
    private final RestoredSteps restored;
    private final RunSaves saves = new RunSaves();
    private final Set<String> approvedValues = new LinkedHashSet<>();
    private final JournalWriter writer;
    private final RunErrors errors;
    private final Branches branches;
    private final @Nullable RestartedNodes restarted;

    protected RunContext(Run head, RunInput input, Journal journal, MemoryAccount memory) {
        this.memory = memory;
        restored = new RestoredSteps(memory, this);
        this.head = head;
        this.input = input;
        writer = new JournalWriter(journal, lock, input.context().version().flowId());
        errors = new RunErrors(head.id(), lock);
        branches = new Branches(this);
        Restart restart = input.origin().restart();
        restarted = restart == null ? null : new RestartedNodes(this, restart);
    }

    /** The account as it is now. */
    public abstract User account();

    /** Stores the journal's buffer. */
    public abstract void commit();

    protected abstract Scripts scripts();

    /** For a step that has not been done. */
    protected abstract EffectExecutor executor(FramePosition position, String step);

    /** Throws a {@link Stop} if no further work may start here. */
    public void checkpoint(FramePosition position) {
        if (lock.call(() -> writer.journal().isFull())) throw new Stop(Stop.JOURNAL_FULL);
    }

    /** Wraps a call together with its journal entry. */
    protected <T> T aroundCall(Supplier<T> call) {
        return call.get();
    }

    /** Wraps the work that is done while the {@code oneAtATime} key of that position is held. */
    protected <T> T aroundKey(FramePosition position, Supplier<T> body) {
        return body.get();
    }

    /** Leaves this server, to be resumed when it has more memory free. */
    protected RunLock.Closed giveWay() {
        return lock.close();
    }

    protected TextListener liveText(FramePosition position) {
        return TextListener.NOBODY;
    }

    /** An action with its logs off has been entered. */
    protected void onLogsOff(FlowContext context) {}

    protected void onResponse(Event.Responded response) {}

    /** Whether branches must not take turns where memory is short. */
    protected boolean needsAllThreads() {
        return false;
    }

    /** A branch has begun (1) or stopped (-1) working. The run's lock is held. */
    protected void onBranchCount(int change) {}

    /** Every branch is in a long wait, the first of which ends then. The run's lock is held. */
    protected void onAllWaiting(Instant until) {}

    public void onSaved(List<Change> changes) {
        saves.note(changes);
    }

    /** Takes in an entry that an earlier server committed. Needs the run's lock. */
    protected void restore(JournalReader reader, StoredEntry stored, Entry entry) {
        writer.journal().restore(stored, entry);
        restored.add(reader, stored, entry);
        if (restarted != null) restarted.restore(entry);
        onSaved(entry.allChanges());
        entry.allDeltas().forEach(staged -> saves.note(staged.scope(), staged.delta()));
    }

    /** Frees what its journal holds, once it goes no further here. */
    public final void close() {
        var _ = lock.callEvenIfClosed(() -> {
            writer.journal().close();
            return true;
        });
    }

    /** Runs its action, and says how that ended. */
    protected final Event.RunFinished interpret() {
        try {
            Failure.Info refusal = origin().refusal();
            if (refusal != null) throw new Failure(refusal);
            Frame frame = new RunFrame(this, root());
            Assignment assignment = origin().assignment();
            Arguments returned = assignment != null
                    ? assignment.carryOut(frame, input.context(), input.params())
                    : ListsItems.Request.in(origin())
                            .map(poll -> poll.carryOut(frame))
                            .orElseGet(() -> input.context().action().call(frame, input.context(), input.params()));
            if (restarted != null && restarted.endsAtStep()) return restarted.afterStep();
            return new Event.RunFinished(Run.Status.SUCCEEDED.toString(), RunResults.of(returned, input), null);
        } catch (StackOverflowError _) {
            return RunErrors.failed(Failure.limit("Nodes and calls are nested too deeply to run."));
        } catch (RuntimeException e) {
            return restarted != null && e instanceof Stop stop && stop.by().equals(Stop.AFTER_STEP)
                    ? restarted.afterStep()
                    : errors.ending(e);
        }
    }

    public final FramePosition root() {
        return new FramePosition(input.context(), "", null, null, null, requireNonNullElse(origin().retries(), 0));
    }

    /** What its new ids and {@code $run} follow from. A fork or a restart keeps that of the run which it comes from. */
    public final UUID seed() {
        return origin().seed().orElse(id());
    }

    /** Whom it does everything as. */
    public final User caller() {
        Guest guest = origin().guest();
        return guest == null ? account() : guest.withRolesOf(account());
    }

    public final boolean isInOwnFlow(FlowContext context) {
        return context.version().flowId().equals(input.context().version().flowId());
    }

    /** Whoever starts a run can change the approvals of its own flow only. */
    public final RunPolicy policyIn(FlowContext context) {
        return isInOwnFlow(context) ? origin().policy() : origin().policy().with(ApprovalRange.AS_BUILT);
    }

    final Scripts scripts(FramePosition position, EffectExecutor executor) {
        Scripts journaled = scripts()
                .forStep((job, code) -> executor.evaluate(RequestDescriptions.code(job), code), secret -> {
                    SigningSecrets.requireNamedIn(position.context().flow(), secret);
                    // A replay has no secrets. Where it signs something new, any key will do that is also hex and
                    // Base64.
                    var key = new AtomicReference<>(new byte[] {'0', '0', '0', '0'});
                    executor.ifLive(live -> key.set(live.service(Secrets.class).signingKey(secret)));
                    return requireNonNull(key.get());
                });
        return origin().format() == RunFormat.V1 ? journaled.inexact() : journaled;
    }

    /** Its part in a chat, if that name in that scope is the chat's data source. */
    final Optional<ChatContext> chat(VariableScope variables, String name) {
        return Optional.ofNullable(origin().chat())
                .filter(chat -> variables.path().isEmpty() && chat.messages().equals(name));
    }

    final List<ModelOverride> overridesAt(FramePosition position) {
        return origin().mode() instanceof Rehearsal rehearsal
                ? rehearsal.overrides().stream()
                        .filter(override -> override.holdsAt(position.path()))
                        .toList()
                : List.of();
    }

    public final UUID id() {
        return head.id();
    }

    /** Its summary as it was when this server took it up. */
    public final Run head() {
        return head;
    }

    public final RunInput input() {
        return input;
    }

    public final RunOrigin origin() {
        return input.origin();
    }

    public final MemoryAccount memory() {
        return memory;
    }

    public final RunLock lock() {
        return lock;
    }

    public final JournalWriter writer() {
        return writer;
    }

    public final RunErrors errors() {
        return errors;
    }

    public final Branches branches() {
        return branches;
    }

    public final RestoredSteps restored() {
        return restored;
    }

    public final @Nullable RestartedNodes restarted() {
        return restarted;
    }

    /** Needs the run's lock. */
    final Set<String> approvedValues() {
        lock.requireHeld();
        return approvedValues;
    }

    final RunSaves saves() {
        return saves;
    }
}
