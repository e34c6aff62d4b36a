package dev.sluice.flow.provenance;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Action;
import dev.sluice.flow.CallGraph;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.variable.Param;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What can be told of an action before it runs: which of its names reach a target, and where each name's value comes from. */
public final class ActionAnalysis {
    /** By identity, as comparing two definitions would cost as much as the analysis. */
    private record Key(CatalogSnapshot catalog, Action action) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && key.catalog == catalog && key.action == action;
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(catalog) + System.identityHashCode(action);
        }
    }

    /** Each edit of a draft makes new ones, which hold on to that whole draft. So they are weighed by their flows' nodes. */
    private static final Cache<Key, ActionAnalysis> KNOWN = Caffeine.newBuilder()
            .maximumWeight(100_000)
            .weigher((Key _, ActionAnalysis analysis) ->
                    10 + (int) Shapes.all(Node.class, analysis.start.flow()).count())
            .expireAfterAccess(Duration.ofMinutes(2))
            .executor(Runnable::run)
            .build();

    /** A class's property. */
    public record PropertyName(String objectClass, String property) {
        @Override
        public String toString() {
            return objectClass + "." + property;
        }
    }

    private final FlowContext start;
    private final ActionGraph graph;
    private final boolean hasAgents;
    private final Map<List<String>, Set<Origin>> origins = new ConcurrentHashMap<>();
    private volatile @Nullable Set<PropertyName> addressed;
    private volatile @Nullable Set<PropertyName> addressedInFlow;
    private volatile @Nullable Exposure exposure;
    private volatile @Nullable Map<Origin, Target.Kind> reaching;

    private ActionAnalysis(FlowContext start) {
        this.start = start;
        graph = new ActionGraph(start);
        hasAgents = graph.all().stream().anyMatch(action -> action.hasAgents);
    }

    /** Of the action that the context is in. */
    public static ActionAnalysis of(FlowContext context) {
        return KNOWN.get(
                new Key(context.catalog(), context.action()),
                _ -> new ActionAnalysis(FlowContext.of(context.catalog(), context.version(), context.action())));
    }

    boolean hasAgents() {
        return hasAgents;
    }

    /** As one of an agent's tools, with those of its params left out that the builder has pinned. */
    public Exposure exposure(Collection<String> pinned) {
        Exposure whole = exposure;
        if (whole == null) exposure = whole = findExposure();
        return whole.with(
                whole.access(),
                whole.targets().stream()
                        .filter(target -> !pinned.contains(target.argument()))
                        .toList());
    }

    private Exposure findExposure() {
        List<Target> all = reaching().entrySet().stream()
                .flatMap(found -> found.getKey() instanceof Origin.Given given
                                && !given.name().startsWith("$")
                        ? Stream.of(target(given, found.getValue()))
                        : Stream.empty())
                .distinct()
                .toList();
        boolean sends = graph.all().stream().anyMatch(action -> action.sends)
                || all.stream().anyMatch(target -> target.kind() != Target.Kind.PROPERTY);
        return new Exposure(
                new Label(Label.Trust.OUTSIDE, graph.isPrivate()),
                sends
                        ? Exposure.Access.SENDS
                        : graph.all().stream().anyMatch(action -> action.stores)
                                ? Exposure.Access.WRITES
                                : Exposure.Access.READS,
                all,
                null);
    }

    /** A model gives a data source only ids, so those are what it chooses by. */
    private Target target(Origin.Given given, Target.Kind kind) {
        return start.classOf(given.name()).isPresent()
                ? Target.of(given.name(), Target.Kind.OTHER)
                : new Target(
                        Stream.concat(Stream.of(given.name()), given.steps().stream())
                                .toList(),
                        kind);
    }

    /** The parts of a variable, as the value of a function that sets it, which go on to a target. */
    public List<Target> targetsInVariable(String name, String argument) {
        return writtenTo(name)
                .map(found -> new Target(
                        Stream.concat(Stream.of(argument), found.path().stream())
                                .toList(),
                        found.kind()))
                .toList();
    }

    /** The properties of a data source that are trusted, or whose values go on to a target. */
    public List<Target> targetsInObjects(String name, DataClass dataClass) {
        return Stream.concat(
                        guarded(dataClass).map(property -> Target.of(property, Target.Kind.PROPERTY)), writtenTo(name))
                .distinct()
                .toList();
    }

    /** Set if the content of a file in that data source goes on to a target. */
    public Optional<Target> targetInContent(String name, DataClass dataClass) {
        return targetsInObjects(name, dataClass).stream()
                .filter(target -> dataClass.isFile() && target.argument().equals(OriginSearch.CONTENT.name()))
                .findFirst();
    }

    private Stream<Target> writtenTo(String name) {
        return reaching().entrySet().stream()
                .flatMap(found -> found.getKey() instanceof Origin.WrittenByModel written
                                && written.name().equals(name)
                        ? Stream.of(new Target(written.steps(), found.getValue()))
                        : Stream.empty());
    }

    /** What kind of target one of that agent's outputs goes on to in any action of the flow, if one does. */
    public Optional<Target.Kind> targetOfOutputs(String agent) {
        var outputs = new Origin.AgentOutput(start.flow().name(), start.action().name(), agent);
        return CallGraph.actionsOf(start.catalog(), start.version())
                .flatMap(action -> Stream.ofNullable(of(action).reaching().get(outputs)))
                .findFirst();
    }

    /** The properties that are not trusted, and from which it takes a recipient, a host or a marked param. */
    public List<PropertyName> untrustedTargets() {
        return reaching().entrySet().stream()
                .flatMap(found -> found.getKey() instanceof Origin.Stored stored
                                && !stored.property().trusted()
                                && !stored.property().equals(OriginSearch.CONTENT)
                                && found.getValue() != Target.Kind.PROPERTY
                        ? Stream.of(new PropertyName(
                                stored.objectClass(), stored.property().name()))
                        : Stream.empty())
                .distinct()
                .toList();
    }

    /** @param given the label of a name that the action is called with */
    public Label label(String name, List<String> steps, Function<String, Label> given) {
        return origins(name, steps).stream()
                .map(origin -> switch (origin) {
                    case Origin.Given param -> given.apply(param.name());
                    case Origin.Stored _ -> Label.PRIVATE;
                    case Origin.Answer(boolean isPrivate) -> new Label(Label.Trust.OUTSIDE, isPrivate);
                    case Origin.Computed _, Origin.AgentOutput _, Origin.WrittenByModel _ -> Label.OUTSIDE;
                })
                .reduce(Label.VOUCHED, Label::and);
    }

    /** Whether it can only be a trusted property. Whether that is saved shows only in a run. */
    boolean isTrustedProperty(String name, List<String> steps) {
        List<Origin> stored = origins(name, steps).stream()
                .filter(Origin.Stored.class::isInstance)
                .toList();
        return !stored.isEmpty()
                && stored.stream()
                        .allMatch(origin -> ((Origin.Stored) origin).property().trusted());
    }

    Set<Origin> origins(String name, List<String> steps) {
        return origins.computeIfAbsent(
                Stream.concat(Stream.of(name), steps.stream()).toList(),
                _ -> new OriginSearch(graph, false).of(name, steps));
    }

    /** Each origin of a value that goes to a target, with the first kind that it goes to. */
    private Map<Origin, Target.Kind> reaching() {
        Map<Origin, Target.Kind> known = reaching;
        if (known != null) return known;
        Map<Origin, Target.Kind> found = new LinkedHashMap<>();
        for (Target.Kind kind : Target.Kind.values()) {
            var search = searchFromSinks(Set.of(kind));
            if (kind == Target.Kind.PROPERTY)
                for (ActionFlows action : graph.all())
                    for (ActionFlows.ObjectValues values : action.objectValues)
                        guarded(values.dataClass())
                                .forEach(property -> search.start(
                                        action, new ActionFlows.Sink(values.template(), List.of(property), kind)));
            search.finish().forEach(origin -> found.putIfAbsent(origin, kind));
        }
        reaching = found;
        return found;
    }

    private OriginSearch searchFromSinks(Set<Target.Kind> kinds) {
        var search = new OriginSearch(graph, true);
        for (ActionFlows action : graph.all()) {
            for (ActionFlows.Sink sink : action.sinks) if (kinds.contains(sink.kind())) search.start(action, sink);
            for (Param param : action.context.action().params())
                if (param.target() && kinds.contains(Target.Kind.OTHER)) search.start(action, param);
        }
        return search;
    }

    /** Writing one of these chooses a target: it is trusted, or some action of this flow reads it from the database and sends to it. */
    private Stream<String> guarded(DataClass dataClass) {
        Set<PropertyName> known = addressedInFlow;
        if (known == null) {
            known = CallGraph.actionsOf(start.catalog(), start.version())
                    .flatMap(action -> of(action).addressed().stream())
                    .collect(Collectors.toSet());
            addressedInFlow = known;
        }
        Set<PropertyName> inFlow = known;
        return Stream.concat(
                        dataClass.definition().properties().stream(),
                        Stream.of(OriginSearch.CONTENT).filter(_ -> dataClass.isFile()))
                .filter(property ->
                        property.trusted() || inFlow.contains(new PropertyName(dataClass.name(), property.name())))
                .map(Property::name);
    }

    private Set<PropertyName> addressed() {
        Set<PropertyName> known = addressed;
        if (known != null) return known;
        known = searchFromSinks(EnumSet.allOf(Target.Kind.class)).finish().stream()
                .flatMap(origin -> origin instanceof Origin.Stored stored && stored.isQueried()
                        ? Stream.of(new PropertyName(
                                stored.objectClass(), stored.property().name()))
                        : Stream.empty())
                .collect(Collectors.toSet());
        addressed = known;
        return known;
    }
}
