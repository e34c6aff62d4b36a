package dev.sluice.run.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.live.RunObserver;
import dev.sluice.server.Cluster;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Brings a run's commits and text to those who follow it. A follower on another server asks for them again and again,
 * and only while one does are they sent through the database's notifications.
 */
@Component
final class RunBroadcaster implements RunObserver, AutoCloseable {
    /** An escaped character takes up to six bytes, and the rest of a message needs room too. */
    private static final int PIECE = 500;

    /** What a follower is told: a commit or a piece of text. */
    sealed interface News {
        /** About the memory that it takes. */
        default long weight() {
            return 100
                    + switch (this) {
                        case Commit commit ->
                            commit.events == null
                                    ? 0
                                    : commit.events.stream()
                                            .mapToLong(json -> json.length)
                                            .sum();
                        case News.Text(RunListener.Text text, Integer _) ->
                            2L * requireNonNullElse(text.piece(), "").length();
                    };
        }

        /** @param events the JSON of its events, if it was made here and they are small */
        record Commit(int firstSeq, int lastSeq, @Nullable List<byte[]> events) implements News {}

        /** @param offset where the piece begins in its reply, if the start of that can be asked for again */
        record Text(RunListener.Text text, @Nullable Integer offset) implements News {}
    }

    /**
     * With neither a commit nor text, it asks for them.
     *
     * @param commit its last {@code seq}
     * @param repeat it also asks for the text so far
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Message(
            UUID run,
            @Nullable Integer commit,
            News.@Nullable Text text,
            @Nullable Boolean repeat) {}

    private final Map<UUID, List<Consumer<News>>> followers = new ConcurrentHashMap<>();
    private final Map<UUID, RepliesSoFar> replies = new ConcurrentHashMap<>();
    private final Cache<UUID, Boolean> askedFor = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofSeconds(10))
            .maximumSize(100_000)
            .build();

    /** Bounded, as a run never waits for its followers. They find what is dropped in the journal. */
    private final BlockingQueue<Message> outbox = new LinkedBlockingQueue<>(100_000);

    private final Thread sender;

    RunBroadcaster(Cluster cluster) {
        cluster.onMessage(text -> PeriodicTasks.runLoggingFailure(
                "read another server's message", () -> read(Json.MAPPER.readValue(text, Message.class))));
        sender = Thread.startVirtualThread(() -> keepSending(cluster));
    }

    void follow(UUID run, Consumer<News> follower) {
        followers.merge(
                run,
                List.of(follower),
                (others, added) ->
                        Stream.concat(others.stream(), added.stream()).toList());
    }

    void unfollow(UUID run, Consumer<News> follower) {
        followers.computeIfPresent(run, (_, all) -> {
            List<Consumer<News>> others =
                    all.stream().filter(one -> !one.equals(follower)).toList();
            return others.isEmpty() ? null : others;
        });
    }

    /** Whichever other server has the run, or takes it, sends its news for the next few seconds. */
    void askFor(UUID run) {
        outbox.offer(new Message(run, null, null, null));
    }

    /** Whichever server has the run sends the replies that are being written again, from their start. */
    void askToRepeat(UUID run) {
        if (!repeat(run)) outbox.offer(new Message(run, null, null, true));
    }

    private boolean repeat(UUID run) {
        RepliesSoFar here = replies.get(run);
        if (here != null) here.repeat();
        return here != null;
    }

    @Override
    public Optional<RunListener> watch(Run run, RunInput start) {
        UUID id = run.id();
        // Only a conversation is come back to in mid-answer.
        RepliesSoFar soFar =
                start.origin().liveConversation() == null ? null : new RepliesSoFar(text -> broadcast(id, text));
        return Optional.of(new RunListener() {
            @Override
            public void committed(EntryBatch batch) {
                if (soFar != null) soFar.committed(batch);
                tell(id, new News.Commit(batch.firstSeq(), batch.lastSeq(), batch.eventsAsJson()));
                if (askedFor.getIfPresent(id) != null) outbox.offer(new Message(id, batch.lastSeq(), null, null));
            }

            @Override
            public void heard(Text text) {
                if (soFar == null) broadcast(id, new News.Text(text, null));
                else {
                    replies.put(id, soFar);
                    soFar.add(text);
                }
            }

            @Override
            public void left() {
                if (soFar != null) replies.remove(id, soFar);
            }
        });
    }

    private void broadcast(UUID run, News.Text news) {
        tell(run, news);
        if (askedFor.getIfPresent(run) == null) return;
        RunListener.Text text = news.text();
        String whole = text.piece();
        if (whole == null) {
            outbox.offer(new Message(run, null, news, null));
            return;
        }
        for (int from = 0; from < whole.length(); ) {
            String piece = Texts.head(whole.substring(from, Math.min(whole.length(), from + PIECE + 1)), PIECE);
            var part = new News.Text(
                    new RunListener.Text(text.path(), text.node(), piece),
                    news.offset() == null ? null : news.offset() + from);
            outbox.offer(new Message(run, null, part, null));
            from += piece.length();
        }
    }

    private void read(Message message) {
        if (message.commit() != null) tell(message.run(), new News.Commit(0, message.commit(), null));
        else if (message.text() != null) tell(message.run(), message.text());
        else {
            askedFor.put(message.run(), true);
            if (message.repeat() != null) repeat(message.run());
        }
    }

    private void tell(UUID run, News news) {
        followers.getOrDefault(run, List.of()).forEach(follower -> follower.accept(news));
    }

    private void keepSending(Cluster cluster) {
        try {
            while (true) {
                List<Message> due = new ArrayList<>(List.of(outbox.take()));
                outbox.drainTo(due, 1_000);
                List<String> texts = due.stream()
                        .map(Json::bytes)
                        .filter(bytes -> bytes.length <= Cluster.MAX_MESSAGE_BYTES)
                        .map(bytes -> new String(bytes, UTF_8))
                        .toList();
                if (cluster.isJoined())
                    PeriodicTasks.runLoggingFailure("send runs' news to other servers", () -> cluster.send(texts));
            }
        } catch (InterruptedException _) {
            // the server is stopping
        }
    }

    @Override
    public void close() {
        sender.interrupt();
    }
}
