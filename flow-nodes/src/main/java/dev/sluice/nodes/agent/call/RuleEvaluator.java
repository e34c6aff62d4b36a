package dev.sluice.nodes.agent.call;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.approval.GeneralRule;
import dev.sluice.flow.approval.GeneralRule.RuleInForce;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Evaluates the rules for one tool call. */
final class RuleEvaluator {
    private static final Pattern PREVIOUS = Pattern.compile("\\bprevious\\b");
    private static final int MAX_MESSAGE = 2_000;
    private static final int MAX_TAG = 100;

    private final Scope scope;
    private final FlowContext context;
    private final JsonNode call;
    private final @Nullable List<JsonNode> previous;
    private final List<RuleOutcome.Ask> asks = new ArrayList<>();
    private final List<String> tags = new ArrayList<>();
    private @Nullable String blocked;
    private @Nullable String trouble;

    /** @param previous the tool's earlier calls, or null if they are not all known */
    RuleEvaluator(Scope scope, FlowContext context, JsonNode call, @Nullable List<JsonNode> previous) {
        this.scope = scope;
        this.context = context;
        this.call = call;
        this.previous = previous;
    }

    /** @param ofTool all functions of the tool that the called function belongs to */
    RuleOutcome of(
            ListedTool tool,
            ToolFunction called,
            List<ToolFunction> ofTool,
            List<ToolFunction> ofAgent,
            List<RuleInForce> general) {
        if (tool.rules().isEmpty() && general.isEmpty()) return RuleOutcome.NONE;
        JsonNode whole = Json.copy(call).set("previous", Json.array().addAll(requireNonNullElse(previous, List.of())));
        Values all = name -> name.equals(Rule.CALL) ? whole : scope.get(name);
        for (RuleInForce one : general) {
            GeneralRule rule = one.rule();
            Stream<ToolFunction> covered =
                    Stream.concat(Stream.of(called), ofAgent.stream().filter(function -> rule.covers(function.name())));
            apply(
                    rule.rule(),
                    rule.approvers(),
                    knowing(
                            covered,
                            one.arguments(),
                            ofTool,
                            name -> GeneralRule.NAMES.contains(name) ? all.get(name) : null));
        }
        tool.rules()
                .forEach(rule -> apply(
                        rule,
                        tool.approvers(),
                        knowing(ofTool.stream(), tool.type().inputs(context).orElse(List.of()), ofTool, all)));
        return new RuleOutcome(
                blocked,
                trouble,
                blocked == null ? asks : List.of(),
                tags.stream().distinct().toList(),
                List.of());
    }

    /**
     * Restricts {@code $call.input} to the known arguments. A rule that reads any other then fails and blocks, where it would otherwise never
     * apply.
     */
    private Values knowing(
            Stream<ToolFunction> functions, List<String> others, List<ToolFunction> ofTool, Values values) {
        if (scope.format() == RunFormat.V1) return values;
        List<String> own = arguments(functions, others);
        List<String> earlier = arguments(ofTool.stream(), own);
        return values.closing(Stream.concat(
                        Stream.of(new Values.Closed(List.of(Rule.CALL, "input"), own)),
                        IntStream.range(0, previous == null ? 0 : previous.size())
                                .mapToObj(i -> new Values.Closed(
                                        List.of(Rule.CALL, "previous", String.valueOf(i), "input"), earlier)))
                .toList());
    }

    private static List<String> arguments(Stream<ToolFunction> functions, List<String> others) {
        Set<String> names = new TreeSet<>(others);
        functions.forEach(function -> {
            function.arguments().forEach(argument -> names.add(argument.name()));
            names.addAll(function.pinned().propertyNames());
        });
        return List.copyOf(names);
    }

    private void apply(Rule rule, List<String> approvers, Values values) {
        // Otherwise eight copies of an agent could together exceed a total that each of them stays under.
        if (previous == null && PREVIOUS.matcher(rule.when().toString()).find()) {
            block("A rule counts this tool's earlier calls, so only the agent that started you can make this one.");
            return;
        }
        try {
            if (!scope.resolve(rule.when(), values)) return;
            String message =
                    rule.message() == null ? "" : Texts.shorten(scope.resolve(rule.message(), values), MAX_MESSAGE);
            switch (rule.effect()) {
                case BLOCK -> block(("A rule blocks this call. " + message).strip());
                case ASK -> asks.add(new RuleOutcome.Ask(message, approvers));
                case TAG -> tags.add(message.isBlank() ? "tagged" : Texts.shorten(message.replace('\0', ' '), MAX_TAG));
            }
        } catch (Failure failure) {
            trouble = requireNonNullElse(trouble, failure.getMessage());
            // The rule's message was written for a match, but it is the best hint that there is.
            block(("A rule could not be evaluated for this call, so it is blocked. "
                            + (rule.message() == null
                                            || Binding.isBound(rule.message().template())
                                    ? ""
                                    : rule.message()))
                    .strip());
        }
    }

    private void block(String why) {
        blocked = requireNonNullElse(blocked, why);
    }
}
