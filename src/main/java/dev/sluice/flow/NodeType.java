package dev.sluice.flow;

import dev.sluice.flow.setting.AddsNames;
import dev.sluice.value.PluginApi;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Extensible;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shapes;
import dev.sluice.value.shape.UnknownKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * A type of node. Declare one as a record marked {@link Kind}: its components are its settings, and its JSON, checks,
 * settings panel and reference page follow from them.
 */
@PluginApi(partly = true)
@Extensible(unknown = NodeType.Unknown.class)
public interface NodeType extends AddsNames {
    @Inline
    @Kind(name = "unknown", label = "Unknown node", icon = "unplug", help = UnknownKind.HELP)
    record Unknown(JsonNode json) implements NodeType, UnknownKind {
        @Override
        public String run(Frame frame) {
            throw missing();
        }

        @Override
        public String summary() {
            return typeName();
        }
    }

    /** One line on a node's card. Text may have bindings in it. */
    @PluginApi
    record Fact(String icon, String text) {}

    /** Nodes inside a node, as the canvas shows them. */
    @PluginApi
    record Lane(String label, Block block) {}

    /** Does the node's work through the frame's verbs, and gives a few words for the run log, such as "3 objects". */
    @PluginApi
    String run(Frame frame);

    /** A few words under the node's title on the canvas. */
    @PluginApi
    default String summary() {
        return "";
    }

    /** A node with facts gets a larger card. */
    @PluginApi
    default List<Fact> facts(FlowContext context) {
        return List.of();
    }

    /** By default, each setting that is a block, under its name. */
    @PluginApi
    default List<Lane> lanes() {
        List<Lane> lanes = new ArrayList<>();
        for (Setting setting : Shapes.settings(getClass())) {
            if (setting.valueIn(this) instanceof Block block)
                lanes.add(new Lane(setting.key().equals("nodes") ? "" : setting.label(), block));
        }
        return lanes;
    }

    /** Whether it has a meaning only inside a loop. The canvas offers it no other place. */
    @PluginApi
    default boolean needsLoop() {
        return false;
    }

    /** For each name that it adds and that is an item of a list, that list. The checks and the designer go by this. */
    default Map<String, Binding<JsonNode>> itemsOf() {
        return Map.of();
    }
}
