package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.flow.Action;
import dev.sluice.flow.Scope;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.PluginApi;
import dev.sluice.value.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What goes into an action or comes out of it: values, and data sources' objects with their pending changes.
 *
 * @param provenance where they come from. A run that has none was started by a caller who vouches for them
 */
@PluginApi(partly = true)
public record Arguments(
        Map<String, JsonNode> values,
        Map<String, List<TrackedObject>> objects,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable CallerProvenance provenance) {
    public static final Arguments NOTHING = new Arguments(Map.of(), Map.of());

    public Arguments(Map<String, JsonNode> values, Map<String, List<TrackedObject>> objects) {
        this(values, objects, null);
    }

    public Arguments from(@Nullable CallerProvenance caller) {
        return new Arguments(values, objects, caller);
    }

    /** One name with its value, for {@code Frame.enter}. */
    @PluginApi
    public static Arguments of(String name, JsonNode value) {
        return new Arguments(Map.of(name, value), Map.of());
    }

    public static Arguments of(List<String> names, Locals locals, Scope scope) {
        var arguments = new Arguments(new LinkedHashMap<>(), new LinkedHashMap<>());
        for (String name : names) {
            if (Named.find(locals.dataSources(), name).isPresent())
                arguments.objects.put(name, scope.source(name).all());
            else arguments.values.put(name, requireNonNullElse(scope.get(name), Json.NULL));
        }
        return arguments;
    }

    /** The params of a past call, for another version of its action. Throws if that would refuse them. */
    public Arguments fittedTo(Action action) {
        var fitted = new Arguments(new LinkedHashMap<>(), new LinkedHashMap<>(objects), provenance);
        fitted.objects.keySet().retainAll(Named.names(action.dataSources()));
        for (Param param : action.params()) {
            JsonNode value = values.getOrDefault(param.name(), Json.NULL);
            if (value.isNull() && param.isNeeded()) throw Failure.validation(param.name() + " is required.");
            fitted.values.put(
                    param.name(),
                    value.isNull() ? param.initialValue() : param.accept(value, ValueType.Spelling.EXACT));
        }
        return fitted;
    }

    public Arguments without(String name) {
        var rest = new Arguments(new LinkedHashMap<>(values), new LinkedHashMap<>(objects), provenance);
        rest.values.remove(name);
        rest.objects.remove(name);
        return rest;
    }

    public JsonNode valueOf(String name) {
        List<TrackedObject> tracked = objects.get(name);
        return tracked == null
                ? values.getOrDefault(name, Json.NULL)
                : Json.array()
                        .addAll(tracked.stream().map(TrackedObject::object).toList());
    }

    /** As the outside sees it. */
    public ObjectNode toJson() {
        ObjectNode json = Json.object().setAll(values);
        objects.keySet().forEach(name -> json.set(name, valueOf(name)));
        return json;
    }
}
