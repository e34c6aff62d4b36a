package dev.sluice.ui.designer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.flow.Action;
import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.edit.NodeSlots;
import dev.sluice.flow.provenance.AgentExposure;
import dev.sluice.flow.provenance.CallsModel;
import dev.sluice.flow.provenance.Label;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Kinds;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An action as the canvas draws it. frontend/src/canvas/scene.ts is the other end. */
record Scene(String key, boolean editable, List<Card> starts, Lane body, Card end) {
    private static final int MAX_TEXT = 200;

    record Card(
            String place,
            String icon,
            String title,
            String caption,
            List<String> chips,
            @Nullable String problem,
            @Nullable String warning,
            @Nullable String mark,
            List<Role> roles) {
        Card with(List<Role> others) {
            return new Card(place, icon, title, caption, chips, problem, warning, mark, others);
        }
    }

    /** What a tool is to its agent. */
    enum Role {
        @JsonProperty("private")
        PRIVATE_DATA,
        @JsonProperty("outside")
        OUTSIDE_TEXT,
        @JsonProperty("way-out")
        WAY_OUT
    }

    /** One line of an agent's card. */
    record RoleLine(Role role, String names) {}

    record Step(
            String id,
            Card card,
            boolean disabled,
            List<NodeType.Fact> facts,
            List<RoleLine> roles,
            @Nullable List<Card> tools,
            List<Lane> lanes,
            boolean loops,
            boolean jumps) {}

    record Lane(String place, String label, boolean inLoop, List<Step> steps) {}

    /** @param marks by place, how each card differs from another version */
    static Scene of(CheckedFlow checked, Action action, boolean editable, Map<String, String> marks) {
        var painter = new Painter(checked, marks);
        String place = checked.placeOf(action);
        List<Card> starts = action.triggers().stream()
                .map(trigger -> {
                    Kind kind = trigger.kind();
                    return painter.card(
                            checked.placeOf(trigger),
                            kind.icon(),
                            trigger.title(),
                            Kinds.label(kind),
                            List.of(),
                            List.of());
                })
                .toList();
        var start = new Card(
                place,
                "play",
                action.name(),
                action.isPrivate() ? "Called from inside this flow" : "Called through the API",
                List.of(),
                null,
                null,
                marks.get(place),
                List.of());
        String returned = action.returns().isEmpty() ? "nothing" : String.join(", ", Named.names(action.returns()));
        return new Scene(
                place,
                editable,
                starts.isEmpty() ? List.of(start) : starts,
                painter.lane(action.nodes(), ""),
                painter.card(place + "/returns", "corner-down-left", "Returns", returned, List.of(), List.of()));
    }

    private record Painter(CheckedFlow checked, Map<String, String> marks) {
        Lane lane(Block block, String label) {
            String place = checked.placeOf(block);
            return new Lane(
                    place,
                    label,
                    checked.at(place).orElseThrow().context().inLoop(),
                    block.nodes().stream().map(this::step).toList());
        }

        Step step(Node node) {
            String place = checked.placeOf(node);
            FlowContext context = checked.at(place).orElseThrow().context();
            List<Lane> lanes = node.lanes().stream()
                    .map(lane -> lane(lane.block(), lane.label()))
                    .toList();
            List<Card> tools = Shapes.settings(node.type().getClass()).stream()
                    .filter(setting -> setting.shape().equals(new Shape.ListOf(new Shape.Group(ListedTool.class))))
                    .findFirst()
                    .map(setting -> Shapes.all(ListedTool.class, requireNonNull(setting.valueIn(node.type())))
                            .map(tool -> tool(tool, context))
                            .toList())
                    .orElse(null);
            String kind = node.title().equals(Kinds.label(node.kind())) ? "" : Kinds.label(node.kind());
            String caption = Stream.of(kind, node.summary())
                    .filter(part -> !part.isEmpty())
                    .collect(joining(" · "));
            List<String> inner = Stream.concat(lanes.stream().map(Lane::place), Stream.of(place + "/tools"))
                    .toList();
            List<NodeType.Fact> facts = node.type().facts(context).stream()
                    .map(fact -> new NodeType.Fact(fact.icon(), Texts.shorten(fact.text(), MAX_TEXT)))
                    .toList();

            return new Step(
                    node.id(),
                    card(place, node.kind().icon(), node.title(), caption, List.of(), inner),
                    node.disabled(),
                    facts,
                    node.type() instanceof CallsModel ? roles(AgentExposure.of(node.type(), context)) : List.of(),
                    tools,
                    lanes,
                    NodeSlots.isLoop(node, context),
                    NodeSlots.needsLoop(node, context));
        }

        static List<RoleLine> roles(AgentExposure agent) {
            Function<List<String>, String> joined = names -> Texts.shorten(String.join(", ", names), MAX_TEXT);
            return List.of(
                    new RoleLine(Role.PRIVATE_DATA, joined.apply(agent.privateData())),
                    new RoleLine(Role.OUTSIDE_TEXT, joined.apply(agent.outsideText())),
                    new RoleLine(Role.WAY_OUT, joined.apply(agent.waysOut())));
        }

        Card tool(ListedTool tool, FlowContext context) {
            Tool.Card card = tool.card(context);
            Label result = tool.type().exposure(context).result();
            List<Role> roles = Stream.of(Role.values())
                    .filter(role -> switch (role) {
                        case PRIVATE_DATA -> result.isPrivate();
                        case OUTSIDE_TEXT -> result.isOutside();
                        case WAY_OUT -> tool.isWayOut(context);
                    })
                    .toList();
            return card(
                            checked.placeOf(tool),
                            Kinds.kind(tool.type().getClass()).icon(),
                            card.title(),
                            card.caption(),
                            Stream.concat(card.chips().stream(), tool.marks(context).stream())
                                    .toList(),
                            List.of())
                    .with(roles);
        }

        /** @param inner places under it that have cards of their own */
        Card card(String place, String icon, String title, String caption, List<String> chips, List<String> inner) {
            Function<List<Problem>, @Nullable String> first = all -> all.stream()
                    .filter(problem ->
                            problem.isAtOrUnder(place) && inner.stream().noneMatch(problem::isAtOrUnder))
                    .findFirst()
                    .map(Problem::message)
                    .orElse(null);
            return new Card(
                    place,
                    icon,
                    Texts.shorten(title, MAX_TEXT),
                    Texts.shorten(caption, MAX_TEXT),
                    chips,
                    first.apply(checked.problems()),
                    first.apply(checked.warnings()),
                    marks.get(place),
                    List.of());
        }
    }
}
