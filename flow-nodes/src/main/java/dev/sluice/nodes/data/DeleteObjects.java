package dev.sluice.nodes.data;

import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.OnConflict;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

@Kind(
        name = "deleteObjects",
        icon = "trash",
        group = "Data",
        order = 6,
        help = "Deletes objects that are in a data source from it and from the database, at once, all or none.")
record DeleteObjects(
        DataSourceRef dataSource,

        @Help("Without conditions, all that the data source holds.")
        Conditions filter,

        @Help(OnConflict.HELP) @Default("fail") OnConflict onConflict)
        implements NodeType, UsesDataSource {
    @Override
    public String run(Frame frame) {
        Optional<String> in = frame.context().classOf(dataSource.name()).flatMap(DataClass::database);
        int count = frame.write("delete", in, Integer.class, (scope, database) -> {
            DataSourceAccess source = scope.source(dataSource.name());
            List<TrackedObject> found = source.matching(filter.resolve(scope, source), database);
            ObjectClass definition = source.dataClass().definition();
            List<String> properties =
                    Named.names(Stream.concat(definition.fileFacts().stream(), definition.properties().stream())
                            .toList());
            List<Write> deletes = found.stream()
                    .filter(source::isStored)
                    .map(source::stillPending)
                    .<Write>map(tracked -> new Write.Delete(
                            source.dataClass(), tracked.id(), onConflict.expected(tracked, properties)))
                    .toList();
            database.save(deletes, scope.now());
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
