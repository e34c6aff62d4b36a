package dev.sluice.nodes.agent.tool;

import dev.sluice.flow.Action;
import dev.sluice.flow.Context;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.setting.ActionRef;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "action",
        icon = "square-play",
        help = "Lets the agent call another action of this flow. Its description tells the model what it is for.")
record ActionTool(
        ActionRef action,

        @Help("Fixed here, and left out of what the model is told.")
        Map<String, Binding<JsonNode>> params,

        @Help("Lets properties marked gdpr in the action's result reach the model.")
        boolean includeGdpr)
        implements Tool, Checked {
    @Override
    public List<Offer> offers(Frame frame) {
        JsonNode pinned = params.isEmpty()
                ? Json.object()
                : frame.step("pinned", JsonNode.class, scope -> {
                    ObjectNode values = Json.object();
                    params.forEach((name, value) -> values.set(name, scope.resolve(value)));
                    return values;
                });
        Action called = action.in(frame.context()).orElseThrow();
        return List.of(
                new ActionOffer(frame.context().library(), frame.context().version(), called, pinned, includeGdpr)
                        .named(called.name()));
    }

    @Override
    public void check(Check check) {
        action.in(check.context()).ifPresent(called -> {
            List<String> known = Arguments.names(called);
            params.forEach((name, value) -> {
                if (!known.contains(name))
                    check.problem(value, "%s has no such param. %s".formatted(called.name(), Texts.choices(known)));
            });
        });
    }

    @Override
    public Card card(Context context) {
        return new Card(action.name(), "Action", List.of());
    }
}
