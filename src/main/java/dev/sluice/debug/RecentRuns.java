package dev.sluice.debug;

import dev.sluice.access.User;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Restart;
import dev.sluice.rehearsal.PastRuns;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.RunFilter;
import dev.sluice.run.log.Runs;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** The runs of one flow that a person can debug its draft with. It keeps what it has read of each, as a run that has ended stays as it is. */
public final class RecentRuns {
    private static final int MOST = 10;

    /** @param finished the keys of the nodes that ran in it */
    private record Known(Run run, Set<String> finished) {}

    /**
     * @param data null if the node didn't run there
     * @param available for such a node, what the names that it could use held around its place
     */
    public record Shown(List<Run> runs, Run run, @Nullable StepData data, Map<String, JsonNode> available) {}

    private final Factory services;
    private final Map<UUID, Optional<Known>> known = new HashMap<>();

    private RecentRuns(Factory services) {
        this.services = services;
    }

    /**
     * Nothing if there is no run.
     *
     * @param chosen without it, the newest run that got to the node or to the one before it
     * @param path one of the times that the node ran there
     */
    public synchronized Optional<Shown> at(
            User caller, FlowContext draft, String node, @Nullable UUID chosen, @Nullable String path) {
        List<Run> listed = Stream.concat(
                        services
                                .runs()
                                .list(
                                        caller,
                                        RunFilter.of(Map.of("flow", draft.flow().name())::get),
                                        null,
                                        MOST)
                                .items()
                                .stream(),
                        Stream.concat(
                                services
                                        .runs()
                                        .lastOwn(
                                                caller,
                                                draft.version().flowId(),
                                                draft.action().name())
                                        .stream(),
                                Stream.ofNullable(chosen).flatMap(id -> services.runs().find(caller, id).stream())))
                .filter(run -> run.status().hasEnded()
                        && run.flow().equals(draft.flow().name()))
                .toList();
        known.keySet().retainAll(listed.stream().map(Run::id).toList());
        String action =
                Restart.actionKey(draft.version().flowId(), draft.action().name());
        List<Known> usable = listed.stream()
                .map(Run::id)
                .distinct()
                .flatMap(id -> known.computeIfAbsent(id, _ -> read(caller, id, id.equals(chosen))).stream())
                .filter(one -> one.run().action().equals(draft.action().name())
                        || one.finished().stream().anyMatch(key -> key.startsWith(action)))
                .toList();
        var places = new NodePlaces(draft.version(), draft.catalog(), Set.of());
        String key = action + node;
        Optional<String> previous = places.find(key).map(NodePlaces.Place::previous);
        return usable.stream()
                .min(Comparator.<Known, Boolean>comparing(one -> !one.run().id().equals(chosen))
                        .thenComparing(one -> !one.finished().contains(key)
                                && previous.filter(one.finished()::contains).isEmpty()))
                .map(one -> {
                    Function<String, Optional<StepData>> dataOf =
                            other -> one.finished().contains(other)
                                    ? services.steps()
                                            .find(
                                                    caller,
                                                    one.run().id(),
                                                    new Steps.Wanted(
                                                            null,
                                                            other.substring(action.length()),
                                                            draft.action().name()))
                                    : Optional.empty();
                    Optional<StepData> data = Optional.ofNullable(path)
                            .flatMap(_ ->
                                    services.steps().find(caller, one.run().id(), new Steps.Wanted(path, null, null)))
                            .filter(found -> found.node().equals(node))
                            .or(() -> dataOf.apply(key));
                    Map<String, JsonNode> available = data.isPresent() ? new HashMap<>() : around(key, places, dataOf);
                    available.keySet().retainAll(draft.names());
                    return new Shown(usable.stream().map(Known::run).toList(), one.run(), data.orElse(null), available);
                });
    }

    /** Another user's own chat is never shown unasked. */
    private Optional<Known> read(User caller, UUID id, boolean isAskedFor) {
        return Failure.attempt(() -> services.pastRuns().openToDebug(caller, id, "debug a run"))
                .filter(past -> Failure.attempt(past::started)
                        .map(Event.RunStarted::origin)
                        .filter(origin -> isAskedFor
                                || (origin.assignment() == null
                                        && (!origin.isPrivate()
                                                || past.account().equals(caller.id()))))
                        .isPresent())
                .map(past -> Memory.scoped(() -> new Known(
                        past.run(),
                        new NodeRuns(past.flowId(), past.journal().events(1))
                                .all()
                                .filter(node -> node.finished != null)
                                .map(NodeRun::key)
                                .collect(Collectors.toSet()))));
    }

    /** From the nearest node that did run: one before it in its lane, one after it, or the one that it is in. */
    private static Map<String, JsonNode> around(
            String key, NodePlaces places, Function<String, Optional<StepData>> dataOf) {
        NodePlaces.Place place = places.find(key).orElse(null);
        if (place == null) return new HashMap<>();
        Stream<Map<String, JsonNode>> earlier = places.following(key, NodePlaces.Place::previous)
                .map(NodePlaces.Place::key)
                .flatMap(other -> dataOf.apply(other).stream())
                .map(data -> merged(data.given(), data.others(), data.changed()));
        Stream<Map<String, JsonNode>> laterOrOuter = Stream.concat(
                        places.all()
                                .filter(other -> other.around().equals(place.around())
                                        && Restart.around(other.key()).equals(Restart.around(key)))
                                .map(NodePlaces.Place::key),
                        places.following(key, NodePlaces.Place::parent).map(NodePlaces.Place::key))
                .flatMap(other -> dataOf.apply(other).stream())
                .map(data -> merged(data.given(), data.others(), Map.of()));
        return earlier.findFirst().or(laterOrOuter::findFirst).orElseGet(HashMap::new);
    }

    private static Map<String, JsonNode> merged(
            Map<String, JsonNode> given, Map<String, JsonNode> others, Map<String, JsonNode> changed) {
        Map<String, JsonNode> all = new LinkedHashMap<>(changed);
        given.forEach(all::putIfAbsent);
        others.forEach(all::putIfAbsent);
        return all;
    }

    @Component
    public record Factory(Runs runs, PastRuns pastRuns, Steps steps) {
        public RecentRuns create() {
            return new RecentRuns(this);
        }
    }
}
