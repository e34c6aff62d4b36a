package dev.sluice.nodes.agent.tool;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.flow.Action;
import dev.sluice.flow.ActionResultView;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Visibility;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An action as a function for the model: its params but the pinned ones, and its result without what is marked gdpr. */
record ActionFunction(CatalogSnapshot.FlowVersion version, Action action, JsonNode pinned, ActionResultView view)
        implements Visibility {
    static ActionFunction of(
            Frame frame, CatalogSnapshot.FlowVersion version, Action action, JsonNode pinned, boolean includeGdpr) {
        FlowContext called = FlowContext.of(frame.context().catalog(), version, action);
        return new ActionFunction(version, action, pinned, ActionResultView.of(frame, called, includeGdpr));
    }

    static List<String> inputsOf(Stream<FlowContext> called) {
        return called.flatMap(one -> ArgumentReader.names(one.action()).stream())
                .distinct()
                .toList();
    }

    /** @param about a description of its flow, to go before the action's own */
    ToolFunction named(String name, String about) {
        // Here rather than at a call, where the error would show the model a pinned value.
        ObjectNode fixed = Json.copy(pinned);
        action.params().stream()
                .filter(param -> pinned.has(param.name()))
                .forEach(param ->
                        fixed.set(param.name(), param.accept(pinned.get(param.name()), ValueType.Spelling.TEXT_TOO)));
        Stream<ToolArgument> objects = action.dataSources().stream()
                .filter(DataSource::input)
                .map(source -> ToolArgument.of(
                        source.name(),
                        new ValueType(Type.REFERENCE, true, List.of(), null, null).jsonSchema(),
                        "Ids of %s objects. %s"
                                .formatted(source.objectClass().name(), requireNonNullElse(source.description(), ""))
                                .strip(),
                        false));
        List<ToolArgument> arguments = Stream.concat(
                        action.params().stream().map(param -> ToolArgument.of(param, param.isNeeded())), objects)
                .filter(argument -> !pinned.has(argument.name()))
                .toList();
        return new ToolFunction(
                        name, (about + " " + description()).strip(), arguments, false, this::call, action.title())
                .pinning(fixed)
                .showing(this);
    }

    private Stream<String> returnedSources() {
        return Named.names(action.returns()).stream()
                .filter(name -> Named.find(action.dataSources(), name).isPresent());
    }

    @Override
    public Stream<String> properties() {
        String prefix = action.name() + ".";
        return Stream.concat(
                        Named.names(action.returns()).stream(),
                        returnedSources()
                                .flatMap(source ->
                                        view().properties(source).stream().map(property -> source + "." + property)))
                .map(prefix::concat);
    }

    @Override
    public Optional<JsonNode> narrow(JsonNode input, JsonNode result) {
        if (!result.isObject()) return Optional.empty();
        ObjectNode narrowed = Json.copy(result).retain(Named.names(action.returns()));
        returnedSources()
                .filter(result::has)
                .forEach(source ->
                        narrowed.set(source, Visibility.retain(result.get(source), view().properties(source))));
        return Optional.of(narrowed);
    }

    private String description() {
        String purpose = Stream.of(action.description(), action.label(), Texts.label(action.name()) + ".")
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        String shape = action.returns().stream()
                .map(returned -> returned.name() + ": " + shapeOf(returned.name()))
                .collect(joining(", "));
        return shape.isEmpty() ? purpose : "%s Returns { %s }.".formatted(purpose, shape);
    }

    private String shapeOf(String name) {
        return switch (Named.<Named>find(action.locals().declared(), name).orElseThrow()) {
            case Typed value ->
                value.valueType().toString().replace("enum", String.join(" | ", value.values()))
                        + (value.description() == null ? "" : " (%s)".formatted(value.description()));
            default -> "list of { %s }".formatted(String.join(", ", view().properties(name)));
        };
    }

    private JsonNode call(Frame frame, JsonNode input) {
        Arguments arguments = frame.read("arguments", Arguments.class, (scope, database) -> {
            frame.context().requireMayCall(version, action, scope.caller());
            for (DataSource source : action.dataSources()) {
                // A whole object would let the model write properties that it was never offered.
                JsonNode given = input.path(source.name());
                if (given.isObject() || !given.valueStream().allMatch(JsonNode::isString))
                    throw Failure.validation(source.name() + " must be a list of ids.");
            }
            JsonNode given = Json.copy(input).setAll(pinned.asObject());
            return ArgumentReader.from(frame.context(), action, scope, database)
                    .read(given, ValueType.Spelling.TEXT_TOO, "");
        });
        try {
            return view().result(ArgumentReader.call(frame, frame.context().calling(version, action), arguments));
        } catch (Failure failure) {
            throw ActionResultView.withoutValues(failure, input);
        }
    }
}
