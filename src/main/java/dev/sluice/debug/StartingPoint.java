package dev.sluice.debug;

import dev.sluice.flow.Restart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where in a past run a step of the draft belongs, whether or not that run had it.
 *
 * @param entries how many of the journal's entries come before it
 * @param within the path of the lane or round that it is in, or of the nearest around that which the run came to
 */
record StartingPoint(int entries, String within) {

    /** @param path one of the times that the step ran. Without it, the one in which it failed, or else the first */
    static StartingPoint of(String step, @Nullable String path, NodeRuns ran, VersionChange change) {
        if (path == null) return at(step, ran, change);
        return ran.at(path)
                .filter(node -> node.key().equals(step))
                .map(node -> change.keeps(step) ? before(node) : at(step, ran, change))
                .orElseThrow(
                        () -> Failure.validation("That node didn't run at the path %s.".formatted(Json.quoted(path))));
    }

    /** The one that a person who picks a node most likely means. */
    static Optional<NodeRun> usual(Stream<NodeRun> times) {
        return times.min(Comparator.comparing(node -> !(node.hasFailed() && node.isUnfinished())));
    }

    private static StartingPoint before(NodeRun node) {
        return new StartingPoint(node.first - 1, Restart.around(node.path));
    }

    private static StartingPoint at(String step, NodeRuns ran, VersionChange change) {
        Function<String, Optional<NodeRun>> inRun = key -> change.keeps(key) ? usual(ran.of(key)) : Optional.empty();
        Optional<NodeRun> itself = inRun.apply(step);
        if (itself.isPresent()) return before(itself.get());
        NodePlaces.Place place = change.places().find(step).orElseThrow();
        NodeRun previous = change.places()
                .following(step, NodePlaces.Place::previous)
                .flatMap(other -> inRun.apply(other.key()).stream())
                .findFirst()
                .orElse(null);
        if (previous != null) return new StartingPoint(previous.last, Restart.around(previous.path));
        if (place.parent() != null) return at(place.parent(), ran, change);
        // It comes first in its action, so it belongs where the run first came into that.
        return ran.all()
                .filter(node -> Restart.around(node.key()).equals(Restart.around(step)))
                .findFirst()
                .map(StartingPoint::before)
                .orElse(new StartingPoint(1, ""));
    }
}
