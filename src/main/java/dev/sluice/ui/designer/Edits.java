package dev.sluice.ui.designer;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.flow.Action;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.setting.Gives;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.ui.form.Blanks;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The changes to a flow's structure. A slot is the place that a node put there would have. */
record Edits(Editor editor) {
    /** Adds to a list that may have been left out, and gives the new item's place. */
    static String append(JsonNode document, String list, JsonNode item) {
        return insertAt(document, list + "/" + document.at(list).size(), item);
    }

    private static String insertAt(JsonNode document, String slot, JsonNode item) {
        JsonPointer place = JsonPointer.compile(slot);
        if (!document.at(place.head()).isArray())
            Json.put(document, place.head().toString(), Json.array());
        document.at(place.head()).asArray().insert(place.last().getMatchingIndex(), item);
        return slot;
    }

    /** After the selected node, or else at the end. */
    String nextSlot() {
        if (editor.partAt(editor.selected(), Node.class).isEmpty()) {
            return editor.actionPlace() + "/nodes/"
                    + editor.document().at(editor.actionPlace() + "/nodes").size();
        }
        JsonPointer selected = JsonPointer.compile(editor.selected());
        return selected.head() + "/" + (selected.last().getMatchingIndex() + 1);
    }

    /** @param item as frontend/src/canvas/drag.ts spells it */
    void drop(String item, String target) {
        String[] parts = item.split(":", 2);
        switch (parts[0]) {
            case "node" -> insert(requireNonNull(Kinds.of(NodeType.class).get(parts[1])), target);
            case "move" -> move(parts[1], target);
            default -> {
                String[] tool = parts[1].split(":", 2);
                boolean files = editor.checkAt(target)
                        .flatMap(check -> check.context().classOf(tool[1]))
                        .filter(ClassTable::isFile)
                        .isPresent();
                ObjectNode json =
                        Json.object().put("type", files ? "files" : tool[0]).put(tool[0], tool[1]);
                addTool(target, files ? json.set("operations", Json.of(List.of("list", "read"))) : json);
            }
        }
    }

    void insert(Class<?> type, String slot) {
        Action action = editor.action().orElseThrow();
        String id = Names.unused(
                Kinds.kind(type).name(),
                Shapes.all(Node.class, action).map(Node::id).toList());
        ObjectNode node = Json.object().put("id", id).setAll(Blanks.of(type, editor.checkAt(editor.actionPlace())));
        answerWith(type, node, action);
        editor.edit(document -> insertAt(document, slot, node));
    }

    /** If the action returns a variable that nothing sets yet, the new node's first output is most likely meant for it. */
    private static void answerWith(Class<?> type, ObjectNode node, Action action) {
        Set<String> set =
                Shapes.all(VariableRef.class, action).map(VariableRef::name).collect(Collectors.toSet());
        for (Setting outer : Shapes.settings(type)) {
            if (!(outer.shape() instanceof Shape.Group group) || group.isInline()) continue;
            Setting first = group.settings().getFirst();
            Gives gives = first.component().getAnnotation(Gives.class);
            action.variables().stream()
                    .filter(variable -> gives != null && VariableRef.holds(variable, gives) && !variable.readOnly())
                    .filter(variable -> !set.contains(variable.name())
                            && Named.find(action.returns(), variable.name()).isPresent())
                    .findFirst()
                    .ifPresent(variable -> node.putObject(outer.key()).put(first.key(), variable.name()));
        }
    }

    void move(String from, String slot) {
        if (slot.startsWith(from + "/") || slot.equals(from)) return;
        editor.edit(document -> {
            // Put in first and taken out after, by identity, since either step shifts the other's place.
            JsonNode original = document.at(from);
            ArrayNode list = document.at(JsonPointer.compile(from).head()).asArray();
            insertAt(document, slot, original.deepCopy());
            removeSame(list, original);
            return "";
        });
    }

    @SuppressWarnings("ReferenceEquality") // its copy is equal to it
    private static void removeSame(ArrayNode list, JsonNode item) {
        list.removeIf(other -> other == item);
    }

    void addTool(String node, JsonNode tool) {
        editor.edit(document -> append(document, node + "/tools", tool));
    }

    /** @param list a key of the action, such as params */
    void declare(String list, JsonNode declared) {
        editor.edit(document -> append(document, editor.actionPlace() + "/" + list, declared));
    }

    void addAction(String name) {
        editor.edit(document -> append(document, "/actions", Json.object().put("name", name)));
    }

    void remove(String place) {
        editor.edit(document -> {
            Json.put(document, place, null);
            return place.matches(".*/tools/\\d+") ? place.replaceFirst("/tools/\\d+$", "") : "";
        });
    }
}
