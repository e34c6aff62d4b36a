package dev.sluice.flow;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which actions call which, through nodes and tools and however indirectly. */
public final class CallGraph {
    /** It has no context, as that would keep its catalog in the cache. */
    private record Caller(CatalogSnapshot.FlowVersion version, Action action) {}

    private static final LoadingCache<CatalogSnapshot, Map<List<String>, List<Caller>>> PUBLISHED_CALLERS =
            Caffeine.newBuilder()
                    .weakKeys()
                    .build(snapshot -> callersAmong(snapshot.flows().values(), snapshot));

    private CallGraph() {}

    /** The start of this action, and of each that it can reach. */
    public static List<FlowContext> from(FlowContext start) {
        return closure(start, CallGraph::direct);
    }

    /** Those that values can travel between: also the callers, and what they call. */
    public static List<FlowContext> around(FlowContext start) {
        Function<FlowContext, Stream<FlowContext>> callers = callers(start);
        return closure(start, action -> Stream.concat(direct(action), callers.apply(action)));
    }

    public static boolean isCalled(FlowContext action) {
        return callers(action).apply(action).findAny().isPresent();
    }

    /** The start of each of a flow's actions. */
    public static Stream<FlowContext> actionsOf(CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version) {
        return version.flow().actions().stream().map(action -> FlowContext.of(snapshot, version, action));
    }

    /** Those in its own flow, which may be a draft, and in all that are published. */
    private static Function<FlowContext, Stream<FlowContext>> callers(FlowContext own) {
        CatalogSnapshot snapshot = own.catalog();
        var known = List.of(callersAmong(List.of(own.version()), snapshot), PUBLISHED_CALLERS.get(snapshot));
        return action -> known.stream()
                .flatMap(callers -> callers.getOrDefault(key(action), List.of()).stream())
                .map(caller -> FlowContext.of(snapshot, caller.version(), caller.action()));
    }

    private static Map<List<String>, List<Caller>> callersAmong(
            Collection<CatalogSnapshot.FlowVersion> flows, CatalogSnapshot snapshot) {
        Map<List<String>, List<Caller>> callers = new HashMap<>();
        flows.stream()
                .flatMap(version -> actionsOf(snapshot, version))
                .forEach(caller -> direct(caller)
                        .forEach(called -> callers.computeIfAbsent(key(called), _ -> new ArrayList<>())
                                .add(new Caller(caller.version(), caller.action()))));
        return callers;
    }

    private static Stream<FlowContext> direct(FlowContext from) {
        return Shapes.all(MayCallActions.class, from.action()).flatMap(call -> call.reached(from));
    }

    private static List<FlowContext> closure(FlowContext start, Function<FlowContext, Stream<FlowContext>> next) {
        Map<List<String>, FlowContext> seen = new LinkedHashMap<>();
        for (Deque<FlowContext> left = new ArrayDeque<>(List.of(start)); !left.isEmpty(); ) {
            FlowContext action = left.remove();
            if (seen.putIfAbsent(key(action), action) == null)
                next.apply(action).forEach(left::add);
        }
        return List.copyOf(seen.values());
    }

    private static List<String> key(FlowContext action) {
        return List.of(action.flow().name(), action.action().name());
    }
}
