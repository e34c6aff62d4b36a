package dev.sluice.run.log;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.ownership.Runner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A run's events as they happen, on whichever server. What is not broadcast in time is read from the journal. */
public final class RunFollower implements AutoCloseable {
    private static final Duration MAX_WAIT = Duration.ofMillis(500);
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    /** Bounded, for the sake of a reader who has stalled. A commit that finds no room is read from the journal. */
    private final BlockingQueue<RunBroadcaster.News> news = new LinkedBlockingQueue<>(10_000);

    private final Consumer<RunBroadcaster.News> listener = news::offer;
    private final RunLog log;
    private final RunBroadcaster broadcaster;
    private final Runner runner;

    /** The paths of the replies whose text is coming in. */
    private final Set<String> streaming = new HashSet<>();

    /** The replies that are whole. Text for one can still be on its way, where the journal was quicker. */
    private final Set<String> replied = new HashSet<>();

    private Instant askAt = Instant.MIN;

    /** When to poll the journal. Soon at first, as another server broadcasts nothing until it has been asked to. */
    private Instant lookAt = Instant.now();

    private int seen;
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

    /** The next updates. After a short wait there may be none. */
    public List<RunUpdate> next() throws InterruptedException {
        boolean elsewhere = runner.here(runId()).isEmpty();
        if (elsewhere && Instant.now().isAfter(askAt)) {
            broadcaster.askFor(runId());
            askAt = Instant.now().plus(POLL_INTERVAL);
        }
        if (!caughtUp) return stored();
        RunBroadcaster.News item = news.poll(MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        if (item == null && (!elsewhere || Instant.now().isBefore(lookAt))) return List.of();
        lookAt = Instant.now().plus(POLL_INTERVAL);
        return switch (item) {
            case RunBroadcaster.News.Text(RunListener.Text text) -> textUpdate(text);
            case RunBroadcaster.News.Commit(int firstSeq, EntryBatch batch)
            when firstSeq <= seen + 1 -> committed(firstSeq, batch);
            case null, default -> stored();
        };
    }

    /** Reads only that commit, as a later one could hold a reply whose pieces of text are still in the queue. */
    private List<RunUpdate> committed(int firstSeq, @Nullable EntryBatch batch) {
        if (batch != null) return take(batch.entries());
        if (firstSeq <= seen) return List.of();
        List<Entry> entries = log.commit(firstSeq);
        return entries.isEmpty() ? stored() : take(entries);
    }

    private List<RunUpdate> stored() {
        // Asked first: if it had ended by then, the journal that is read next is all there will ever be.
        Run run = log.summary();
        List<Entry> entries = log.someEntries(seen);
        caughtUp = entries.isEmpty();
        if (!entries.isEmpty() || !run.status().hasEnded()) return take(entries);
        ended = true;
        return log.isErased() ? List.of(new RunUpdate.EndedWithoutLog(run.status(), run.result())) : List.of();
    }

    private List<RunUpdate> take(List<Entry> entries) {
        List<RunUpdate> updates = new ArrayList<>();
        for (Entry entry : entries) {
            ended |= entry.is(Event.RunFinished.class);
            if (entry.seq() <= seen) continue;
            seen = entry.seq();
            if (entry.is(Event.ModelReplied.class)) {
                streaming.remove(entry.path());
                replied.add(entry.path());
            }
            // The reply that was in flight is asked for again.
            if (entry.is(Event.RunResumed.class))
                List.copyOf(streaming)
                        .forEach(path -> updates.addAll(textUpdate(new RunListener.Text(path, null, null))));
            log.read(entry).ifPresent(updates::add);
        }
        return updates;
    }

    private List<RunUpdate> textUpdate(RunListener.Text text) {
        if (replied.contains(text.path())) return List.of();
        if (text.piece() == null)
            return streaming.remove(text.path())
                    ? List.of(new RunUpdate.TextWithdrawn(text.node(), text.path()))
                    : List.of();
        streaming.add(text.path());
        return List.of(new RunUpdate.TextDelta(text.node(), text.path(), text.piece()));
    }

    @Override
    public void close() {
        broadcaster.unfollow(runId(), listener);
    }
}
