package dev.sluice.run.engine;

import static dev.sluice.store.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Guest;
import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Library;
import dev.sluice.flow.Origin;
import dev.sluice.flow.Stop;
import dev.sluice.flow.local.Handover;
import dev.sluice.model.Usage;
import dev.sluice.policy.Policy;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One run, for as long as this server is running it. */
public final class Execution {
    /** An automation's run that does nothing for this long, and is not waiting, is failed. */
    public static final Duration STALL_TIME = Duration.ofMinutes(10);

    /** Stops a run whose journal is full. No frame has this path. */
    private static final String FULL = ":full";

    private final Run head;
    private final Start start;

    private final Host host;
    private final Place root;
    private final Recorder recorder;
    private final Tenure tenure;
    private final Branches branches;
    private final Past past = new Past();
    private final Interrupts interrupts = new Interrupts();
    private final Set<String> savedIds = new HashSet<>();
    private final CompletableFuture<Event.Responded> response = new CompletableFuture<>();
    private final AtomicReference<CountDownLatch> bell = new AtomicReference<>(new CountDownLatch(1));

    /** As they were at the last checkpoint. */
    private volatile User account;

    private Duration idle = Duration.ZERO;
    private volatile boolean keepsLog = true;

    private Execution(Run head, Start start, Host host) {
        this.head = head;
        this.start = start;
        this.host = host;
        account = start.account();
        UUID flow = start.context().version().flowId();
        Origin origin = start.origin();
        root = new Place(start.context(), "", null, null, null, requireNonNullElse(origin.retries(), 0));
        var owners = new Journal.Owners(
                flow,
                start.account().id(),
                origin.automation(),
                origin.conversation(),
                origin.isPrivate(),
                host.serverId());
        recorder = new Recorder(
                new Journal(head, owners, origin.isIncognito() ? host.memos().open(head, owners) : null),
                host.gates().database(),
                flow);
        Optional.ofNullable(origin.chat())
                .filter(chat -> chat.conversation() != null)
                .ifPresent(chat -> recorder.alongside((sql, batch) -> host.secretary()
                        .record(
                                sql,
                                chat,
                                recorder.journal().summary(),
                                batch.events().stream()
                                        .map(entry -> entry.asEvent().orElseThrow())
                                        .toList())));
        tenure = new Tenure(head.id(), root, recorder, interrupts);
        branches = new Branches(recorder, due -> tenure.restUntil(due, Tasks.Lane.of(origin)));
        host.observers().forEach(observer -> observer.watch(head, start).ifPresent(this::watch));
    }

    /** Nothing of it is stored yet. */
    public static Execution begin(Start start, Host host) {
        Instant now = Ids.now();
        Library.Version version = start.context().version();
        var head = new Run(
                Ids.at(now),
                version.flow().name(),
                start.context().action().name(),
                version.isDraft() ? null : version.number(),
                start.account().name(),
                start.origin().parent(),
                start.origin().trigger(),
                Run.Status.RUNNING,
                now,
                null,
                null,
                null,
                Usage.NONE,
                List.of());
        var run = new Execution(head, start, host);
        run.recorder.note(
                run.root,
                new Event.RunStarted(
                        start.params(),
                        start.origin(),
                        version.isDraft() ? ShapeWriter.write(version.flow()) : null,
                        start.context().library().revision()));
        if (!start.context().action().logs()) run.keepNoLog();
        return run;
    }

    Execution child(Context context, Handover params, List<UUID> flows) {
        if (start.origin().isIncognito())
            throw Failure.permission("An incognito chat can't start a run of its own, as that would be stored.");
        Origin origin = start.origin().child("the flow " + head.flow(), id(), flows);
        if (origin.refusal() != null) throw new Failure(origin.refusal());
        return begin(new Start(start.account(), context, params, origin), host);
    }

    /** Leaves runs of one kind that have just been begun to the queue. They exist if and only if the transaction commits. */
    public static void queue(DSLContext transaction, List<Execution> runs) {
        if (runs.isEmpty()) return;
        transaction.batched(batch -> runs.forEach(run -> {
            run.recorder.note(run.root, new Event.RunQueued());
            run.recorder.commitIn(batch.dsl());
        }));
        Tasks.add(
                transaction,
                RUNS.ID.eq(DSL.any(runs.stream().map(Execution::id).toArray(UUID[]::new))),
                Instant.now(),
                Tasks.Lane.of(runs.getFirst().start.origin()));
    }

    /** Takes a run over. It is ours once {@link #store} has succeeded. */
    public static Execution resume(Run head, Start start, List<Entry> entries, Host host) {
        var run = new Execution(head, start, host);
        Instant idleSince = head.startedAt();
        for (Entry entry : entries) {
            run.recorder.journal().restore(entry);
            run.past.add(entry);
            run.noteSaved(requireNonNullElse(entry.changes(), List.of()));
            if (entry.event() != null) run.recorder.watchers().forEach(watcher -> watcher.restored(entry));
            idleSince = entry.at();
            switch (entry.asEvent().orElse(null)) {
                // A sleep counts towards a time limit. Only what a run waits for a server beyond that doesn't.
                case Event.RunWaiting(Instant until) -> idleSince = until;
                case Event.RunContinued(long idleMs) -> run.idle = Duration.ofMillis(idleMs);
                case Event.RunResumed(long idleMs) -> run.idle = Duration.ofMillis(idleMs);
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
        stored(recorder::commit);
    }

    /** In one transaction with that work. If the work throws, nothing is stored. */
    public void store(Consumer<DSLContext> with) {
        stored(() -> recorder.commitWith(with, _ -> {}));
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
        Failure.Info refusal = start.origin().refusal();
        if (refusal != null) return fail(new Failure(refusal));
        return finish(() -> outcome(
                () -> start.context().action().call(new RunFrame(this, root), start.context(), start.params())));
    }

    /** Ends it without running it. */
    public Optional<Run> fail(Failure failure) {
        return finish(() -> failed(failure));
    }

    public Optional<Run> skip(String why) {
        return finish(() -> skipped(why));
    }

    /** Records a run that has just been begun as one that never ran. */
    public void skip(DSLContext transaction, String why) {
        recorder.note(root, skipped(why));
        recorder.commitIn(transaction);
    }

    private Event.RunFinished skipped(String why) {
        recorder.locked(() -> {
            recorder.note(root, new Event.Warning(why));
            return true;
        });
        return new Event.RunFinished(Run.Status.SKIPPED.toString(), null, null);
    }

    /** Gives the run if it is stored as ended or as waiting. */
    private Optional<Run> finish(Supplier<Event.RunFinished> work) {
        try {
            Event.RunFinished outcome = work.get();
            return Optional.of(recorder.locked(() -> end(outcome)));
        } catch (Lost _) {
            if (!start.origin().isIncognito()) return tenure.rested();
            // Nobody can resume it, and its conversation must be able to go on.
            return Optional.of(recorder.lastWord(
                    root,
                    failed(new Failure(
                            Failure.UNAVAILABLE,
                            "The server could not go on, and an incognito run can't be resumed."))));
        }
    }

    private Run end(Event.RunFinished outcome) {
        try {
            recorder.note(root, outcome);
        } catch (Failure tooLarge) {
            recorder.note(root, failed(tooLarge));
        }
        Run run = recorder.journal().summary();
        UUID supervised = start.origin().hasNoCaller() ? start.origin().automation() : null;
        if (keepsLog && supervised == null) recorder.commit();
        else
            recorder.commitWith(_ -> {}, sql -> {
                if (!keepsLog) recorder.journal().erase(sql);
                if (supervised != null) host.supervisor().ended(sql, supervised, run);
            });
        return run;
    }

    private Event.RunFinished outcome(Supplier<Handover> work) {
        try {
            return new Event.RunFinished(Run.Status.SUCCEEDED.toString(), withoutTraces(work.get()), null);
        } catch (StackOverflowError _) {
            return failed(Failure.limit("Nodes and calls are nested too deeply to run."));
        } catch (RuntimeException e) {
            return switch (recorder.explained(e)) {
                case Failure failure -> failed(failure);
                case Stop stop
                when stop.isCancel() -> new Event.RunFinished(Run.Status.CANCELLED.toString(), null, null);
                case Stop stop
                when stop.by().equals(Stop.DEACTIVATED) ->
                    failed(Failure.permission("The run was stopped, as its user has been deactivated."));
                case Stop stop
                when stop.by().equals(Stop.STALLED) ->
                    failed(new Failure(
                            Failure.STALLED,
                            "Nothing happened in the run for %d minutes.".formatted(STALL_TIME.toMinutes())));
                case Stop _ ->
                    failed(Failure.limit("A run's log can hold at most %d MB. Split the work over several runs."
                            .formatted(Journal.MAX_MB)));
                case RuntimeException other -> throw other;
            };
        }
    }

    /** A message's trace has what its agent's tools saw, which the caller may not. */
    private JsonNode withoutTraces(Handover returned) {
        ObjectNode result = returned.toJson();
        returned.objects().forEach((name, objects) -> {
            if (start.context().classOf(name).filter(ClassTable::isBuiltIn).isPresent())
                result.putArray(name)
                        .addAll(objects.stream()
                                .map(held -> Json.object()
                                        .setAll(held.object().asObject())
                                        .without(MessageClass.TRACE))
                                .toList());
        });
        return result;
    }

    private static Event.RunFinished failed(Failure failure) {
        return new Event.RunFinished(Run.Status.FAILED.toString(), null, failure.info());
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

    /** Has the branches that wait for a person look for their answers. */
    public void ring() {
        bell.getAndSet(new CountDownLatch(1)).countDown();
    }

    /** It opens at the next ring. */
    CountDownLatch bell() {
        return requireNonNull(bell.get());
    }

    /** Fails it if it has no caller to give up on it, and has done nothing since then. */
    public void failIfIdleSince(Instant time) {
        if (start.origin().hasNoCaller() && recorder.activeAt().isBefore(time)) interrupts.stopAll(Stop.STALLED);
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

    public UUID id() {
        return head.id();
    }

    /** Throws a {@link Stop} if no further work may start here. */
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

    void noteSaved(List<Change> changes) {
        changes.stream().filter(change -> change.before().isNull()).forEach(change -> savedIds.add(change.id()));
    }

    void keepNoLog() {
        recorder.locked(() -> {
            if (keepsLog) recorder.note(root, new Event.LogsOff());
            keepsLog = false;
            return true;
        });
    }

    void respond(Event.Responded responded) {
        // The caller is told of a run that can be looked up, and that outlives this server.
        recorder.commit();
        response.complete(responded);
    }

    /** Its part in a chat, if that name at that level is the chat's data source. */
    Optional<Chatting> chat(Level level, String name) {
        return Optional.ofNullable(start.origin().chat())
                .filter(chat -> level.path().isEmpty() && chat.messages().equals(name));
    }

    Host host() {
        return host;
    }

    Set<String> savedIds() {
        return savedIds;
    }

    Start start() {
        return start;
    }

    User account() {
        return account;
    }

    /** Whom it does everything as. */
    User caller() {
        Guest guest = start.origin().guest();
        return guest == null ? account : guest.through(account);
    }

    Policy policy() {
        return host.policy();
    }

    Gates gates() {
        return host.gates();
    }

    Recorder recorder() {
        return recorder;
    }

    Branches branches() {
        return branches;
    }

    Interrupts interrupts() {
        return interrupts;
    }

    Past past() {
        return past;
    }
}
