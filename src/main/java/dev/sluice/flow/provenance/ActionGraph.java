package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.CallGraph;
import dev.sluice.flow.FlowContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The flows of values in an action, and in all that it calls. */
final class ActionGraph {
    /** How many parts of names one search tells apart. */
    static final int MAX_PARTS = 20_000;

    private record Caller(ActionFlows action, ActionFlows.Call call) {}

    private final Map<List<String>, ActionFlows> actions = new LinkedHashMap<>();
    private final Map<ActionFlows, List<Caller>> callers = new HashMap<>();
    private final ActionFlows root;
    private final boolean isPrivate;

    ActionGraph(FlowContext start) {
        CallGraph.from(start).forEach(action -> actions.put(key(action), new ActionFlows(action)));
        root = of(start);
        isPrivate = PrivateData.isReachedFrom(start);
        for (ActionFlows action : actions.values())
            for (ActionFlows.Call call : action.calls)
                callers.computeIfAbsent(of(call.called()), _ -> new ArrayList<>())
                        .add(new Caller(action, call));
    }

    private static List<String> key(FlowContext action) {
        return List.of(action.flow().name(), action.action().name());
    }

    ActionFlows root() {
        return root;
    }

    ActionFlows of(FlowContext action) {
        return requireNonNull(actions.get(key(action)));
    }

    Collection<ActionFlows> all() {
        return actions.values();
    }

    boolean isPrivate() {
        return isPrivate;
    }

    void forEachCallOf(ActionFlows action, BiConsumer<ActionFlows, ActionFlows.Call> visit) {
        callers.getOrDefault(action, List.of()).forEach(caller -> visit.accept(caller.action(), caller.call()));
    }
}
