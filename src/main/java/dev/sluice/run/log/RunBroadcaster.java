package dev.sluice.run.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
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
                        case News.Text(RunListener.Text text) ->
                            2L * requireNonNullElse(text.piece(), "").length();
                    };
        }

        /** @param events the JSON of its events, if it was made here and they are small */
        record Commit(int firstSeq, int lastSeq, @Nullable List<byte[]> events) implements News {}

        record Text(RunListener.Text text) implements News {}
    }

    /**
     * With neither a commit nor text, it asks for them.
     *
     * @param commit its last {@code seq}
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Message(UUID run, @Nullable Integer commit, RunListener.@Nullable Text text) {}

    private final Map<UUID, List<Consumer<News>>> followers = new ConcurrentHashMap<>();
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
        outbox.offer(new Message(run, null, null));
    }

    @Override
    public Optional<RunListener> watch(Run run, RunInput start) {
        UUID id = run.id();
        return Optional.of(new RunListener() {
            @Override
            public void committed(EntryBatch batch) {
                tell(id, new News.Commit(batch.firstSeq(), batch.lastSeq(), batch.eventsAsJson()));
                if (askedFor.getIfPresent(id) != null) outbox.offer(new Message(id, batch.lastSeq(), null));
            }

            @Override
            public void heard(Text text) {
                tell(id, new News.Text(text));
                if (askedFor.getIfPresent(id) != null) send(id, text);
            }
        });
    }

    private void send(UUID run, RunListener.Text text) {
        String rest = text.piece();
        do {
            String piece = rest == null ? null : Texts.head(rest, PIECE);
            outbox.offer(new Message(run, null, new RunListener.Text(text.path(), text.node(), piece)));
            rest = rest == null ? "" : rest.substring(requireNonNull(piece).length());
        } while (!rest.isEmpty());
    }

    private void read(Message message) {
        if (message.commit() != null) tell(message.run(), new News.Commit(0, message.commit(), null));
        else if (message.text() != null) tell(message.run(), new News.Text(message.text()));
        else askedFor.put(message.run(), true);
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
