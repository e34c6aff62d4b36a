package dev.sluice.nodes.data;

import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;

@Kind(
        name = "removeObjects",
        icon = "square-minus",
        group = "Data",
        order = 4,
        help = "Takes objects out of a data source, with their pending changes. The database keeps them.")
record RemoveObjects(
        DataSourceRef dataSource,

        @Help("Without conditions, all that the data source holds.")
        Conditions filter) implements NodeType, UsesDataSource {
    @Override
    public String run(Frame frame) {
        int count = frame.read("remove", Integer.class, (scope, database) -> {
            DataSourceAccess source = scope.source(dataSource.name());
            List<TrackedObject> found = source.matching(filter.resolve(scope, source), database);
            source.remove(found);
            return found.size();
        });
        return Texts.count(count, "object");
    }

    @Override
    public String summary() {
        return dataSource.name();
    }
}
