package dev.sluice.flow.edit;

import dev.sluice.flow.Action;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.Shapes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Prepares the JSON of a node that is about to be added to an action. */
final class NewNodes {
    private static final int MAX_STEM = 56;

    private NewNodes() {}

    static Optional<Class<?>> kindOf(JsonNode node) {
        return Optional.ofNullable(
                Kinds.of(NodeType.class).get(node.path("type").stringValue("")));
    }

    /** A copy in which the node, and each one inside it, has an id that no other in the action has. */
    static ObjectNode withFreeIds(JsonNode json, Action action) {
        ObjectNode copy = Json.object().put("id", "").setAll(json.deepCopy().asObject());
        Set<String> taken = new HashSet<>();
        Shapes.all(Node.class, action).forEach(node -> taken.add(Texts.fold(node.id())));
        // Counting on from the last number keeps a large copy from taking quadratic time.
        Map<String, Integer> numbers = new HashMap<>();
        var reader = new ShapeReader();
        Shapes.all(Node.class, reader.read(Node.class, copy)).forEach(node -> {
            String id = node.id();
            String stem =
                    Texts.head(id.isEmpty() ? node.kind().name() : id.replaceFirst("(?<=\\D)\\d+$", ""), MAX_STEM);
            while (id.isEmpty() || !taken.add(Texts.fold(id))) {
                int number = numbers.merge(stem, 1, Integer::sum);
                id = number == 1 ? stem : stem + number;
            }
            copy.at(reader.placeOf(node)).asObject().put("id", id);
        });
        return copy;
    }

    /** If the action returns a variable that nothing sets yet, the new node's first output is most likely meant for it. */
    static void connectOutput(Class<?> type, ObjectNode node, Action action) {
        Set<String> set =
                Shapes.all(VariableRef.class, action).map(VariableRef::name).collect(Collectors.toSet());
        for (Setting outer : Shapes.settings(type)) {
            if (!(outer.shape() instanceof Shape.Group group)
                    || group.isInline()
                    || group.settings().isEmpty()
                    || node.has(outer.key())) continue;
            Setting first = group.settings().getFirst();
            ResultType gives = first.component().getAnnotation(ResultType.class);
            action.variables().stream()
                    .filter(variable -> gives != null && VariableRef.holds(variable, gives) && !variable.readOnly())
                    .filter(variable -> !set.contains(variable.name())
                            && Named.find(action.returns(), variable.name()).isPresent())
                    .findFirst()
                    .ifPresent(variable -> node.putObject(outer.key()).put(first.key(), variable.name()));
        }
    }
}
