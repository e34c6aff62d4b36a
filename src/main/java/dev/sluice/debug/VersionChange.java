package dev.sluice.debug;

import dev.sluice.data.Change;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** How the flows that a run went through differ from those that another run is to go on with. */
final class VersionChange {
    private final FlowContext then;
    private final FlowContext now;
    private final NodePlaces before;
    private final NodePlaces after;
    private final Set<String> edited;

    VersionChange(FlowContext then, FlowContext now, NodeRuns ran) {
        this.then = then;
        this.now = now;
        Set<UUID> flows = ran.all().map(node -> node.flow).collect(Collectors.toSet());
        before = new NodePlaces(then.version(), then.catalog(), flows);
        after = new NodePlaces(now.version(), now.catalog(), flows);
        edited = keysWhere(place -> before.find(place.key())
                .filter(was -> !was.settings().equals(place.settings()))
                .isPresent());
    }

    NodePlaces places() {
        return after;
    }

    /** Whether both have that node, in the same place. */
    boolean keeps(String key) {
        return before.find(key)
                .flatMap(was -> after.find(key).filter(was::isSameAs))
                .isPresent();
    }

    Set<String> added() {
        return keysWhere(place -> !keeps(place.key()));
    }

    /** Those whose own settings differ, or any of those of the nodes inside them. */
    Set<String> edited() {
        return edited;
    }

    /**
     * The nodes that might take other steps now, even with the same results. That goes for any agent once anything has been published, as its
     * tools come from classes and other actions.
     */
    Set<String> changed(NodeRuns ran) {
        boolean isAllSame = edited.isEmpty()
                && then.catalog().revision() == now.catalog().revision()
                && then.flow().equals(now.flow());
        Set<String> agents = ran.all()
                .filter(node -> node.isAgent && !isAllSame)
                .map(NodeRun::key)
                .collect(Collectors.toSet());
        return keysWhere(place -> before.find(place.key())
                .filter(was -> place.lanes().isEmpty()
                        ? edited.contains(place.key()) || agents.contains(place.key())
                        : !was.lanes().equals(place.lanes()) || !was.isSameAs(place))
                .isPresent());
    }

    private Set<String> keysWhere(Predicate<NodePlaces.Place> wanted) {
        return after.all().filter(wanted).map(NodePlaces.Place::key).collect(Collectors.toSet());
    }

    /** Why a node that was half done can't go on as it is now, if it can't. */
    Optional<String> whyCannotGoOn(NodeRun node) {
        NodePlaces.Place was = before.find(node.key()).orElse(null);
        NodePlaces.Place place = after.find(node.key()).orElse(null);
        if (was == null || place == null || !was.isSameAs(place)) return Optional.empty();
        if (!was.lanes().equals(place.lanes())) return Optional.of("The lanes of %s have changed".formatted(node.id));
        List<JsonNode> tools = List.copyOf(was.settings().path("tools").values());
        return place.settings()
                        .path("tools")
                        .valueStream()
                        .limit(tools.size())
                        .toList()
                        .equals(tools)
                ? Optional.empty()
                : Optional.of("The tools that %s had have changed".formatted(node.id));
    }

    boolean isEditedCall(NodeRun node) {
        return !node.isAgent
                && node.hasNodesInside
                && edited.contains(node.key())
                && after.find(node.key())
                        .filter(place -> place.lanes().isEmpty())
                        .isPresent();
    }

    /**
     * Why what that entry of that node did can't stand as done, if it can't.
     *
     * @param isForReal whether a node that is gone counts too, as it may be back under another id
     */
    Optional<String> whyCannotStand(Entry entry, NodeRun node, boolean isForReal) {
        if (entry.allDeltas().isEmpty() && !FinishedWork.getsSomethingDone(entry)) return Optional.empty();
        Optional<String> moved = node.outwards()
                .filter(outer -> before.find(outer.key()).isPresent() && !keeps(outer.key()))
                .filter(outer -> isForReal || after.find(outer.key()).isPresent())
                .findFirst()
                .map(outer -> "The node %s has been moved, disabled or removed, so what it did might be done again"
                        .formatted(outer.id));
        return moved.or(() -> entry.allDeltas().stream()
                .map(Entry.Staged::name)
                .filter(name ->
                        keeps(node.key()) && before.declares(node.key(), name) && !after.declares(node.key(), name))
                .findFirst()
                .map(name -> "%s, which %s had filled, has been renamed or removed".formatted(name, node.id)));
    }

    /** One that has been renamed would be empty from here on. */
    Optional<String> whyParamsDoNotFit(Arguments given) {
        return given.toJson()
                .propertyStream()
                .filter(param -> !param.getValue().isNull()
                        && Named.find(now.action().locals().declared(), param.getKey())
                                .isEmpty())
                .findFirst()
                .map(param -> "The param %s has been renamed or removed".formatted(param.getKey()));
    }

    /** The objects in the journal have their class's and their properties' names of that time. */
    Optional<String> whyObjectsDoNotFit(Stream<Change> changes) {
        return Stream.concat(
                        changes.map(Change::objectClass),
                        Shapes.all(DataSource.class, then.flow())
                                .map(source -> source.objectClass().name()))
                .distinct()
                .flatMap(name -> then.catalog().schema().find(name).stream())
                .filter(was -> now.catalog()
                        .schema()
                        .find(was.name())
                        .filter(same -> same.propertyIds()
                                .entrySet()
                                .containsAll(was.propertyIds().entrySet()))
                        .isEmpty())
                .map(was -> "The class %s, or one of its properties, has been renamed or removed".formatted(was.name()))
                .findFirst();
    }
}
