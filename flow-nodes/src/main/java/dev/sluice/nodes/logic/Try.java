package dev.sluice.nodes.logic;

import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Kind;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "try",
        icon = "life-buoy",
        group = "Logic",
        order = 6,
        help =
                "Runs its nodes and, if one fails, the catch lane, where $error has the code, message, node and details. Nothing is rolled back.")
record Try(Block nodes, @Key("catch") Block handler) implements NodeType {
    private static final String ERROR = "$error";

    @Override
    public String run(Frame frame) {
        try {
            (frame.format().isBefore(RunFormat.V5) ? frame.catching() : frame).run(nodes);
            return "";
        } catch (Failure failure) {
            JsonNode error = Json.of(failure.info())
                    .asObject()
                    .set("details", Json.of(failure.info().details()))
                    .without(List.of("status", "passingMs"));
            return frame.at("catch").enter(contextOf("catch", frame.context()), Arguments.of(ERROR, error), caught -> {
                caught.run(handler);
                return "caught " + failure.code();
            });
        }
    }

    @Override
    public FlowContext contextOf(String setting, FlowContext outer) {
        return setting.equals("catch") ? outer.adding(ERROR) : outer;
    }

    @Override
    public List<Lane> lanes() {
        return List.of(new Lane("Try", nodes), new Lane("Catch", handler));
    }
}
