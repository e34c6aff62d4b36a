package dev.sluice.nodes.data;

import dev.sluice.data.FileContent;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.WrittenFiles;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "createFile",
        icon = "file-plus",
        group = "Data",
        order = 7,
        help = "Adds a text file to a data source of a file class. It is saved when that is persisted.")
record CreateFile(
        DataSourceRef dataSource,
        @Help("Its ending gives the file its type.") Binding<String> name,

        @Help("Stored as UTF-8. A list or an object is written as JSON.")
        Prompt content,

        PropertyValues values)
        implements NodeType, UsesDataSource, Checked {
    @Override
    public String run(Frame frame) {
        return frame.write("create", String.class, (scope, database) -> {
            DataSourceAccess source = scope.source(dataSource.name());
            FileContent given = FileContent.ofText(scope.resolve(name), scope.resolve(content.text()));
            JsonNode own = scope.resolve(values.json());
            FileContent file = WrittenFiles.escaped(given, own, scope.format());
            source.add(List.of(TrackedObject.createdFile(
                    source.dataClass(), file, own, ValueType.Spelling.EXACT, scope, database)));
            return file.name();
        });
    }

    @Override
    public void check(Check check) {
        values.requireOne(check);
        dataSource.requireFiles(check);
    }

    @Override
    public String summary() {
        return name.toString();
    }
}
