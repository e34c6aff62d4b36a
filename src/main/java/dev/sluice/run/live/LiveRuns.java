package dev.sluice.run.live;

import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.ChatHistory;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.InMemoryJournal;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.value.Ids;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Begins, queues and resumes runs. */
public final class LiveRuns {
    /** Its parent takes an awaited worker up at once, and the queue only steps in if that has failed. */
    private static final Duration HEAD_START = Duration.ofSeconds(10);

    private static final int SMALL_EVENT = 2 << 10;
    private static final int QUEUED_BYTES = 4 << 10;

    private LiveRuns() {}

    /** For one that will only be queued, and is in memory no longer than the current scope. */
    public static LiveRun begin(RunInput given, RunServices services) {
        Memory.take(QUEUED_BYTES);
        LiveRun run = begin(given, services, Memory.account());
        Memory.current().closeWith(run::close);
        return run;
    }

    /** Nothing of it is stored yet. */
    public static LiveRun begin(RunInput given, RunServices services, MemoryAccount memory) {
        User account = given.account();
        FlowContext context = given.context();
        // The zone is recorded, so that a change of it reaches no run that has begun and no replay.
        RunOrigin origin = given.origin().timeZone() != null
                ? given.origin()
                : given.origin().in(services.zones().of(account));
        Instant now = Ids.now();
        LiveRun run = open(
                Run.begun(Ids.at(now), context, account, origin, now),
                new RunInput(account, context, given.params(), origin),
                services,
                memory,
                historyOf(given));
        run.note(new Event.RunStarted(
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
                given.params(),
                origin,
                context.version().isDraft() ? ShapeWriter.write(context.flow()) : null,
                context.catalog().revision()));
        if (!context.action().logs()) run.onLogsOff(context);
        else
            InputSnippet.of(given)
                    .ifPresent(
                            text -> run.lock().run(() -> run.writer().journal().describeInput(text)));
        return run;
    }

    /** @param history for a turn of a chat that has just begun */
    private static LiveRun open(
            Run head, RunInput input, RunServices services, MemoryAccount memory, @Nullable ChatHistory history) {
        RunOrigin origin = input.origin();
        var owners = new Journal.Owners(
                input.context().version().flowId(),
                input.account().id(),
                origin.automation(),
                origin.conversation(),
                origin.isPrivate(),
                services.cluster().serverId());
        InMemoryJournal inMemory =
                origin.mode().isStored() ? null : services.inMemoryJournals().open(head, owners);
        return new LiveRun(head, input, new Journal(head, owners, memory, inMemory, history), services, memory);
    }

    private static @Nullable ChatHistory historyOf(RunInput input) {
        UUID conversation = input.origin().liveConversation();
        if (conversation == null) return null;
        List<TrackedObject> messages = input.params()
                .objects()
                .get(requireNonNull(input.origin().chat()).messages());
        return messages == null || messages.isEmpty() ? null : new ChatHistory(conversation, messages);
    }

    /** Begins a run with a copy of another's journal so far. It goes on from there when it is taken from the queue. */
    public static LiveRun fork(RunInput input, List<Entry> entries, Event.RunForked fork, RunServices services) {
        LiveRun run = begin(input, services);
        Instant now = Instant.now();
        run.lock()
                .run(() -> entries.stream()
                        .skip(1)
                        .forEach(entry -> run.writer().journal().append(entry.copiedAt(now), null)));
        run.note(fork);
        return run;
    }

    /**
     * Takes a run over. It is this server's once {@link LiveRun#store} has succeeded.
     *
     * @param first the journal's first entry, which has been read for the input
     */
    public static LiveRun resume(
            Run head, RunInput input, Entry first, JournalReader journal, RunServices services, MemoryAccount memory) {
        LiveRun run = open(head, input, services, memory, null);
        var idle = new IdleTime(head.startedAt());
        run.lock()
                .run(() -> journal.stored(1).forEach(stored -> {
                    try (var _ = Memory.scope()) {
                        Entry entry = stored.seq() == 1 ? first : journal.decode(stored, Entry.class);
                        run.restore(journal, stored, entry);
                        idle.add(entry);
                    }
                }));
        return resumed(run, idle.untilNow());
    }

    /** Like {@link #resume}, only to end it. */
    public static LiveRun resumeUnread(
            Run head, RunInput input, JournalReader journal, RunServices services, MemoryAccount memory) {
        LiveRun run = open(head, input, services, memory, null);
        run.lock()
                .run(() -> journal.stored(1).forEach(stored -> {
                    // These say whether it keeps a log, and what its agents have used.
                    if (stored.isEvent() && stored.length() <= SMALL_EVENT && stored.seq() > 1)
                        run.restoreEvent(stored, journal.decode(stored, Entry.class));
                    run.writer().journal().skipTo(stored.seq());
                }));
        return resumed(run, Duration.ZERO);
    }

    private static LiveRun resumed(LiveRun run, Duration idle) {
        run.resume(idle);
        run.note(
                run.head().status() == Run.Status.RUNNING
                        ? new Event.RunResumed(idle.toMillis())
                        : new Event.RunContinued(idle.toMillis()));
        return run;
    }

    /** The time that counts towards no time limit. A sleep counts, and what a run waits for a server beyond that doesn't. */
    private static final class IdleTime {
        private long idleMs;
        private Instant idleSince;

        IdleTime(Instant start) {
            idleSince = start;
        }

        void add(Entry entry) {
            idleSince = entry.at();
            switch (entry.isNote() ? entry.asEvent().orElse(null) : null) {
                case Event.RunWaiting waiting -> idleSince = waiting.until();
                case Event.RunContinued continued -> idleMs = continued.idleMs();
                case Event.RunResumed resumed -> idleMs = resumed.idleMs();
                case Event.RunForked fork -> idleMs = -fork.activeMs();
                case null, default -> {}
            }
        }

        Duration untilNow() {
            return Duration.ofMillis(idleMs
                    + Math.max(0, Duration.between(idleSince, Instant.now()).toMillis()));
        }
    }

    /** For runs of one kind that have just been begun. They exist if and only if the transaction commits. */
    public static void queue(DSLContext transaction, List<LiveRun> runs) {
        if (runs.isEmpty()) return;
        List<LiveRun> reserving =
                runs.stream().filter(run -> run.keys().needsReservation()).toList();
        transaction.batched(batch -> reserving.forEach(run -> run.keys().reserve(batch.dsl())));
        transaction.batched(batch -> runs.forEach(run -> run.committer().commitIn(batch.dsl(), new Event.RunQueued())));
        RunOrigin first = runs.getFirst().origin();
        Assignment.Work work = first.work();
        if (work != null)
            runs.forEach(run -> new WorkerStore(transaction)
                    .add(run.id(), requireNonNull(run.origin().assignment())));
        RunTasks.add(
                transaction,
                RUNS.ID.eq(DSL.any(runs.stream().map(LiveRun::id).toArray(UUID[]::new))),
                Instant.now().plus(work != null && work.isAwaited() ? HEAD_START : Duration.ZERO),
                RunTasks.Lane.of(first));
    }
}
