package dev.sluice.debug;

import dev.sluice.flow.Restart;
import dev.sluice.rehearsal.PastRun;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a node of the draft in a past run, where it may have run many times or never.
 *
 * @param near the path that the person is at, such as a step in one round of a loop. What is nearest to that is meant
 * @param isSame whether the run had the node with that key in the same place
 */
record StepFinder(NodeRuns ran, String near, NodePlaces draft, Predicate<String> isSame) {

    /**
     * Where the node belongs.
     *
     * @param neighbour the time that it ran, or else that the node before it did, or the one around it
     * @param isAfter whether it comes after that one, and not in its place or at its start
     */
    record Found(NodeRun neighbour, boolean isAfter) {
        /** How many of the journal's entries come before it. */
        int entries() {
            return isAfter ? neighbour.last : neighbour.first - 1;
        }

        /** The path of the lane or round. */
        String within() {
            return Restart.around(neighbour.path);
        }
    }

    /** Without a path, it is where the run broke off. */
    static String near(@Nullable String path, PastRun past, NodeRuns ran) {
        if (path != null) return path;
        Restart restart = past.beginning().origin().restart();
        return restart != null && restart.debugging() != null
                ? restart.debugging().within()
                : ran.all()
                        .filter(NodeRun::isUnfinished)
                        .reduce((outer, next) -> outer.equals(next.parent) ? next : outer)
                        .map(node -> node.path)
                        .orElse("");
    }

    /** Of several that are as near, the first. */
    static Optional<NodeRun> nearest(Stream<NodeRun> times, String near) {
        return times.min(Comparator.comparingLong(node -> -shared(node.path, near)));
    }

    private static long shared(String path, String other) {
        return Restart.outwards(path)
                .filter(outer -> Restart.isWithin(other, outer))
                .count();
    }

    /** Nothing if the run never came into its action. A round that has not come to the node yet counts before an earlier one that has. */
    Optional<Found> find(String step) {
        NodePlaces.Place place = draft.find(step).orElse(null);
        if (place == null) return Optional.empty();
        Stream<Found> earlier =
                draft.following(step, NodePlaces.Place::previous).flatMap(other -> inRun(other.key(), true).stream());
        return Stream.of(
                        inRun(step, false).stream(),
                        earlier,
                        Stream.ofNullable(place.parent()).flatMap(outer -> find(outer).stream()))
                .flatMap(some -> some)
                .min(Comparator.comparingLong(found -> -shared(found.within(), near)))
                // It comes first in its action, so it belongs where the run first came into that.
                .or(() -> nearest(
                                ran.all()
                                        .filter(node ->
                                                Restart.around(node.key()).equals(Restart.around(step))
                                                        && (node.parent == null
                                                                || !Restart.around(node.parent.key())
                                                                        .equals(Restart.around(step)))),
                                near)
                        .flatMap(one -> ran.all()
                                .filter(node -> Restart.around(node.path).equals(Restart.around(one.path)))
                                .findFirst())
                        .map(first -> new Found(first, false)));
    }

    private Optional<Found> inRun(String key, boolean isAfter) {
        return isSame.test(key) ? nearest(ran.of(key), near).map(node -> new Found(node, isAfter)) : Optional.empty();
    }
}
