package dev.sluice.flow;

import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which actions call which, through nodes and tools and however indirectly. */
public final class CallGraph {
    private CallGraph() {}

    /** The start of this action, and of each that it can reach. */
    public static List<FlowContext> from(FlowContext start) {
        return closure(start, CallGraph::direct);
    }

    /** Those that values can travel between: also the callers, and what they call. */
    public static List<FlowContext> around(FlowContext start) {
        Map<List<String>, List<FlowContext>> callers = callers(start);
        return closure(
                start, action -> Stream.concat(direct(action), callers.getOrDefault(key(action), List.of()).stream()));
    }

    public static boolean isCalled(FlowContext action) {
        return callers(action).containsKey(key(action));
    }

    /** The start of each of a flow's actions. */
    public static Stream<FlowContext> actionsOf(CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version) {
        return version.flow().actions().stream().map(action -> FlowContext.of(snapshot, version, action));
    }

    private static Map<List<String>, List<FlowContext>> callers(FlowContext own) {
        Map<List<String>, List<FlowContext>> callers = new HashMap<>();
        Stream.concat(Stream.of(own.version()), own.catalog().flows().values().stream())
                .flatMap(version -> actionsOf(own.catalog(), version))
                .forEach(caller -> direct(caller)
                        .forEach(called -> callers.computeIfAbsent(key(called), _ -> new ArrayList<>())
                                .add(caller)));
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
