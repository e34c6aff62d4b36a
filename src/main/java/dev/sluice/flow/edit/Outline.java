package dev.sluice.flow.edit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Action;
import dev.sluice.flow.Block;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;
import tools.jackson.databind.JsonNode;

/** A flow as a flat list of the parts that keep their identity from one version to the next. */
final class Outline {
    /**
     * @param name what it goes by. For a tool, that is its node, its kind and its subject, between spaces
     * @param own its settings in their one spelling, without those that are parts themselves
     * @param lane for a node, which lane of which node it is in
     */
    record Part(
            String sort,
            String action,
            String name,
            String title,
            String place,
            Object value,
            JsonNode own,
            String lane) {}

    private final ShapeReader reader = new ShapeReader();
    private final SequencedMap<String, Part> parts = new LinkedHashMap<>();
    private String action = "";

    /** By their identity, in the order they are written. */
    static SequencedMap<String, Part> of(JsonNode document) {
        var outline = new Outline();
        if (document.isMissingNode()) return outline.parts;
        Flow flow = outline.reader.read(Flow.class, document);
        outline.add("flow", "", flow.name(), flow, "", "renamedFrom", "actions");
        flow.actions().forEach(outline::add);
        return outline.parts;
    }

    private void add(Action one) {
        action = one.name();
        add("action", action, action, one, "", "triggers", "params", "variables", "dataSources", "nodes");
        one.triggers()
                .forEach(trigger -> add("trigger", requireNonNullElse(trigger.id(), ""), trigger.title(), trigger, ""));
        for (Named declared : one.locals().declared()) {
            String sort = Texts.label(declared.getClass().getSimpleName()).toLowerCase(Locale.ROOT);
            add(sort, declared.name(), declared.name(), declared, "");
        }
        add(one.nodes(), "/");
    }

    private void add(Block block, String lane) {
        for (Node node : block.nodes()) {
            JsonNode own = add("node", node.id(), node.title(), node, lane);
            for (Setting setting : Shapes.settings(node.type().getClass())) {
                if (!setting.shape().equals(new Shape.ListOf(new Shape.Group(ListedTool.class)))) continue;
                own.asObject().remove(setting.key());
                Shapes.parts(requireNonNull(setting.valueIn(node.type())))
                        .forEach(tool -> addTool(node, (ListedTool) tool));
            }
            for (NodeType.Lane inner : node.lanes()) {
                String within = reader.placeOf(inner.block())
                        .substring(reader.placeOf(node).length());
                JsonEdits.put(own, within, Json.array());
                add(inner.block(), node.id() + within);
            }
        }
    }

    /** A tool has no id, and goes by what its first setting names. */
    private void addTool(Node node, ListedTool tool) {
        String subject = Shapes.parts(tool.type()).stream()
                .findFirst()
                .filter(Named.class::isInstance)
                .map(first -> ((Named) first).name())
                .orElse("");
        Kind kind = Kinds.kind(tool.type().getClass());
        add(
                "tool",
                "%s %s %s".formatted(node.id(), kind.name(), subject),
                subject.isEmpty() ? Kinds.label(kind) : subject,
                tool,
                "");
    }

    private JsonNode add(String sort, String name, String title, Object record, String lane, String... elsewhere) {
        JsonNode own = ShapeWriter.write(record).asObject().without(List.of(elsewhere));
        String identity = String.join("\n", action, sort, name);
        // A draft may have namesakes, and an agent two tools on one data source.
        while (parts.containsKey(identity)) identity += "\n";
        parts.put(identity, new Part(sort, action, name, title, reader.placeOf(record), record, own, lane));
        return own;
    }
}
