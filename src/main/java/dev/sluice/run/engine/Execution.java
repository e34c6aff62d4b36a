package dev.sluice.run.engine;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Change;
import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.Library;
import dev.sluice.flow.Stop;
import dev.sluice.flow.local.Handover;
import dev.sluice.model.TextListener;
import dev.sluice.model.Usage;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** One run, for as long as this server is running it. */
public final class Execution {
    /** Stops a run whose journal is full. No frame has this path. */
    private static final String FULL = ":full";

    private static final int MAX_DEPTH = 5;

    private final Run head;
    private final Start start;
    private final Host host;
    private final Place root;
    private final Recorder recorder;
    private final Branches branches;
    private final Past past = new Past();
    private final Interrupts interrupts = new Interrupts();
    private final Set<String> savedIds = new HashSet<>();
    private final CompletableFuture<Run> answer = new CompletableFuture<>();
    private final CompletableFuture<Run> ended = new CompletableFuture<>();
    private final CompletableFuture<Event.Responded> response = new CompletableFuture<>();
    private final Set<Execution> children = ConcurrentHashMap.newKeySet();
    private int depth;
    private Duration idle = Duration.ZERO;
    private volatile boolean keepsLog = true;

    private Execution(Run head, Start start, Host host) {
        this.head = head;
        this.start = start;
        this.host = host;
        UUID flow = start.context().version().flowId();
        root = new Place(start.context(), "", null, null, null);
        recorder = new Recorder(
                new Journal(head, new Journal.Owners(flow, start.caller().id(), host.serverId())),
                host.gates().database(),
                flow);
        branches = new Branches(recorder, this::announce);
    }

    public static Execution begin(Start start, Host host) {
        return begin(start, host, null, 0);
    }

    /** A run that this one starts. Nothing of it is stored yet. */
    Execution child(Context context, Handover params) {
        if (depth == MAX_DEPTH) throw Failure.limit("Runs can start runs at most %d deep.".formatted(MAX_DEPTH));
        return begin(
                new Start(start.caller(), context, params, "the flow " + head.flow(), null), host, id(), depth + 1);
    }

    void launch(Execution child, DSLContext transaction, CompletableFuture<Boolean> stored) {
        child.recorder.journal().commit(transaction);
        children.add(child);
        var _ = child.ended.whenComplete((_, _) -> children.remove(child));
        if (interrupts.isCancelled()) child.cancel();
        host.children().launch(child, stored);
    }

    private static Execution begin(Start start, Host host, @Nullable UUID parent, int depth) {
        Instant now = Ids.now();
        Library.Version version = start.context().version();
        var head = new Run(
                Ids.at(now),
                version.flow().name(),
                start.context().action().name(),
                version.isDraft() ? null : version.number(),
                start.caller().name(),
                parent,
                start.trigger(),
                Run.Status.RUNNING,
                now,
                null,
                null,
                null,
                Usage.NONE,
                List.of());
        var run = new Execution(head, start, host);
        run.depth = depth;
        run.recorder.note(
                run.root,
                new Event.RunStarted(
                        start.params(),
                        start.request(),
                        version.isDraft() ? ShapeWriter.write(version.flow()) : null,
                        start.context().library().revision(),
                        depth));
        if (!start.context().action().logs()) run.keepNoLog();
        return run;
    }

    /** Takes a run over. It is ours once {@link #store} has succeeded. */
    public static Execution resume(Run head, Start start, List<Entry> entries, Host host) {
        var run = new Execution(head, start, host);
        for (Entry entry : entries) {
            run.recorder.journal().restore(entry);
            run.past.add(entry);
            run.noteSaved(requireNonNullElse(entry.changes(), List.of()));
            switch (entry.asEvent().orElse(null)) {
                case Event.RunStarted started -> run.depth = started.depth();
                case Event.RunResumed resumed -> run.idle = Duration.ofMillis(resumed.idleMs());
                case Event.LogsOff _ -> run.keepsLog = false;
                case null, default -> {}
            }
        }
        run.idle = run.idle.plus(Duration.between(entries.getLast().at(), Instant.now()));
        run.recorder.note(run.root, new Event.RunResumed(run.idle.toMillis()));
        return run;
    }

    /** Commits what there is, so that the run can be found and outlives this server. */
    public void store() {
        try {
            recorder.commit();
        } catch (Lost _) {
            throw unavailable();
        }
    }

    /** Runs it to its end, on the calling thread. */
    public void run() {
        finish(() -> start.context().action().call(new RunFrame(this, root), start.context(), start.params()));
    }

    /** Ends it without running it. */
    public void fail(Failure failure) {
        finish(() -> {
            throw failure;
        });
    }

    private void finish(Supplier<Handover> work) {
        try {
            Event.RunFinished outcome = outcome(work);
            Run run = recorder.locked(() -> {
                try {
                    recorder.note(root, outcome);
                } catch (Failure tooLarge) {
                    recorder.note(root, failed(tooLarge));
                }
                if (keepsLog) recorder.commit();
                else recorder.commitWith(_ -> {}, recorder.journal()::erase);
                return recorder.journal().summary();
            });
            answer.complete(run);
            ended.complete(run);
        } catch (Lost _) {
            interrupts.cancel();
        } finally {
            if (!ended.isDone())
                Stream.of(answer, ended).forEach(future -> future.completeExceptionally(unavailable()));
        }
    }

    private Event.RunFinished outcome(Supplier<Handover> work) {
        try {
            return new Event.RunFinished(
                    Run.Status.SUCCEEDED.toString(), work.get().toJson(), null);
        } catch (StackOverflowError _) {
            return failed(Failure.limit("Nodes and calls are nested too deeply to run."));
        } catch (RuntimeException e) {
            return switch (recorder.explained(e)) {
                case Failure failure -> failed(failure);
                case Stop stop
                when stop.isCancel() -> new Event.RunFinished(Run.Status.CANCELLED.toString(), null, null);
                case Stop _ ->
                    failed(Failure.limit("A run's log can hold at most %d MB. Split the work over several runs."
                            .formatted(Journal.MAX_MB)));
                case RuntimeException other -> throw other;
            };
        }
    }

    private static Event.RunFinished failed(Failure failure) {
        return new Event.RunFinished(Run.Status.FAILED.toString(), null, failure.info());
    }

    private Failure unavailable() {
        return new Failure(
                Failure.UNAVAILABLE,
                "This server could not finish the run %s. If it had begun to act, it will be resumed.".formatted(id()));
    }

    private void announce(Event event) {
        recorder.note(root, event);
        recorder.commit();
        if (event instanceof Event.RunWaiting)
            answer.complete(recorder.journal().summary());
    }

    /** Blocks until the run has ended or starts to wait. */
    public Run answer() {
        try {
            return answer.join();
        } catch (CompletionException _) {
            throw unavailable();
        }
    }

    /** Blocks like {@link #answer}, or until a respond node has answered before that. */
    public Optional<Event.Responded> response() {
        CompletableFuture.anyOf(response, answer).handle((_, _) -> true).join();
        return Optional.ofNullable(response.getNow(null));
    }

    /** Fails if this server has let go of the run. */
    public CompletableFuture<Run> ended() {
        return ended;
    }

    public void cancel() {
        interrupts.cancel();
        children.forEach(Execution::cancel);
    }

    /** Stops as a crash would: the run stays as it was at its last commit. */
    public void abandon() {
        recorder.lose();
        interrupts.cancel();
    }

    public void watch(Watcher watcher) {
        recorder.watchers().add(watcher);
    }

    public void unwatch(Watcher watcher) {
        recorder.watchers().remove(watcher);
    }

    public Run asStarted() {
        return head;
    }

    public UUID id() {
        return head.id();
    }

    /** Throws a {@link Stop} if no further work may start here. */
    void checkpoint(Place place) {
        if (interrupts.isCancelled()) throw new Stop(Stop.CANCELLED);
        if (recorder.journal().isFull()) throw new Stop(FULL);
        Limit limit = place.limit() == null ? null : place.limit().tightest();
        if (limit != null && activeTime().compareTo(limit.deadline()) >= 0) throw new Stop(limit.path());
    }

    Duration activeTime() {
        return Duration.between(head.startedAt(), Instant.now()).minus(idle);
    }

    TextListener liveText(Place place) {
        Consumer<@Nullable String> tell = piece -> recorder.watchers()
                .forEach(watcher ->
                        watcher.heard(new Watcher.Text(recorder.otherFlow(place), place.path(), place.node(), piece)));
        return new TextListener() {
            @Override
            public void text(String piece) {
                tell.accept(piece);
            }

            @Override
            public void withdraw() {
                tell.accept(null);
            }
        };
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

    Set<String> savedIds() {
        return savedIds;
    }

    Start start() {
        return start;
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
