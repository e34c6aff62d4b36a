package dev.sluice.flow.edit;

import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** The places in an action where a node can go. A slot is the place that a node put there would have. */
public record NodeSlots(CheckedFlow flow) {

    /** Whether it must be inside a loop, for its own sake or for that of a node in it. */
    public static boolean needsLoop(Node node, FlowContext context) {
        return node.needsLoop()
                || (!isLoop(node, context)
                        && node.lanes().stream()
                                .flatMap(lane -> lane.block().nodes().stream())
                                .anyMatch(inner -> needsLoop(inner, context)));
    }

    public static boolean isLoop(Node node, FlowContext context) {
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
    static String afterRemoving(String removed, String place) {
        String lane = Json.parent(removed) + "/";
        if (!place.startsWith(lane)) return place;
        String[] rest = place.substring(lane.length()).split("(?=/)", 2);
        int at = Integer.parseInt(rest[0]);
        return lane + (at > index(removed) ? at - 1 : at) + (rest.length > 1 ? rest[1] : "");
    }

    public FlowContext context(String place) {
        return flow.at(place).orElseThrow().context();
    }

    /** Throws unless a node can be put at that place. */
    void require(String slot) {
        String lane = slot.matches("/.*/(0|[1-9]\\d{0,8})") ? Json.parent(slot) : "";
        JsonNode nodes = flow.document().at(lane);
        if (flow.partAt(lane, Block.class).isEmpty() || !(nodes.isArray() || Json.isAbsent(nodes)))
            throw Failure.validation(
                    "%s is no place for a node. One is like /actions/0/nodes/0.".formatted(Json.quoted(slot)));
        if (index(slot) > nodes.size())
            throw Failure.validation("%s is past the end of its list, which has %s."
                    .formatted(Json.quoted(slot), Texts.count(nodes.size(), "node")));
    }

    Node nodeAt(String place) {
        return flow.partAt(place, Node.class)
                .orElseThrow(() -> Failure.validation("There is no node at %s.".formatted(Json.quoted(place))));
    }

    /** After the selected node, in the selected lane, first after the selected trigger, or else at the end. */
    public String following(String selected, String action) {
        if (flow.partAt(selected, Block.class).isPresent()) return selected + "/0";
        if (flow.partAt(selected, Trigger.class).isPresent()) return action + "/nodes/0";
        return Json.outwards(selected)
                .filter(at -> flow.partAt(at, Node.class).isPresent())
                .findFirst()
                .map(NodeSlots::after)
                .orElseGet(() -> Json.pointer(
                        action + "/nodes", flow.document().at(action + "/nodes").size()));
    }

    public boolean accepts(String slot, Node node) {
        FlowContext context = context(slot);
        String place = flow.placeOf(node);
        return slot.startsWith(flow.placeOf(context(place).action()) + "/")
                && !slot.startsWith(place + "/")
                && (context.inLoop() || !needsLoop(node, context));
    }

    /** The nearest slot that accepts the node, as the tree is read from the top: into lanes and out of them again. */
    public Optional<String> upOrDown(Node node, boolean up) {
        String place = flow.placeOf(node);
        List<String> all = slotsIn(context(place).action().nodes()).toList();
        List<String> ahead = up
                ? all.subList(0, all.indexOf(place)).reversed()
                : all.subList(all.lastIndexOf(after(place)) + 1, all.size());
        return ahead.stream().filter(slot -> accepts(slot, node)).findFirst();
    }

    /** At the end of the lane beside the node's own. */
    public Optional<String> leftOrRight(Node node, boolean left) {
        String lane = Json.parent(flow.placeOf(node));
        List<Block> lanes = Json.outwards(lane)
                .flatMap(at -> flow.partAt(at, NodeType.class).stream())
                .limit(1)
                .flatMap(parent -> parent.lanes().stream().map(NodeType.Lane::block))
                .toList();
        int beside = lanes.stream().map(flow::placeOf).toList().indexOf(lane) + (left ? -1 : 1);
        return beside < 0 || beside >= lanes.size() ? Optional.empty() : Optional.of(end(lanes.get(beside)));
    }

    /** Whether a node that is moved there stays where it is. */
    public static boolean isBeside(String slot, String node) {
        return slot.equals(node) || slot.equals(after(node));
    }

    private Stream<String> slotsIn(Block lane) {
        return Stream.concat(
                lane.nodes().stream()
                        .flatMap(node -> Stream.concat(
                                Stream.of(flow.placeOf(node)),
                                node.lanes().stream().flatMap(inner -> slotsIn(inner.block())))),
                Stream.of(end(lane)));
    }

    private String end(Block lane) {
        return lane.nodes().isEmpty()
                ? flow.placeOf(lane) + "/0"
                : after(flow.placeOf(lane.nodes().getLast()));
    }
}
