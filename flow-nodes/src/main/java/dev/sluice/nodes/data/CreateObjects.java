package dev.sluice.nodes.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "createObjects",
        icon = "square-plus",
        group = "Data",
        order = 2,
        help = "Adds new objects to a data source. Each gets its id now, and is saved when it is persisted.")
record CreateObjects(
        DataSourceRef dataSource,

        @Help("One object, or a list of them. What is left out gets its default.")
        PropertyValues values)
        implements NodeType, UsesDataSource, Checked {
    @Override
    public String run(Frame frame) {
        int count = frame.step("create", Integer.class, scope -> {
            DataSourceAccess source = scope.source(dataSource.name());
            JsonNode given = scope.resolve(values.json());
            Memory.await(Json.items(given).size() * source.dataClass().bytesOfNewObject());
            List<TrackedObject> made = new ArrayList<>();
            for (JsonNode one : Json.items(given)) {
                try {
                    made.add(TrackedObject.created(source.dataClass(), one, ValueType.Spelling.EXACT, scope));
                } catch (Failure wrong) {
                    throw given.isArray()
                            ? Failure.validation(
                                    "In item %d of values, %s".formatted(made.size() + 1, wrong.getMessage()))
                            : wrong;
                }
            }
            source.add(made);
            return made.size();
        });
        return Texts.count(count, "object");
    }

    @Override
    public void check(Check check) {
        check.subject()
                .filter(DataClass::isFile)
                .ifPresent(
                        dataClass -> check.problem(dataSource, dataClass.name() + " is a file class. Use createFile."));
        JsonNode given = values.json().template();
        check.subject().stream()
                .flatMap(dataClass -> dataClass.definition().properties().stream())
                .filter(property -> given.isObject() && property.needsValue() && !given.has(property.name()))
                .forEach(needed -> check.mistake(
                        values,
                        "%s is required. Give it a value here, or a default in its class.".formatted(needed.name())));
    }

    @Override
    public String summary() {
        return dataSource.name();
    }
}
