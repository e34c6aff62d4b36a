package dev.sluice.debug;

import dev.sluice.access.User;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Restart;
import dev.sluice.rehearsal.PastRun;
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
     * @param data null if the node didn't run there, or not in that round
     * @param available for such a node, what the names that it could use held around its place
     * @param paths one for each round, or other time, that it can be looked at in
     * @param path the one of those that is shown. Null if the run never came near it
     */
    public record Shown(
            List<Run> runs,
            Run run,
            @Nullable StepData data,
            Map<String, JsonNode> available,
            List<String> paths,
            @Nullable String path) {}

    private final Factory services;
    private final Map<UUID, Optional<Known>> known = new HashMap<>();

    private RecentRuns(Factory services) {
        this.services = services;
    }

    /**
     * Nothing if there is no run.
     *
     * @param chosen without it, the newest run that got to the node or to the one before it
     * @param path that of any step in the wanted round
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
                        && (run.changes() != Run.Fate.CONTINUED || run.id().equals(chosen))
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
                .map(one -> shown(
                        caller,
                        draft,
                        places,
                        key,
                        one.run(),
                        path,
                        usable.stream().map(Known::run).toList()));
    }

    private Shown shown(
            User caller,
            FlowContext draft,
            NodePlaces places,
            String key,
            Run run,
            @Nullable String path,
            List<Run> runs) {
        PastRun past = services.pastRuns().openToDebug(caller, run.id(), "debug a run");
        var ran = new NodeRuns(past.flowId(), past.journal().events(1));
        StepFinder.Found found = new StepFinder(ran, StepFinder.near(path, past, ran), places, _ -> true)
                .find(key)
                .filter(one -> one.neighbour().finished != null)
                .orElse(null);
        if (found == null) return new Shown(runs, run, null, Map.of(), List.of(), null);
        StepData data = services.steps().dataOf(caller, past, ran, found.neighbour());
        if (found.neighbour().key().equals(key)) return new Shown(runs, run, data, Map.of(), data.paths(), data.path());
        Map<String, JsonNode> available = new LinkedHashMap<>(found.isAfter() ? data.changed() : Map.of());
        data.given().forEach(available::putIfAbsent);
        data.others().forEach(available::putIfAbsent);
        // First in a loop, it has the round's item too.
        ran.all()
                .filter(inner -> !found.isAfter() && found.neighbour().equals(inner.parent) && inner.finished != null)
                .findFirst()
                .map(inner -> services.steps().dataOf(caller, past, ran, inner))
                .ifPresent(inner -> Stream.of(inner.given(), inner.others())
                        .forEach(values -> values.forEach(available::putIfAbsent)));
        available.keySet().retainAll(draft.names());
        return new Shown(runs, run, null, available, data.paths(), data.path());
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

    @Component
    public record Factory(Runs runs, PastRuns pastRuns, Steps steps) {
        public RecentRuns create() {
            return new RecentRuns(this);
        }
    }
}
