package dev.sluice.nodes.agent.tool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.classes.Property;
import dev.sluice.flow.Action;
import dev.sluice.flow.ActionResultView;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Visibility;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.provenance.Reading;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An action as a function for the model: its params but the pinned ones, and its result without what is marked gdpr. */
record ActionFunction(CatalogSnapshot.FlowVersion version, Action action, JsonNode pinned, ActionResultView view)
        implements Visibility {
    /**
     * The agent that has the function.
     *
     * @param pinned the template of the params that the builder has fixed
     */
    record Caller(Provenance provenance, JsonNode pinned, boolean trustsResult) {}

    static Exposure exposure(Stream<FlowContext> called, Collection<String> pinned, boolean isTrusted) {
        return called.map(one -> {
                    Exposure exposure = ActionAnalysis.of(one).exposure(pinned);
                    // Only its errors can then bring any text.
                    return one.action().returns().isEmpty()
                            ? Exposure.NONE.with(exposure.access(), exposure.targets())
                            : exposure.trustedIf(isTrusted);
                })
                .reduce(Exposure::and)
                .orElse(Exposure.NONE);
    }

    static ActionFunction of(
            Frame frame, CatalogSnapshot.FlowVersion version, Action action, JsonNode pinned, boolean includeGdpr) {
        FlowContext called = FlowContext.of(frame.context().catalog(), version, action);
        return new ActionFunction(version, action, pinned, ActionResultView.of(frame, called, includeGdpr));
    }

    static boolean returnsTrustedProperties(FlowContext called) {
        return called.action().returns().stream()
                .flatMap(returned -> called.classOf(returned.name()).stream())
                .flatMap(dataClass -> dataClass.definition().properties().stream())
                .anyMatch(Property::trusted);
    }

    static List<String> inputsOf(Stream<FlowContext> called) {
        return called.flatMap(one -> ArgumentReader.names(one.action()).stream())
                .distinct()
                .toList();
    }

    /** @param about a description of its flow, to go before the action's own */
    ToolFunction named(String name, String about, Caller caller) {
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
        Exposure exposure = ActionAnalysis.of(view.called()).exposure(pinned.propertyNames());
        // By the path of each call, as the result that the model gets no longer tells what is saved.
        Map<String, Reading> readings = new ConcurrentHashMap<>();
        BiFunction<Frame, JsonNode, JsonNode> use = (frame, input) -> {
            Arguments returned = call(frame, input, caller);
            ObjectNode result = view.result(returned);
            if (!caller.trustsResult()) readings.put(frame.path(), read(returned, result, exposure.result()));
            return result;
        };
        return new ToolFunction(name, (about + " " + description()).strip(), arguments, false, use, action.title())
                .pinning(fixed)
                .showing(this)
                .exposing(exposure.readBy((frame, _) -> requireNonNull(readings.remove(frame.path())))
                        .trustedIf(caller.trustsResult()));
    }

    private Reading read(Arguments returned, JsonNode shown, Label ofValues) {
        Reading reading =
                Reading.of(ofValues, Json.array().addAll(returned.values().values()));
        for (Map.Entry<String, List<TrackedObject>> source : returned.objects().entrySet()) {
            // By position, as an id that is personal data is not shown.
            JsonNode objects = shown.path(source.getKey());
            IdentityHashMap<JsonNode, TrackedObject> tracked = new IdentityHashMap<>();
            for (int i = 0; i < objects.size(); i++)
                tracked.put(objects.get(i), source.getValue().get(i));
            reading = reading.and(Reading.ofObjects(
                    objects.values(),
                    view.called().classOf(source.getKey()).orElseThrow(),
                    object -> Optional.ofNullable(tracked.get(object))));
        }
        return reading;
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

    private Arguments call(Frame frame, JsonNode input, Caller caller) {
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
                    .read(given, ValueType.Spelling.TEXT_TOO, "")
                    .from(caller.provenance().forCall(view.called(), input, caller.pinned(), scope));
        });
        try {
            return ArgumentReader.call(frame, frame.context().calling(version, action), arguments);
        } catch (Failure failure) {
            throw ActionResultView.withoutValues(failure, input);
        }
    }
}
