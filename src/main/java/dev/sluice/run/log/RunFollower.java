package dev.sluice.run.log;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.run.ownership.Runner;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryScope;
import dev.sluice.value.memory.Sizes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A run's events as they happen, on whichever server. What is not broadcast in time is read from the journal. */
public final class RunFollower implements AutoCloseable {
    private static final Duration MAX_WAIT = Duration.ofMillis(500);
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    /** For the sake of a reader who has stalled. A commit that finds no room is read from the journal. */
    private static final int MAX_QUEUED_BYTES = 2 << 20;

    /** How much it decodes at a time, so that it neither holds much nor keeps a core for long. */
    private static final int BYTES_AT_A_TIME = 64 << 10;

    private final BlockingQueue<RunBroadcaster.News> news = new LinkedBlockingQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final MemoryScope memory = Memory.current();
    private final Consumer<RunBroadcaster.News> listener = this::enqueue;
    private final RunLog log;
    private final RunBroadcaster broadcaster;
    private final Runner runner;

    private final FollowedText text = new FollowedText();

    private Instant askAt = Instant.MIN;

    /** When to poll the journal. Soon at first, as another server broadcasts nothing until it has been asked to. */
    private Instant lookAt = Instant.now();

    private int seen;

    /** The end of the commit that is being read from the journal. */
    private int readUpTo;

    /** The memory of the updates that its reader has now. */
    private long handedOut;

    private boolean caughtUp;
    private boolean ended;

    /** @param after the {@code seq} of the last event that the reader has */
    RunFollower(RunLog log, int after, RunBroadcaster broadcaster, Runner runner) {
        this.log = log;
        this.broadcaster = broadcaster;
        this.runner = runner;
        seen = after;
        broadcaster.follow(log.id(), listener);
    }

    /** For a run that has committed nothing yet, so that every event will be handed over. */
    RunFollower fromStart() {
        caughtUp = true;
        return this;
    }

    /** It is also given what has been written so far of a reply that is under way. */
    RunFollower withTextSoFar() {
        broadcaster.askToRepeat(runId());
        return this;
    }

    public Run summary() {
        return log.summary();
    }

    public UUID runId() {
        return log.id();
    }

    /** Also true when this server is stopping and no longer has the run: the reader goes on at another. */
    public boolean hasEnded() {
        return ended
                || (runner.isStopping()
                        && caughtUp
                        && news.isEmpty()
                        && runner.here(runId()).isEmpty());
    }

    private void enqueue(RunBroadcaster.News item) {
        if (queuedBytes.get() > MAX_QUEUED_BYTES) return;
        queuedBytes.addAndGet(item.weight());
        memory.adjust(item.weight());
        news.add(item);
    }

    /** The next updates. After a short wait there may be none. */
    public List<RunUpdate> next() throws InterruptedException {
        memory.give(handedOut);
        handedOut = 0;
        List<RunUpdate> updates;
        try (var _ = Memory.scope()) {
            updates = find();
            // Whoever sends them on makes a copy.
            long size = Sizes.of(updates);
            Memory.take(size);
            handedOut = 2 * size;
        } catch (Failure failure) {
            if (!failure.code().equals(Failure.CONFLICT) || !log.isErased()) throw failure;
            // It has just been erased, which the next look will find.
            caughtUp = false;
            return List.of();
        }
        memory.adjust(handedOut);
        return updates;
    }

    private List<RunUpdate> find() throws InterruptedException {
        boolean elsewhere = runner.here(runId()).isEmpty();
        if (Instant.now().isAfter(askAt)) {
            if (elsewhere) broadcaster.askFor(runId());
            if (text.takeGap()) broadcaster.askToRepeat(runId());
            askAt = Instant.now().plus(POLL_INTERVAL);
        }
        if (!caughtUp) return stored();
        if (seen < readUpTo) return committed();
        Memory.account().settle();
        RunBroadcaster.News item = news.poll(MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        if (item == null && (!elsewhere || Instant.now().isBefore(lookAt))) return List.of();
        lookAt = Instant.now().plus(POLL_INTERVAL);
        if (item == null) return stored();
        queuedBytes.addAndGet(-item.weight());
        memory.give(item.weight());
        return switch (item) {
            case RunBroadcaster.News.Text piece -> text.take(piece);
            case RunBroadcaster.News.Commit(int firstSeq, int lastSeq, List<byte[]> events)
            when events != null && firstSeq <= seen + 1 ->
                take(events.stream().map(json -> Json.read(json, Entry.class)).toList(), lastSeq);
            case RunBroadcaster.News.Commit commit -> {
                readUpTo = commit.lastSeq();
                yield seen < readUpTo ? committed() : List.of();
            }
        };
    }

    /** Reads no further than that commit, as a later one could hold a reply whose pieces of text are still in the queue. */
    private List<RunUpdate> committed() {
        List<StoredEntry> entries = log.someEntries(seen).stream()
                .filter(entry -> entry.seq() <= readUpTo)
                .toList();
        if (!entries.isEmpty()) return take(entries);
        readUpTo = 0;
        return stored();
    }

    private List<RunUpdate> stored() {
        List<StoredEntry> entries = log.someEntries(seen);
        caughtUp = false;
        if (!entries.isEmpty()) return take(entries);
        // If it has ended, the journal that is read after that is all there will ever be.
        Run run = log.summary();
        caughtUp = !run.status().hasEnded() || log.someEntries(seen).isEmpty();
        if (!run.status().hasEnded() || !caughtUp) return List.of();
        ended = true;
        return log.isErased() ? List.of(new RunUpdate.EndedWithoutLog(run.status(), run.result())) : List.of();
    }

    private List<RunUpdate> take(List<StoredEntry> entries) {
        List<Entry> events = new ArrayList<>();
        int last = seen;
        long bytes = 0;
        for (StoredEntry entry : entries) {
            if (bytes > BYTES_AT_A_TIME) break;
            last = entry.seq();
            if (!entry.isEvent()) continue;
            events.add(log.decode(entry));
            bytes += entry.length();
        }
        return take(events, last);
    }

    private List<RunUpdate> take(List<Entry> events, int lastSeq) {
        List<RunUpdate> updates = new ArrayList<>();
        for (Entry entry : events) {
            ended |= entry.is(Event.RunFinished.class);
            if (entry.seq() <= seen) continue;
            if (entry.is(Event.ModelReplied.class)) text.replied(entry.path());
            // The reply that was in flight is asked for again.
            if (entry.is(Event.RunResumed.class)) updates.addAll(text.withdrawAll());
            log.read(entry).ifPresent(updates::add);
        }
        seen = Math.max(seen, lastSeq);
        return updates;
    }

    @Override
    public void close() {
        broadcaster.unfollow(runId(), listener);
    }
}
