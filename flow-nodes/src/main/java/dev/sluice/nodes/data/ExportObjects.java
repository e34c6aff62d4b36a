package dev.sluice.nodes.data;

import dev.sluice.data.Query;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.effect.FileEffect;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.Conditions;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.Order;
import dev.sluice.flow.setting.PropertyRef;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "exportObjects",
        icon = "file-output",
        group = "Data",
        order = 10,
        help =
                "Writes the stored objects that the caller may see to a new spreadsheet (CSV, or xlsx for Excel), as an export on the Data screen does.")
record ExportObjects(
        @Help(
                "Gives the class. The objects come from the database, and what the data source holds is neither used nor changed.")
        DataSourceRef dataSource,

        @Help("A data source of a file class, which gets the file. It is saved when that is persisted.") @OfFiles
        DataSourceRef saveTo,

        @Help("A name that ends in .csv or .xlsx, or an object with the file's name and properties.")
        Binding<JsonNode> saveAs,

        @Help("All of these must hold.") Conditions filter,

        @Help("Without one, objects come in the order they were created.")
        Order sort,

        @Help("The properties to write, in order. Left out, all that the caller may read, except those marked gdpr.")
        List<PropertyRef> columns,

        @Help(
                "For a reference, the unique property of its class to write, or id. Left out, it is the first that is not personal.")
        Map<String, String> matchBy,

        @Help(CreateFile.BYTE_ORDER_MARK) @Default("true") boolean byteOrderMark)
        implements NodeType, UsesDataSource, Checked, MovesValues {
    private record Made(StagedFile file, long rows, List<String> personal) {}

    @Override
    public String run(Frame frame) {
        ObjectNode values = frame.step("name", ObjectNode.class, scope -> StagedFile.values(saveAs, scope));
        Made made = frame.call("export", Made.class, context -> {
            FileEffect.Exported exported = context.perform(FileEffect.export(
                    values.path("name").stringValue(""),
                    context.resolve(this::query),
                    Named.names(columns),
                    matchBy,
                    byteOrderMark));
            return new Made(StagedFile.of(exported.file(), context), exported.rows(), exported.personal());
        });
        frame.step("add", scope -> {
            DataSourceAccess files = scope.source(saveTo.name());
            files.add(List.of(made.file().asObject(files, values, scope)));
        });
        return Texts.count(made.rows(), "row")
                + (made.personal().isEmpty() ? "" : ", without the personal " + String.join(", ", made.personal()));
    }

    private Query query(Scope scope) {
        DataSourceAccess source = scope.source(dataSource.name());
        return new Query(source.dataClass(), filter.resolve(scope, source), sort.resolve(scope, source), 0, 0, null);
    }

    @Override
    public void check(Check check) {
        String name =
                Json.spliced(saveAs.template().isObject() ? saveAs.template().path("name") : saveAs.template());
        if (!name.endsWith("}}")) check.foreseeing(saveAs, () -> SheetExport.Format.ofFile(name));
        check.subject()
                .ifPresent(from ->
                        check.catching(this, "matchBy", () -> matchBy.keySet().forEach(from::writable)));
    }

    @Override
    public String summary() {
        return dataSource.name() + " to " + saveTo.name();
    }

    @Override
    public boolean queries() {
        return true;
    }

    @Override
    public void describe(DataFlow flow) {
        flow.exports(dataSource, saveTo);
    }
}
