package dev.sluice.flow.provenance;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.setting.KeepsTraces;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What an agent holds, what it reads and how anything can leave it, as far as its settings tell. Each list has names for people. */
public record AgentExposure(List<String> privateData, List<String> outsideText, List<String> waysOut) {
    public static AgentExposure of(NodeType agent, FlowContext context) {
        Map<String, Label> labels = new LinkedHashMap<>();
        List<String> waysOut = new ArrayList<>();
        for (Expression binding : bindingsOf(agent))
            binding.paths(context::hasName)
                    .forEach(path -> labels.merge(path.name(), ExpectedLabels.of(context, binding), Label::and));
        // A class of the builder's own is class data. A chat's messages count by what is in them.
        Shapes.all(KeepsTraces.class, agent)
                .filter(history -> history.trace(context).isEmpty())
                .forEach(history -> labels.merge(history.dataSource().name(), Label.PRIVATE, Label::and));
        if (takesAttachments(agent, context)) labels.merge("attachments", Label.PRIVATE, Label::and);
        Shapes.all(ListedTool.class, agent).forEach(tool -> {
            Exposure exposure = tool.type().exposure(context);
            labels.merge(tool.title(context), exposure.result(), Label::and);
            if (tool.isWayOut(context)) waysOut.add(tool.title(context));
        });
        return new AgentExposure(
                names(labels, Label::isPrivate),
                names(labels, Label::isOutside),
                waysOut.stream().distinct().toList());
    }

    private static boolean takesAttachments(NodeType agent, FlowContext context) {
        return Shapes.all(ChatTrigger.class, context.action().triggers())
                .anyMatch(chat -> chat.attachments()
                        && Shapes.all(KeepsTraces.class, agent)
                                .anyMatch(history -> history.dataSource().equals(chat.messages())));
    }

    static Stream<JsonNode> promptsOf(NodeType agent) {
        return Shapes.parts(agent).stream()
                .flatMap(setting -> setting instanceof Prompt prompt
                        ? Stream.of(prompt.text().template())
                        : Stream.empty());
    }

    static List<Expression> bindingsOf(NodeType agent) {
        return promptsOf(agent).flatMap(Template::expressionsIn).toList();
    }

    private static List<String> names(Map<String, Label> labels, Predicate<Label> which) {
        return labels.keySet().stream()
                .filter(name -> which.test(requireNonNull(labels.get(name))))
                .toList();
    }
}
