package dev.sluice.run.interpreter;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Node;
import dev.sluice.flow.Restart;
import dev.sluice.flow.Scope;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.Variable;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gives variables and data sources the values that are pinned to a node. */
public final class PinnedValues {
    public static final String STEP = "pinned";

    private PinnedValues() {}

    /** Gives the node's line in the log. */
    static String set(Frame frame, String step, Node node, Restart.Pinned pinned) {
        frame.step(
                step,
                scope -> pinned.pin().values().forEach((name, value) -> {
                    try {
                        JsonNode accepted = accept(frame.context(), name, value);
                        if (pinned.overwritten().contains(name)) return;
                        if (frame.context().classOf(name).isPresent()) fill(scope.source(name), accepted, scope);
                        else scope.set(name, accepted, ValueType.Spelling.EXACT);
                    } catch (Failure misfit) {
                        throw Failure.validation(
                                        "The pin of %s no longer fits. %s".formatted(node.id(), misfit.inWords()))
                                .in(node.id());
                    }
                }));
        if (!pinned.passedBy().isEmpty())
            frame.log(
                    step + ".unused",
                    new Event.Warning(
                            "The pin of %s didn't reach %s, whose result is from the earlier run. Run from %s to have it work on the pin."
                                    .formatted(
                                            node.id(),
                                            String.join(" and ", pinned.passedBy()),
                                            pinned.passedBy().getFirst())));
        return "pinned";
    }

    /** The value in its stored spelling. Throws {@code validation} unless that name can hold it there. */
    public static JsonNode accept(FlowContext context, String name, JsonNode value) {
        DataClass dataClass = context.classOf(name).orElse(null);
        if (dataClass == null) {
            Variable variable = Named.find(context.locals().all(Locals::variables), name)
                    .orElseThrow(() -> Failure.validation(
                            "There is no variable or data source %s at this step.".formatted(Json.quoted(name))));
            return context.catalog().schema().accept(variable, value, ValueType.Spelling.EXACT);
        }
        if (!value.isArray() || !value.valueStream().allMatch(JsonNode::isObject))
            throw Failure.validation("%s is a data source, so it takes a list of objects.".formatted(name));
        return Json.array()
                .addAll(value.valueStream()
                        .map(object -> accept(dataClass, object))
                        .toList());
    }

    /** With an id it stands for a stored object, and without one for a new object. */
    private static JsonNode accept(DataClass dataClass, JsonNode object) {
        if (dataClass.isBuiltIn()) throw Failure.validation("A chat's messages can't be pinned.");
        if (!object.has("id")) {
            if (dataClass.isFile()) throw Failure.validation("A file that has not been saved can't be pinned.");
            return dataClass.accept(object, ValueType.Spelling.EXACT);
        }
        String id = dataClass
                .idIn(object.path("id"))
                .orElseThrow(() -> Failure.validation(
                        "%s is no id of %s.".formatted(Json.quoted(object.path("id")), dataClass.name())));
        List<String> setBySluice = Named.names(dataClass.allProperties()).stream()
                .filter(name -> !dataClass.isWritable(name))
                .toList();
        ObjectNode own = Json.copy(object).without(setBySluice).without("id");
        return Json.copy(object)
                .setAll(dataClass.accept(own, ValueType.Spelling.EXACT))
                .put("id", id);
    }

    /** An object that the data source holds already gets its pinned values as changes, which a later node can save. */
    private static void fill(DataSourceAccess source, JsonNode objects, Scope scope) {
        DataClass dataClass = source.dataClass();
        source.replace(objects.valueStream()
                .map(object -> !object.has("id")
                        ? TrackedObject.created(dataClass, object, ValueType.Spelling.EXACT, scope)
                        : source.find(ObjectClass.idOf(object))
                                .map(held -> held.with(Json.copy(object)
                                        .retain(object.propertyNames().stream()
                                                .filter(dataClass::isWritable)
                                                .toList())))
                                .orElseGet(() -> TrackedObject.stored(object)))
                .toList());
    }
}
