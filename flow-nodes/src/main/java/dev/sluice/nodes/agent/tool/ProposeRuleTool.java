package dev.sluice.nodes.agent.tool;

import dev.sluice.effect.ProposalEffect;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.GeneralRule;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "proposeRule",
        label = "Propose a rule",
        icon = "gavel",
        help =
                "Lets the agent propose a rule for this flow's tools, such as when it is told never to do something. An admin accepts or rejects it.")
record ProposeRuleTool() implements Tool {
    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        ObjectNode effects = Json.object().put("type", "string").set("enum", Json.of(Rule.Effect.values()));
        return List.of(new ToolFunction(
                        "propose_rule",
                        "Proposes a lasting rule for your tools. It has no effect until a person accepts it.",
                        List.of(
                                ToolArgument.text("tool", "The name of the tool, where * stands for any text.", true),
                                ToolArgument.text(
                                        "when",
                                        "A JavaScript condition on the call's input, such as $call.input.amount > 500. Leave it out for every call.",
                                        false),
                                ToolArgument.of(
                                        "effect",
                                        effects,
                                        "block refuses the call, ask has a person approve it, and tag marks it in the log.",
                                        true),
                                ToolArgument.text("message", "What is said when the rule applies.", true),
                                ToolArgument.text("reason", "Why you propose it.", true)),
                        true,
                        ProposeRuleTool::propose,
                        "Propose a rule")
                .leaving());
    }

    private static JsonNode propose(Frame frame, JsonNode input) {
        ObjectNode rule =
                Json.copy(input).without("reason").put("when", GeneralRule.condition(Json.spliced(input.path("when"))));
        return frame.write("propose", JsonNode.class, (scope, _) -> {
            scope.perform(
                    new ProposalEffect.OfRule(
                            Shapes.read(GeneralRule.class, rule).checked(), Json.spliced(input.path("reason"))),
                    Boolean.class);
            return Json.of("It has been proposed, and has no effect until a person accepts it.");
        });
    }

    @Override
    public Card card(FlowContext context) {
        return new Card("propose_rule", "Proposes rules", List.of());
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }

    @Override
    public Exposure exposure(FlowContext context) {
        return Exposure.NONE;
    }
}
