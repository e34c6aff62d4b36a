package dev.sluice.run;

import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.value.Json;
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
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A run's events as they happen, on whichever server. What it is not told in time, it reads from the journal. */
public final class RunFollower implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMillis(500);
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(2);

    /** Bounded, for the sake of a reader who has stalled. A commit that finds no room is read from the journal. */
    private final BlockingQueue<RunBroadcaster.News> news = new LinkedBlockingQueue<>(10_000);

    private final Consumer<RunBroadcaster.News> ear = news::offer;
    private final RunLog log;
    private final RunBroadcaster live;
    private final Runner runner;
    private final Set<String> speaking = new HashSet<>();

    /** The replies that are whole. Text for one can still be on its way, where the journal was quicker. */
    private final Set<String> replied = new HashSet<>();

    private Instant askAt = Instant.MIN;

    /** Soon at first, for what is committed before another server has heard our asking. */
    private Instant lookAt = Instant.now();

    private int seen;
    private boolean caughtUp;
    private boolean ended;

    /** @param after the {@code seq} of the last event that the reader has */
    RunFollower(RunLog log, int after, RunBroadcaster live, Runner runner) {
        this.log = log;
        this.live = live;
        this.runner = runner;
        seen = after;
        live.follow(log.id(), ear);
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

    /** The next events. After a short wait there may be none. */
    public List<JsonNode> next() throws InterruptedException {
        boolean elsewhere = runner.here(runId()).isEmpty();
        if (elsewhere && Instant.now().isAfter(askAt)) {
            live.askFor(runId());
            askAt = Instant.now().plus(LOOK_AGAIN);
        }
        if (!caughtUp) return stored();
        RunBroadcaster.News item = news.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        if (item == null && (!elsewhere || Instant.now().isBefore(lookAt))) return List.of();
        lookAt = Instant.now().plus(LOOK_AGAIN);
        return switch (item) {
            case RunBroadcaster.News.Said(RunListener.Text text) -> spoken(text);
            case RunBroadcaster.News.Commit(int firstSeq, EntryBatch batch)
            when firstSeq <= seen + 1 -> committed(firstSeq, batch);
            case null, default -> stored();
        };
    }

    /** That commit and no later one, whose reply would overtake its own text. */
    private List<JsonNode> committed(int firstSeq, @Nullable EntryBatch batch) {
        if (batch != null) return take(batch.entries());
        if (firstSeq <= seen) return List.of();
        List<Entry> entries = log.commit(firstSeq);
        return entries.isEmpty() ? stored() : take(entries);
    }

    private List<JsonNode> stored() {
        // Asked first: if it had ended by then, the journal that is read next is all there will ever be.
        Run run = log.summary();
        List<Entry> entries = log.someEntries(seen);
        caughtUp = entries.isEmpty();
        if (!entries.isEmpty() || !run.status().hasEnded()) return take(entries);
        ended = true;
        return log.isErased()
                ? List.of(Json.object()
                        .put("type", "run.finished")
                        .put("status", run.status().toString())
                        .set("result", run.result()))
                : List.of();
    }

    private List<JsonNode> take(List<Entry> entries) {
        List<JsonNode> events = new ArrayList<>();
        for (Entry entry : entries) {
            ended |= "run.finished".equals(entry.event());
            if (entry.seq() <= seen) continue;
            seen = entry.seq();
            if ("model.replied".equals(entry.event())) {
                speaking.remove(entry.path());
                replied.add(entry.path());
            }
            // The reply that was in flight is asked for again.
            if ("run.resumed".equals(entry.event()))
                List.copyOf(speaking).forEach(path -> events.addAll(spoken(new RunListener.Text(path, null, null))));
            log.event(entry).ifPresent(events::add);
        }
        return events;
    }

    private List<JsonNode> spoken(RunListener.Text text) {
        if (replied.contains(text.path())) return List.of();
        ObjectNode event =
                Json.object().put("type", "text.delta").put("node", text.node()).put("path", text.path());
        if (text.piece() == null)
            return speaking.remove(text.path()) ? List.of(event.put("type", "text.withdrawn")) : List.of();
        speaking.add(text.path());
        return List.of(event.put("text", text.piece()));
    }

    @Override
    public void close() {
        live.unfollow(runId(), ear);
    }
}
