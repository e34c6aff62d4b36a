package dev.sluice.debug;

import dev.sluice.flow.Action;
import dev.sluice.flow.Block;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Restart;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Variable;
import dev.sluice.value.Named;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Where each node stands in the flows of one run, by {@link Restart#key}. */
final class NodePlaces {
    /**
     * @param around the ids of the nodes that it is in, each with the number of the lane, from the outside in
     * @param parent the key of the innermost of those
     * @param previous the key of the node before it in its lane
     */
    record Place(
            String key,
            Node node,
            List<String> around,
            @Nullable String parent,
            @Nullable String previous) {
        /** Whether a run comes to both by the same path, and takes the same kind of steps there. */
        boolean isSameAs(Place other) {
            return around.equals(other.around)
                    && node.kind().name().equals(other.node.kind().name());
        }

        JsonNode settings() {
            return ShapeWriter.write(new Node(node.id(), null, null, false, node.type()));
        }

        List<String> lanes() {
            return node.lanes().stream().map(NodeType.Lane::label).toList();
        }
    }

    private final Map<String, Place> places = new LinkedHashMap<>();

    /** The variables and data sources of each action and its loops, each after its action's key. */
    private final Set<String> names = new HashSet<>();

    /** @param others the ids of the other flows that the run went through */
    NodePlaces(CatalogSnapshot.FlowVersion own, CatalogSnapshot snapshot, Set<UUID> others) {
        Stream.concat(
                        Stream.of(own),
                        snapshot.flows().values().stream()
                                .filter(version -> others.contains(version.flowId())
                                        && !version.flowId().equals(own.flowId())))
                .forEach(version -> version.flow()
                        .actions()
                        .forEach(action -> add(Restart.actionKey(version.flowId(), action.name()), action)));
    }

    private void add(String key, Action action) {
        Stream.<Named>concat(Shapes.all(Variable.class, action), Shapes.all(DataSource.class, action))
                .forEach(named -> names.add(key + named.name()));
        add(key, action.nodes(), List.of(), null);
    }

    /** Whether the action of that node has such a variable or data source. */
    boolean declares(String node, String name) {
        return names.contains(Restart.around(node) + "/" + name);
    }

    private void add(String action, Block lane, List<String> around, @Nullable String parent) {
        String previous = null;
        for (Node node : lane.nodes()) {
            if (node.disabled()) continue;
            var place = new Place(action + node.id(), node, around, parent, previous);
            places.put(place.key(), place);
            List<NodeType.Lane> lanes = node.lanes();
            for (int i = 0; i < lanes.size(); i++)
                add(
                        action,
                        lanes.get(i).block(),
                        Stream.concat(around.stream(), Stream.of(node.id() + "/" + i))
                                .toList(),
                        place.key());
            previous = place.key();
        }
    }

    /** Each before those inside it, and otherwise in the order in which they run. */
    Stream<Place> all() {
        return places.values().stream();
    }

    /** Nothing for one that is disabled, or that is an app's own. */
    Optional<Place> find(String key) {
        return Optional.ofNullable(places.get(key));
    }

    /** The places that one link after another leads to from that node, such as those before it. */
    Stream<Place> following(String key, Function<Place, @Nullable String> link) {
        return Stream.iterate(
                        find(key), Optional::isPresent, place -> place.map(link).flatMap(this::find))
                .skip(1)
                .flatMap(Optional::stream);
    }
}
