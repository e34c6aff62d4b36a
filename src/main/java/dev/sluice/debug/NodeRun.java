package dev.sluice.debug;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.flow.Restart;
import dev.sluice.run.journal.Entry;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One time that a node ran, as a run's journal has it. */
final class NodeRun {
    final String path;
    final String id;
    final UUID flow;
    final Event.NodeStarted started;
    final @Nullable NodeRun parent;
    final int first;

    /** Until it has ended, past every entry. */
    int last = Integer.MAX_VALUE;

    Event.@Nullable NodeFinished finished;
    boolean isAgent;
    boolean hasNodesInside;

    NodeRun(Entry start, UUID ownFlow, @Nullable NodeRun parent) {
        this.parent = parent;
        path = start.path();
        id = requireNonNull(start.node());
        flow = requireNonNullElse(start.flow(), ownFlow);
        started = start.outcome(Event.NodeStarted.class);
        first = start.seq();
        if (parent != null) parent.hasNodesInside = true;
    }

    String key() {
        return Restart.key(flow, started.action(), id);
    }

    /** {@code stopped} also for one that the journal breaks off in. */
    String status() {
        return finished == null ? "stopped" : finished.status();
    }

    boolean hasFailed() {
        return status().equals("failed");
    }

    /** Whether the run ended before this node was done with. One whose failure was caught, or told to an agent, is done with. */
    boolean isUnfinished() {
        if (status().equals("succeeded")) return false;
        if (parent == null) return true;
        boolean isInTry =
                parent.started.nodeType().equals("try") && !Restart.around(path).equals(parent.path + "/catch");
        return !(hasFailed() && (parent.isAgent || isInTry)) && parent.isUnfinished();
    }

    /** This one and those that it ran in, from the inside out. */
    Stream<NodeRun> outwards() {
        return Stream.iterate(this, Objects::nonNull, node -> node.parent);
    }
}
