package dev.sluice.flow.tool;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.connect.McpFunction;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ResultTable;
import dev.sluice.flow.Visibility;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.InferredTargets;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Target;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PluginApi;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One function that the model can call.
 *
 * @param inOrder it changes or reads the action's own data, so it never runs beside its neighbours
 * @param use is given only known arguments, and all the required ones. A failure goes back to the model
 * @param label what a person in a chat is told of a call. Left out, it is made from the name
 * @param pinned the arguments that the builder has fixed
 * @param proposing set where a call's input doesn't tell what it would do
 * @param visibility set if its results show objects, or are made from them
 * @param judged set where rules can't tell from a call's input what it would write: gives the input as they should see it
 * @param exposure left out, it is that of its tool
 * @param forPerson set if the person in a chat may be shown a result: is given a successful call's input and output
 */
@PluginApi(partly = true)
public record ToolFunction(
        String name,
        String description,
        List<ToolArgument> arguments,
        boolean inOrder,
        BiFunction<Frame, JsonNode, JsonNode> use,
        @Nullable String label,
        JsonNode pinned,
        @Nullable BiFunction<Frame, JsonNode, ToolProposal> proposing,
        @Nullable Visibility visibility,
        @Nullable BiFunction<Frame, JsonNode, JsonNode> judged,
        @Nullable Exposure exposure,
        @Nullable BiFunction<JsonNode, JsonNode, Optional<ResultTable>> forPerson) {
    public ToolFunction(
            String name,
            String description,
            List<ToolArgument> arguments,
            boolean inOrder,
            BiFunction<Frame, JsonNode, JsonNode> use) {
        this(name, description, arguments, inOrder, use, null);
    }

    public ToolFunction(
            String name,
            String description,
            List<ToolArgument> arguments,
            boolean inOrder,
            BiFunction<Frame, JsonNode, JsonNode> use,
            @Nullable String label) {
        this(name, description, arguments, inOrder, use, label, Json.object(), null, null, null, null, null);
    }

    /**
     * A function that may reach outside Sluice, so rules and approvals guard it. Calls of it may run side by side.
     *
     * @param description tells the model what it does and when to use it
     * @param use is given the call's frame and its checked arguments, with JSON null for those left out. What it returns goes
     *     to the model as JSON, and so does the message of a {@link Failure} that it throws
     */
    @PluginApi
    public static ToolFunction of(
            String name, String description, List<ToolArgument> arguments, BiFunction<Frame, JsonNode, ?> use) {
        ObjectNode schema = Json.object();
        for (ToolArgument argument : arguments) {
            schema.withObjectProperty("properties").set(argument.name(), argument.schema());
            if (argument.required()) schema.withArrayProperty("required").add(argument.name());
        }
        var inferred = new InferredTargets(
                name, schema, McpFunction.Hints.of(Json.object().set("inputSchema", schema)));
        return settled(
                        name,
                        description,
                        List.copyOf(arguments),
                        false,
                        // One level down, where no step of the rules or approvals has taken a name.
                        (frame, input) -> Json.of(use.apply(frame.at("use").givenTo(use), input)),
                        Texts.label(name))
                .exposing(inferred.exposure(Label.PRIVATE, inferred.targets()));
    }

    /**
     * The same function, with these arguments as its targets in place of those that their names suggest. A target says where something goes or
     * what is destroyed.
     */
    @PluginApi
    public ToolFunction withTargets(List<String> names) {
        for (String target : names)
            if (arguments.stream().noneMatch(argument -> argument.name().equals(target)))
                throw new IllegalArgumentException("%s has no argument %s".formatted(name, target));
        return exposing(Exposure.giving(Label.PRIVATE)
                .with(
                        names.isEmpty() ? Exposure.Access.WRITES : Exposure.Access.SENDS,
                        names.stream()
                                .map(target -> Target.of(target, Target.Kind.OTHER))
                                .toList()));
    }

    public ToolFunction exposing(Exposure to) {
        return with(inOrder, label, pinned, proposing, visibility, judged, to, forPerson);
    }

    /** The same function, for one that only uses the run's own variables. Its calls run in order, and it counts as staying inside Sluice. */
    @PluginApi
    public ToolFunction local() {
        return with(true, label, pinned, proposing, visibility, judged, exposure, forPerson);
    }

    /** The same function, with the words that a person in a chat sees for a call, such as "Posted a note". */
    @PluginApi
    public ToolFunction labelled(String words) {
        return with(inOrder, words, pinned, proposing, visibility, judged, exposure, forPerson);
    }

    /** One whose {@code use} is given each argument as it has been settled. */
    public static ToolFunction settled(
            String name,
            String description,
            List<ToolArgument> arguments,
            boolean inOrder,
            BiFunction<Frame, JsonNode, JsonNode> use,
            String label) {
        return new ToolFunction(
                name,
                description,
                arguments,
                inOrder,
                (frame, given) -> {
                    ObjectNode input = Json.object();
                    arguments.forEach(argument -> input.set(
                            argument.name(),
                            argument.settle().apply(given.path(argument.name()).missingAs(Json.NULL))));
                    return use.apply(frame, input);
                },
                label);
    }

    public ToolFunction pinning(JsonNode fixed) {
        return with(inOrder, label, fixed, proposing, visibility, judged, exposure, forPerson);
    }

    public ToolFunction proposing(BiFunction<Frame, JsonNode, ToolProposal> how) {
        return with(inOrder, label, pinned, how, visibility, judged, exposure, forPerson);
    }

    public ToolFunction showing(Visibility shown) {
        return with(inOrder, label, pinned, proposing, shown, judged, exposure, forPerson);
    }

    public ToolFunction judgedAs(BiFunction<Frame, JsonNode, JsonNode> how) {
        return with(inOrder, label, pinned, proposing, visibility, how, exposure, forPerson);
    }

    public ToolFunction showingPerson(BiFunction<JsonNode, JsonNode, Optional<ResultTable>> how) {
        return with(inOrder, label, pinned, proposing, visibility, judged, exposure, how);
    }

    private ToolFunction with(
            boolean inOrder,
            @Nullable String label,
            JsonNode pinned,
            @Nullable BiFunction<Frame, JsonNode, ToolProposal> proposing,
            @Nullable Visibility visibility,
            @Nullable BiFunction<Frame, JsonNode, JsonNode> judged,
            @Nullable Exposure exposure,
            @Nullable BiFunction<JsonNode, JsonNode, Optional<ResultTable>> forPerson) {
        return new ToolFunction(
                name,
                description,
                arguments,
                inOrder,
                use,
                label,
                pinned,
                proposing,
                visibility,
                judged,
                exposure,
                forPerson);
    }

    /** For one that runs in order, and yet sends something out of Sluice. */
    public ToolFunction leaving() {
        return proposing((_, input) -> proposal(input));
    }

    /** Whether it can do more than read, and change what is in memory. */
    public boolean reachesOut() {
        return !inOrder || proposing != null;
    }

    public ToolProposal propose(Frame frame, JsonNode input) {
        return proposing != null ? proposing.apply(frame, input) : proposal(input);
    }

    private ToolProposal proposal(JsonNode input) {
        return new ToolProposal(
                requireNonNullElse(label, Texts.label(name)),
                List.of(),
                List.of(),
                false,
                false,
                later -> use.apply(later, input),
                _ -> {},
                null);
    }
}
