package dev.sluice.run.log;

import dev.sluice.flow.Event;
import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.RunListener;
import dev.sluice.run.log.RunBroadcaster.News;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The replies that a run's models are writing. The journal has none until it is whole, so a follower who comes late gets its start from here. */
final class RepliesSoFar {
    private record Reply(@Nullable String node, StringBuilder text) {}

    private final Map<String, Reply> byPath = new HashMap<>();

    /** Called under this object's lock, so that a repeat is in order with the pieces around it. */
    private final Consumer<News.Text> followers;

    RepliesSoFar(Consumer<News.Text> followers) {
        this.followers = followers;
    }

    synchronized void add(RunListener.Text text) {
        if (text.piece() == null) {
            byPath.remove(text.path());
            followers.accept(new News.Text(text, null));
            return;
        }
        StringBuilder reply = byPath.computeIfAbsent(text.path(), _ -> new Reply(text.node(), new StringBuilder()))
                .text();
        followers.accept(new News.Text(text, reply.length()));
        reply.append(text.piece());
    }

    synchronized void repeat() {
        byPath.forEach((path, reply) -> followers.accept(new News.Text(
                new RunListener.Text(path, reply.node(), reply.text().toString()), 0)));
    }

    /** Forgets the replies that are now in the journal, and those whose agent has ended without them. */
    synchronized void committed(EntryBatch batch) {
        batch.events().forEach(entry -> {
            if (entry.is(Event.ModelReplied.class)) byPath.remove(entry.path());
            if (entry.is(Event.AgentFinished.class))
                byPath.keySet().removeIf(path -> path.startsWith(entry.path() + "/"));
        });
    }
}
