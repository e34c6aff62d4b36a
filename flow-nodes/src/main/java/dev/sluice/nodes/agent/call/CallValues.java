package dev.sluice.nodes.agent.call;

import dev.sluice.flow.Frame;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.TargetCheck;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a function is called with.
 *
 * @param given as the model or an approver wrote it
 * @param input as the tool will take it
 * @param forRules what {@code $call} is
 */
record CallValues(ToolFunction function, JsonNode given, JsonNode input, JsonNode forRules) {
    /** Fills in defaults and converts "600" to 600, so that no other spelling of a value gets past a rule. */
    static CallValues of(ToolFunction function, JsonNode given) {
        ObjectNode settled = Json.object();
        List<String> wrong = new ArrayList<>();
        for (ToolArgument argument : function.arguments()) {
            try {
                JsonNode value =
                        argument.settle().apply(given.path(argument.name()).missingAs(Json.NULL));
                if (given.has(argument.name()) || !value.isNull()) settled.set(argument.name(), value);
            } catch (Failure misfit) {
                wrong.add(misfit.getMessage());
            }
        }
        if (!wrong.isEmpty()) throw Failure.validation(String.join(" ", wrong));
        return new CallValues(
                function,
                given,
                settled,
                Json.object()
                        .put("name", function.name())
                        .set(
                                "input",
                                Json.copy(settled).setAll(function.pinned().asObject())));
    }

    /** With what rules can't tell from the input alone. */
    CallValues prepared(Frame frame) {
        if (function.judged() == null) return this;
        JsonNode judged = forRules.deepCopy();
        judged.withObjectProperty("input")
                .setAll(function.judged().apply(frame, input).asObject());
        return new CallValues(function, given, input, judged);
    }

    /** A default is the builder's choice, so only what has been given is looked at. */
    TargetCheck targets(Exposure exposure) {
        return new TargetCheck(
                exposure, Json.copy(input).retain(Json.copy(given).removeNulls().propertyNames()));
    }
}
