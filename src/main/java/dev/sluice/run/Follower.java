package dev.sluice.run;

import dev.sluice.run.engine.Execution;
import dev.sluice.run.engine.Watcher;
import dev.sluice.run.journal.Batch;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A run's events as they happen. A run on this server hands over each commit, and its text token by token; for one
 * on another, the journal is read again every so often.
 */
public final class Follower implements Watcher, AutoCloseable {
    private static final Duration LOOK_AGAIN = Duration.ofMillis(500);

    /** Bounded, for the sake of a reader who has stalled. A commit that finds no room is read from the journal. */
    private final BlockingQueue<Object> news = new LinkedBlockingQueue<>(10_000);

    private final RunLog log;
    private final @Nullable Execution local;
    private final Set<String> speaking = new HashSet<>();
    private int seen;
    private boolean caughtUp;
    private boolean ended;

    /** @param after the {@code seq} of the last event that the reader has */
    public Follower(RunLog log, int after, @Nullable Execution local) {
        this.log = log;
        this.local = local;
        seen = after;
        if (local != null) local.watch(this);
    }

    /** For a run that has committed nothing yet, so that every event will be handed over. */
    static Follower fromStart(RunLog log, Execution run) {
        var follower = new Follower(log, 0, run);
        follower.caughtUp = true;
        return follower;
    }

    @Override
    public void committed(Batch batch) {
        news.offer(batch);
    }

    @Override
    public void heard(Text text) {
        news.offer(text);
    }

    public UUID runId() {
        return log.id();
    }

    public boolean hasEnded() {
        return ended;
    }

    /** The next events. After a short wait there may be none. */
    public List<JsonNode> next() throws InterruptedException {
        Object item = caughtUp ? news.poll(LOOK_AGAIN.toMillis(), TimeUnit.MILLISECONDS) : null;
        if (item instanceof Text text) return spoken(text);
        if (item instanceof Batch batch && batch.firstSeq() <= seen + 1) return take(batch.entries());
        if (item == null && caughtUp && local != null && !local.ended().isDone()) return List.of();
        return stored();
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
            if ("model.replied".equals(entry.event())) speaking.remove(entry.path());
            if (entry.seq() <= seen) continue;
            seen = entry.seq();
            log.event(entry).ifPresent(events::add);
        }
        return events;
    }

    private List<JsonNode> spoken(Text text) {
        ObjectNode event =
                Json.object().put("type", "text.delta").put("node", text.node()).put("path", text.path());
        if (text.piece() == null)
            return speaking.remove(text.path()) ? List.of(event.put("type", "text.withdrawn")) : List.of();
        speaking.add(text.path());
        return List.of(event.put("text", text.piece()));
    }

    @Override
    public void close() {
        if (local != null) local.unwatch(this);
    }
}
