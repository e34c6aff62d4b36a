package dev.sluice.flow.provenance;

import static java.util.stream.Collectors.joining;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.setting.ActionRef.CallsAction;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.Locals;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A target that nothing could vouch for, in an action whose trigger has nobody to ask. Once the agent has read outside text, every call with it
 * would fail.
 *
 * @param properties those that would vouch for it if they were trusted
 */
public record UnvouchableTarget(
        ListedTool tool,
        String title,
        Target target,
        boolean canBePinned,
        List<ActionAnalysis.PropertyName> properties) {
    private static final Pattern OF_RECIPIENTS = Pattern.compile("(?i).*(mail|address|phone|recipient|sender|from).*");
    private static final Pattern OF_HOSTS = Pattern.compile("(?i).*(url|link|host|site|domain|endpoint).*");
    private static final int MAX_PROPERTIES = 3;

    public static List<UnvouchableTarget> in(NodeType agent, FlowContext context) {
        List<ListedTool> tools = Shapes.all(ListedTool.class, agent).toList();
        if (context.action().triggers().stream().noneMatch(Trigger::hasNobodyToAsk)
                || AgentExposure.of(agent, context).outsideText().isEmpty()
                || hasVouchedSource(agent, tools, context)) return List.of();
        List<String> typed = typedWords(agent, context);
        return tools.stream()
                .filter(tool ->
                        tool.approvers().isEmpty() && tool.allowTargets().isEmpty())
                .flatMap(tool -> tool.type().exposure(context).targets().stream()
                        .filter(target -> switch (kindOf(target)) {
                            case RECIPIENT -> typed.stream().noneMatch(Links::isEmail);
                            case HOST -> typed.stream().noneMatch(Links::isLink);
                            case PAGE -> false;
                            case PROPERTY, OTHER -> true;
                        })
                        .map(target -> new UnvouchableTarget(
                                tool,
                                tool.title(context),
                                target,
                                tool.type() instanceof CallsAction,
                                candidates(tool, target, tools, context))))
                .toList();
    }

    private static boolean hasVouchedSource(NodeType agent, List<ListedTool> tools, FlowContext context) {
        return tools.stream().anyMatch(tool -> tool.type().mayVouch(context))
                || context.action().params().stream()
                        .anyMatch(param -> ExpectedLabels.of(context, param.name(), List.of())
                                .isVouched())
                || AgentExposure.bindingsOf(agent).stream()
                        .anyMatch(binding -> binding instanceof Expression.Path path
                                && ActionAnalysis.of(context).origins(path.name(), path.steps()).stream()
                                        .anyMatch(origin -> origin instanceof Origin.Stored stored
                                                && stored.property().trusted()));
    }

    /** In its prompts, its pinned values and the action's constants. */
    private static List<String> typedWords(NodeType agent, FlowContext context) {
        return Stream.of(
                        AgentExposure.promptsOf(agent),
                        Shapes.all(Params.class, agent)
                                .map(pinned -> pinned.json().template()),
                        context.locals().all(Locals::variables).stream()
                                .flatMap(variable -> Stream.ofNullable(variable.defaultValue())))
                .flatMap(templates -> templates.flatMap(Scalars::in))
                .flatMap(text -> Template.parsed(Json.of(text)).map(Template::texts).orElse(List.of(text)).stream())
                .flatMap(text -> Words.of(text).stream())
                .toList();
    }

    /** Those that its action sends to or, with none, those that the agent reads and whose names fit. */
    private static List<ActionAnalysis.PropertyName> candidates(
            ListedTool tool, Target target, List<ListedTool> tools, FlowContext context) {
        List<ActionAnalysis.PropertyName> sentTo = Shapes.all(MayCallActions.class, tool)
                .flatMap(call -> call.reached(context))
                .flatMap(called -> ActionAnalysis.of(called).untrustedTargets().stream())
                .toList();
        Stream<ActionAnalysis.PropertyName> read = Shapes.all(UsesDataSource.class, tools)
                .flatMap(on -> context.classOf(on.dataSource().name()).stream()
                        .flatMap(dataClass -> Shapes.all(SelectedProperties.class, on)
                                .flatMap(selected -> Named.names(selected.names()).stream())
                                .filter(name -> dataClass.isWritable(name) && fits(name, target))
                                .map(name -> new ActionAnalysis.PropertyName(dataClass.name(), name))));
        return (sentTo.isEmpty() ? read : sentTo.stream())
                .distinct()
                .limit(MAX_PROPERTIES)
                .toList();
    }

    /** A marked param may say by its name what it is. */
    private static Target.Kind kindOf(Target target) {
        String name = target.path().getLast();
        boolean isRecipient =
                name.matches("(?i)to|cc|bcc") || OF_RECIPIENTS.matcher(name).matches();
        return target.kind() == Target.Kind.OTHER && isRecipient ? Target.Kind.RECIPIENT : target.kind();
    }

    private static boolean fits(String property, Target target) {
        return switch (kindOf(target)) {
            case RECIPIENT -> OF_RECIPIENTS.matcher(property).matches();
            case HOST, PAGE -> OF_HOSTS.matcher(property).matches();
            case OTHER -> Texts.fold(property).contains(Texts.fold(target.path().getLast()));
            case PROPERTY -> false;
        };
    }

    public String message() {
        String mark = properties.isEmpty()
                ? "give the agent a trusted property that has the value"
                : "mark %s as trusted if no outsider can write it"
                        .formatted(properties.stream().map(Object::toString).collect(joining(" or ")));
        return "Nothing can vouch for the target %s of the tool %s, and this action's trigger has nobody to ask. So once the agent has read outside text, the call will fail. You can %s%s, allow certain targets, or give the tool approvers."
                .formatted(Json.quoted(target.name()), title, canBePinned ? "pin it, " : "", mark);
    }
}
