package dev.sluice.debug;

import dev.sluice.flow.Event;
import dev.sluice.flow.Restart;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.memory.Memory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Each time that a node ran in one run, in the order in which they began. */
final class NodeRuns {
    private static final int BYTES = 400;

    private final Map<String, NodeRun> byPath = new LinkedHashMap<>();

    NodeRuns(UUID ownFlow, Stream<Entry> entries) {
        entries.forEach(entry -> {
            NodeRun known = byPath.get(entry.path());
            if (entry.is(Event.NodeStarted.class)) {
                Memory.take(BYTES + 2L * entry.path().length());
                byPath.put(
                        entry.path(),
                        new NodeRun(entry, ownFlow, around(entry.path()).orElse(null)));
            } else if (known != null && entry.is(Event.NodeFinished.class)) {
                known.finished = entry.outcome(Event.NodeFinished.class);
                known.last = entry.seq();
            } else if (known != null && entry.is(Event.AgentStarted.class)) known.isAgent = true;
        });
    }

    Stream<NodeRun> all() {
        return byPath.values().stream();
    }

    Stream<NodeRun> of(String key) {
        return all().filter(node -> node.key().equals(key));
    }

    Optional<NodeRun> at(String path) {
        return Optional.ofNullable(byPath.get(path));
    }

    /** The innermost node that a path is, or is in. */
    Optional<NodeRun> around(String path) {
        return Restart.outwards(path).flatMap(outer -> at(outer).stream()).findFirst();
    }
}
