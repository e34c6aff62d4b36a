package dev.sluice.nodes.logic;

import dev.sluice.flow.Block;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "switch",
        icon = "list-tree",
        group = "Logic",
        order = 2,
        help = "Runs the lane of the first case that equals a value.")
record Switch(
        Binding<JsonNode> value,

        @Help("Tried from the top. 1 equals 1.0, but not \"1\".")
        List<Case> cases,

        @Key("default") Block otherwise)
        implements NodeType, Checked {
    record Case(@Key("equals") Binding<JsonNode> expected, Block nodes) {}

    @Override
    public String run(Frame frame) {
        int chosen = frame.step("case", Integer.class, scope -> {
            JsonNode given = scope.resolve(value);
            return IntStream.range(0, cases.size())
                    .filter(i -> Json.same(given, scope.resolve(cases.get(i).expected())))
                    .findFirst()
                    .orElse(cases.size());
        });
        Lane lane = lanes().get(chosen);
        frame.run(lane.block());
        return lane.label();
    }

    @Override
    public void check(Check check) {
        check.requireComparable(value, cases.stream().map(Case::expected).toList());
    }

    @Override
    public List<Lane> lanes() {
        return Stream.concat(
                        cases.stream()
                                .map(one ->
                                        new Lane(Texts.shorten(one.expected().toString(), 40), one.nodes())),
                        Stream.of(new Lane("Default", otherwise)))
                .toList();
    }

    @Override
    public String summary() {
        return value.toString();
    }
}
