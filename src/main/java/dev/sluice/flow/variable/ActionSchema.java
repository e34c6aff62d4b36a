package dev.sluice.flow.variable;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Typed;
import tools.jackson.databind.node.ObjectNode;

/** What an action takes and gives, as JSON Schemas for programs that call it. */
public record ActionSchema(Action action, Schema classes) {
    public ObjectNode input() {
        ObjectNode schema = Json.object().put("type", "object");
        ObjectNode properties = schema.putObject("properties");
        for (Param param : action.params()) {
            properties.set(
                    param.name(), ToolArgument.of(param, param.isNeeded()).schema());
            if (param.isNeeded()) schema.withArrayProperty("required").add(param.name());
        }
        action.dataSources().stream()
                .filter(DataSource::input)
                .forEach(source -> properties
                        .putObject(source.name())
                        .put("type", "array")
                        .put(
                                "description",
                                "%s objects: each the id of a stored one, or a new one."
                                        .formatted(source.objectClass().name()))
                        .putObject("items"));
        return schema;
    }

    public ObjectNode output() {
        ObjectNode schema = Json.object().put("type", "object");
        ObjectNode properties = schema.putObject("properties");
        for (String name : Named.names(action.returns())) {
            properties.set(
                    name,
                    switch (Named.<Named>find(action.locals().declared(), name).orElseThrow()) {
                        case DataSource source ->
                            objects(classes.get(source.objectClass().name()));
                        case Named value -> orNull((Typed) value);
                    });
        }
        return schema;
    }

    private static ObjectNode objects(DataClass dataClass) {
        ObjectNode list = Json.object().put("type", "array");
        ObjectNode properties = list.putObject("items").put("type", "object").putObject("properties");
        dataClass.allProperties().forEach(property -> properties.set(property.name(), orNull(property)));
        return list;
    }

    private static ObjectNode orNull(Typed declared) {
        ObjectNode either = Json.object();
        if (declared.description() != null) either.put("description", declared.description());
        either.putArray("anyOf")
                .add(declared.valueType().jsonSchema())
                .addObject()
                .put("type", "null");
        return either;
    }
}
