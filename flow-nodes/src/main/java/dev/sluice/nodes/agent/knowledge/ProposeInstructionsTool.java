package dev.sluice.nodes.agent.knowledge;

import dev.sluice.effect.ProposalEffect;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Kind;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "proposeInstructions",
        label = "Propose instructions",
        icon = "file-pen-line",
        help =
                "Lets the agent propose a change to its own system prompt. That goes into the flow's draft, and counts only once an editor has published it.")
record ProposeInstructionsTool() implements Tool {
    private static final int MAX_PART = 10_000;
    private static final int MAX_WHOLE = 100_000;

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        return List.of(ToolFunction.settled(
                        "propose_instructions",
                        "Proposes a lasting change to your own instructions, such as when you have learnt that one is wrong or missing. It has no effect until a person publishes it.",
                        List.of(
                                ToolArgument.text(
                                        "old",
                                        MAX_PART,
                                        "The words to replace, exactly as they stand. Leave it out to add to the end.",
                                        false),
                                ToolArgument.text("new", MAX_PART, "What should stand there.", true),
                                ToolArgument.text("reason", 2_000, "Why you propose it.", true)),
                        true,
                        (call, input) -> {
                            String proposed = changed(
                                    session.instructions(),
                                    input.path("old").stringValue(""),
                                    input.path("new").stringValue());
                            return call.write("propose", JsonNode.class, (scope, _) -> {
                                scope.perform(
                                        new ProposalEffect.OfInstructions(
                                                call.node(),
                                                session.instructions(),
                                                proposed,
                                                input.path("reason").stringValue()),
                                        Boolean.class);
                                return Json.of("It has been proposed, and has no effect until a person publishes it.");
                            });
                        },
                        "Propose new instructions")
                .leaving());
    }

    /** The model has seen its instructions with values in place of their bindings, so it says what to change and not all of them. */
    private static String changed(String present, String old, String wanted) {
        int at = present.indexOf(old);
        if (!old.isEmpty() && (at < 0 || at != present.lastIndexOf(old)))
            throw Failure.validation(
                    "old must stand exactly once in the part of your instructions that can be changed. Quote other words, or leave it out.");
        String proposed = old.isEmpty() ? (present + "\n\n" + wanted).strip() : present.replace(old, wanted);
        if (old.isEmpty() ? present.contains(wanted.strip()) : old.strip().equals(wanted.strip()))
            throw Failure.validation("That would change nothing.");
        if (proposed.length() > MAX_WHOLE)
            throw Failure.limit("Instructions can have at most %s.".formatted(Texts.count(MAX_WHOLE, "character")));
        // A binding is code, and would run as whoever tries the draft.
        if (wanted.contains("{{") || !bindingsIn(proposed).equals(bindingsIn(present)))
            throw Failure.validation(
                    "Instructions can't have {{ in them, and a value that is filled in can't be changed.");
        return Texts.storable(proposed);
    }

    private static List<String> bindingsIn(String text) {
        return Template.expressionsIn(Json.of(text)).map(Expression::source).toList();
    }

    @Override
    public Card card(FlowContext context) {
        return new Card("propose_instructions", "Proposes its own instructions", List.of());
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
