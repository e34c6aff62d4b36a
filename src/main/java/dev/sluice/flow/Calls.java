package dev.sluice.flow;

import dev.sluice.flow.setting.Reaches;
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
public final class Calls {
    private Calls() {}

    /** The start of this action, and of each that it can reach. */
    public static List<Context> from(Context start) {
        return closure(start, Calls::direct);
    }

    /** Those that values can travel between: also the callers, and what they call. */
    public static List<Context> around(Context start) {
        Map<List<String>, List<Context>> callers = callers(start);
        return closure(
                start, action -> Stream.concat(direct(action), callers.getOrDefault(key(action), List.of()).stream()));
    }

    public static boolean isCalled(Context action) {
        return callers(action).containsKey(key(action));
    }

    /** The start of each of a flow's actions. */
    public static Stream<Context> actionsOf(Library library, Library.Version version) {
        return version.flow().actions().stream().map(action -> Context.of(library, version, action));
    }

    private static Map<List<String>, List<Context>> callers(Context own) {
        Map<List<String>, List<Context>> callers = new HashMap<>();
        Stream.concat(Stream.of(own.version()), own.library().flows().values().stream())
                .flatMap(version -> actionsOf(own.library(), version))
                .forEach(caller -> direct(caller)
                        .forEach(called -> callers.computeIfAbsent(key(called), _ -> new ArrayList<>())
                                .add(caller)));
        return callers;
    }

    private static Stream<Context> direct(Context from) {
        return Shapes.all(Reaches.class, from.action()).flatMap(call -> call.reached(from));
    }

    private static List<Context> closure(Context start, Function<Context, Stream<Context>> next) {
        Map<List<String>, Context> seen = new LinkedHashMap<>();
        for (Deque<Context> left = new ArrayDeque<>(List.of(start)); !left.isEmpty(); ) {
            Context action = left.remove();
            if (seen.putIfAbsent(key(action), action) == null)
                next.apply(action).forEach(left::add);
        }
        return List.copyOf(seen.values());
    }

    private static List<String> key(Context action) {
        return List.of(action.flow().name(), action.action().name());
    }
}
