package dev.sluice.nodes.data;

import dev.sluice.data.Write;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.Source;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OnDataSource;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;

@Kind(
        name = "deleteObjects",
        icon = "trash",
        group = "Data",
        order = 6,
        help = "Deletes objects that are in a data source from it and from the database, at once, all or none.")
record DeleteObjects(
        DataSourceRef dataSource,

        @Help("Without conditions, all that the data source holds.")
        Conditions filter) implements NodeType, OnDataSource {
    @Override
    public String run(Frame frame) {
        return Texts.count(
                frame.write("delete", Integer.class, (scope, database) -> {
                    Source source = scope.source(dataSource.name());
                    List<Held> found = source.matching(filter.resolve(scope, source), database);
                    database.save(
                            found.stream()
                                    .filter(source::isStored)
                                    .<Write>map(held -> new Write.Delete(source.table(), held.id()))
                                    .toList(),
                            scope.now());
                    source.remove(found);
                    return found.size();
                }),
                "object");
    }

    @Override
    public String summary() {
        return dataSource.name();
    }
}
