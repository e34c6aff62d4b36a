package dev.sluice.nodes.data;

import dev.sluice.data.NewValues;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "updateObjects",
        icon = "pencil",
        group = "Data",
        order = 3,
        help = "Changes objects in a data source. The changes are saved when it is persisted.")
record UpdateObjects(
        DataSourceRef dataSource,

        @Help("Without conditions, all that the data source holds.")
        Conditions filter,

        @Help(
                "A number's value can be { \"add\": -1 }, which counts from what is stored at the save and never conflicts.")
        PropertyValues values)
        implements NodeType, PropertyValues.Updating, UsesDataSource, Checked {
    @Override
    public String run(Frame frame) {
        int count = frame.read("update", Integer.class, (scope, database) -> {
            DataSourceAccess source = scope.source(dataSource.name());
            List<TrackedObject> found = source.matching(filter.resolve(scope, source), database);
            // Matching may let other branches go on. Resolving after it keeps reading and changing in one step.
            JsonNode given = scope.resolve(values.json());
            source.update(found, NewValues.accept(source.dataClass(), given, ValueType.Spelling.EXACT), null);
            return found.size();
        });
        return Texts.count(count, "object");
    }

    @Override
    public void check(Check check) {
        values.requireOne(check);
    }

    @Override
    public String summary() {
        return dataSource.name();
    }
}
