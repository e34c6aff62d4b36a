package dev.sluice.ui.designer;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Sharing;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Action;
import dev.sluice.flow.Block;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.edit.CopiedNode;
import dev.sluice.flow.setting.ResultType;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.ui.form.InitialValues;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The changes to a flow's structure. */
record Edits(DraftEditor editor) {

    String nextSlot() {
        return new DropSlots(editor.checked()).following(editor.selected(), editor.actionPlace());
    }

    /** Asks which node to insert. */
    void pick(String slot) {
        NodePicker.node(new DropSlots(editor.checked()).context(slot).inLoop(), type -> insert(type, slot));
    }

    void paste(CopiedNode clip) {
        String slot = nextSlot();
        editor.edit(document -> {
            clip.paste(editor.checked(), document, slot);
            return slot;
        });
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
                        .filter(DataClass::isFile)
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
        ObjectNode node =
                Json.object().put("id", id).setAll(InitialValues.of(type, editor.checkAt(editor.actionPlace())));
        answerWith(type, node, action);
        editor.edit(document -> {
            Json.insert(document, slot, node);
            return slot;
        });
    }

    /** If the action returns a variable that nothing sets yet, the new node's first output is most likely meant for it. */
    private static void answerWith(Class<?> type, ObjectNode node, Action action) {
        Set<String> set =
                Shapes.all(VariableRef.class, action).map(VariableRef::name).collect(Collectors.toSet());
        for (Setting outer : Shapes.settings(type)) {
            if (!(outer.shape() instanceof Shape.Group group) || group.isInline()) continue;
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

    void move(String from, String slot) {
        Node node = editor.partAt(from, Node.class).orElseThrow();
        if (slot.equals(from)
                || slot.equals(DropSlots.after(from))
                || !new DropSlots(editor.checked()).takes(slot, node)) return;
        editor.edit(document -> {
            JsonNode moved = document.at(from);
            String place = DropSlots.without(from, slot);
            Json.put(document, from, null);
            Json.insert(document, place, moved);
            return place;
        });
    }

    void addTool(String node, JsonNode tool) {
        editor.edit(document -> Json.append(document, node + "/tools", tool));
    }

    /** Gives the agent a class that no data source has yet. */
    void addToolOn(String node, DataClass dataClass) {
        String name = Names.unused(
                StringUtils.uncapitalize(dataClass.name()) + (dataClass.name().endsWith("s") ? "" : "s"),
                editor.checkAt(node).orElseThrow().context().names());
        editor.edit(document -> {
            Json.append(
                    document,
                    editor.actionPlace() + "/dataSources",
                    Json.object().put("name", name).put("class", dataClass.name()));
            return Json.append(
                    document,
                    node + "/tools",
                    Json.object()
                            .put("type", "dataSource")
                            .put("dataSource", name)
                            .set("operations", Json.of(List.of("query"))));
        });
    }

    /** The account gets one role, of its own name, which may run the action and nothing else yet. The flow's editors may use it. */
    void runAsNewAccount(String place, Users users, User caller) {
        // Never one that is there already, as that may have more rights than this flow should get.
        String name = Names.unused(
                Texts.head(editor.stored().name(), 40) + "_robot",
                users.list(caller).stream()
                        .flatMap(user -> Stream.concat(Stream.of(user.name()), user.roles().stream()))
                        .toList());
        users.create(
                caller,
                new Users.NewUser(
                        name,
                        List.of(name),
                        Map.of(),
                        true,
                        null,
                        null,
                        Stream.concat(
                                        Sharing.ownersOf(editor.stored(), users).stream()
                                                .map(owner -> "@" + owner),
                                        editor.stored().editors().stream())
                                .toList(),
                        null));
        editor.edit(document -> {
            Json.put(document, place, Json.of(name));
            Json.append(document, editor.actionPlace() + "/runBy", Json.of(name));
            return editor.selected();
        });
    }

    /** @param list a key of the action, such as params */
    void declare(String list, JsonNode declared) {
        editor.edit(document -> Json.append(document, editor.actionPlace() + "/" + list, declared));
    }

    void addAction(String name) {
        if (!Names.unused(
                        Names.require(name), Named.names(editor.checked().flow().actions()))
                .equals(name)) throw Failure.validation("Another action is already called %s.".formatted(name));
        editor.edit(document -> Json.append(document, "/actions", Json.object().put("name", name)));
    }

    /** What takes its place is selected next; else what is before it; else what it was in. */
    void remove(String place) {
        editor.edit(document -> {
            Json.put(document, place, null);
            String list = Json.parent(place);
            int left = document.at(list).size();
            if (left > 0) return Json.pointer(list, Math.min(DropSlots.index(place), left - 1));
            return editor.partAt(list, Block.class).isPresent() ? list : Json.parent(list);
        });
    }
}
