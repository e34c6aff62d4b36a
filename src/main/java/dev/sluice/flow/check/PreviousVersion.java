package dev.sluice.flow.check;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Action;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Node;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The flow as it was last saved, for a part that keeps something from then. */
public final class PreviousVersion {
    private final Check check;
    private final Optional<Flow> flow;

    PreviousVersion(Check check, Optional<Flow> flow) {
        this.check = check;
        this.flow = flow;
    }

    /** The parts of that type that the enclosing node had. */
    public <T> Stream<T> inThisNode(Class<T> type) {
        return flow.stream()
                .flatMap(old ->
                        Named.find(old.actions(), check.context().action().name()).stream())
                .flatMap(action -> Shapes.all(Node.class, action))
                .filter(old -> check.enclosing(Node.class)
                        .filter(node -> node.id().equals(old.id()))
                        .isPresent())
                .flatMap(old -> Shapes.all(type, old));
    }

    /** The matching parts that the enclosing node had. If it had none, the part may have been moved here, so those that other nodes have lost. */
    public <T> List<T> forerunners(Class<T> type, Predicate<T> isLike) {
        List<T> here = inThisNode(type).filter(isLike).toList();
        if (!here.isEmpty() || flow.isEmpty()) return here;
        Map<List<String>, List<T>> before = byNode(flow.get(), type, isLike);
        before.keySet().removeAll(byNode(check.context().flow(), type, isLike).keySet());
        return before.values().stream().flatMap(List::stream).toList();
    }

    /** By the names of their action and node. */
    private static <T> Map<List<String>, List<T>> byNode(Flow whole, Class<T> type, Predicate<T> wanted) {
        Map<List<String>, List<T>> found = new LinkedHashMap<>();
        for (Action action : whole.actions()) {
            Shapes.all(Node.class, action)
                    .filter(node -> node.lanes().isEmpty())
                    .forEach(node -> {
                        List<T> parts = Shapes.all(type, node).filter(wanted).toList();
                        if (!parts.isEmpty()) found.put(List.of(action.name(), node.id()), parts);
                    });
        }
        return found;
    }

    /** Those that worked on the same class, and whose action, node or data source has gone since. */
    public <T extends UsesDataSource> Stream<T> displaced(Class<T> type) {
        Map<List<String>, List<T>> before =
                flow.map(old -> onThisClass(old, type)).orElseGet(HashMap::new);
        before.keySet().removeAll(onThisClass(check.context().flow(), type).keySet());
        return before.values().stream().flatMap(List::stream);
    }

    /** By the names of their action, node and data source. */
    private <T extends UsesDataSource> Map<List<String>, List<T>> onThisClass(Flow whole, Class<T> type) {
        Map<List<String>, List<T>> found = new HashMap<>();
        for (Action action : whole.actions()) {
            List<String> sources = Named.names(Shapes.all(DataSource.class, action)
                    .filter(this::isOfThisClass)
                    .toList());
            for (Node node : Shapes.all(Node.class, action)
                    .filter(one -> one.lanes().isEmpty())
                    .toList()) {
                Shapes.all(type, node)
                        .filter(part -> sources.contains(part.dataSource().name()))
                        .forEach(part -> found.computeIfAbsent(
                                        List.of(
                                                action.name(),
                                                node.id(),
                                                part.dataSource().name()),
                                        _ -> new ArrayList<>())
                                .add(part));
            }
        }
        return found;
    }

    private boolean isOfThisClass(DataSource source) {
        String name = source.objectClass().name();
        return check.subject()
                .map(DataClass::name)
                .equals(Optional.of(check.renames().classes().getOrDefault(name, name)));
    }
}
