package dev.sluice.ui.designer;

import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;

/** The places in an action where a node can go. A slot is the place that a node put there would have. */
record DropSlots(CheckedFlow flow) {

    /** Whether it has a node in it that needs a loop around this one. */
    static boolean jumps(Node node, FlowContext context) {
        return node.needsLoop()
                || (!loops(node, context)
                        && node.lanes().stream()
                                .flatMap(lane -> lane.block().nodes().stream())
                                .anyMatch(inner -> jumps(inner, context)));
    }

    static boolean loops(Node node, FlowContext context) {
        return node.type()
                .contextOf("nodes", FlowContext.of(context.catalog(), context.version(), context.action()))
                .inLoop();
    }

    static int index(String place) {
        return JsonPointer.compile(place).last().getMatchingIndex();
    }

    static String after(String place) {
        return Json.pointer(Json.parent(place), index(place) + 1);
    }

    /** What a place becomes once a node has been taken out of its lane. */
    static String without(String removed, String place) {
        String lane = Json.parent(removed) + "/";
        if (!place.startsWith(lane)) return place;
        String[] rest = place.substring(lane.length()).split("(?=/)", 2);
        int at = Integer.parseInt(rest[0]);
        return lane + (at > index(removed) ? at - 1 : at) + (rest.length > 1 ? rest[1] : "");
    }

    FlowContext context(String place) {
        return flow.at(place).orElseThrow().context();
    }

    /** After the selected node, in the selected lane, first after the selected trigger, or else at the end. */
    String following(String selected, String action) {
        if (flow.partAt(selected, Block.class).isPresent()) return selected + "/0";
        if (flow.partAt(selected, Trigger.class).isPresent()) return action + "/nodes/0";
        return Json.outwards(selected)
                .filter(at -> flow.partAt(at, Node.class).isPresent())
                .findFirst()
                .map(DropSlots::after)
                .orElseGet(() -> Json.pointer(
                        action + "/nodes", flow.document().at(action + "/nodes").size()));
    }

    boolean takes(String slot, Node node) {
        FlowContext context = context(slot);
        return !slot.startsWith(flow.placeOf(node) + "/") && (context.inLoop() || !jumps(node, context));
    }

    /** The nearest one that takes the node, as the tree is read from the top: into lanes and out of them again. */
    Optional<String> upOrDown(Node node, boolean up) {
        String place = flow.placeOf(node);
        List<String> all = in(context(place).action().nodes()).toList();
        List<String> ahead = up
                ? all.subList(0, all.indexOf(place)).reversed()
                : all.subList(all.lastIndexOf(after(place)) + 1, all.size());
        return ahead.stream().filter(slot -> takes(slot, node)).findFirst();
    }

    /** At the end of the lane beside the node's own. */
    Optional<String> leftOrRight(Node node, boolean left) {
        String lane = Json.parent(flow.placeOf(node));
        List<Block> lanes = Json.outwards(lane)
                .flatMap(at -> flow.partAt(at, NodeType.class).stream())
                .limit(1)
                .flatMap(parent -> parent.lanes().stream().map(NodeType.Lane::block))
                .toList();
        int beside = lanes.stream().map(flow::placeOf).toList().indexOf(lane) + (left ? -1 : 1);
        return beside < 0 || beside >= lanes.size() ? Optional.empty() : Optional.of(end(lanes.get(beside)));
    }

    private Stream<String> in(Block lane) {
        return Stream.concat(
                lane.nodes().stream()
                        .flatMap(node -> Stream.concat(
                                Stream.of(flow.placeOf(node)),
                                node.lanes().stream().flatMap(inner -> in(inner.block())))),
                Stream.of(end(lane)));
    }

    private String end(Block lane) {
        return lane.nodes().isEmpty()
                ? flow.placeOf(lane) + "/0"
                : after(flow.placeOf(lane.nodes().getLast()));
    }
}
