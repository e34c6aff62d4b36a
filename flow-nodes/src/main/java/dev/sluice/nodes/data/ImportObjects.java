package dev.sluice.nodes.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.SheetObjects;
import dev.sluice.effect.FileEffect;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "importObjects",
        icon = "file-input",
        group = "Data",
        order = 9,
        help =
                "Adds an object to a data source for each row of a CSV file or a workbook, all or none, as an import on the Data screen reads them. They are saved when that is persisted.")
record ImportObjects(
        @Help("Gets the objects.") DataSourceRef dataSource,
        @Help("The data source that has the file.") DataSourceRef from,
        @Help(ChosenFiles.HELP) @Nullable Binding<JsonNode> file,
        @Heading("How to read it") @Help(ENCODING) @Nullable Binding<String> encoding,
        @Help(SHEET) @Nullable Binding<String> sheet,
        @Help(DATES) @Nullable Binding<ImportHints.Dates> dates,
        @Help(DECIMAL) @Nullable Binding<ImportHints.Decimal> decimal,
        @Help(TIME_ZONE) @Nullable Binding<String> timeZone,
        @Help(FOOTER) @Range @Nullable Binding<Integer> footer,
        @Help("Columns to leave out.") List<String> ignore,

        @Help("For a column that is called something else, its property.")
        Map<String, String> columns,

        @Help(
                "For a reference, the unique property of its class that the cells have, or id. Left out, it is whichever they fit.")
        Map<String, String> matchBy,

        @Help(OFFSET) @Range @Default("0") Binding<Integer> offset,
        @Range @Nullable Binding<Integer> limit)
        implements NodeType, SheetSettings, Checked, MovesValues {
    @Override
    public String run(Frame frame) {
        DataClass files = frame.context().classOf(from.name()).orElseThrow();
        DataClass target = frame.context().classOf(dataSource.name()).orElseThrow();
        UUID firstId = frame.step("id", UUID.class, Scope::newId);
        SheetObjects.NewObject[] rows = frame.call(
                "read",
                SheetObjects.NewObject[].class,
                context -> context.perform(context.resolve(scope -> FileEffect.importing(
                                files,
                                ChosenFiles.one(from, file, scope),
                                target,
                                hints(scope, matchBy),
                                range(scope),
                                firstId)))
                        .toArray(SheetObjects.NewObject[]::new));
        frame.step("create", scope -> {
            Memory.await(rows.length * target.bytesOfNewObject());
            scope.source(dataSource.name())
                    .add(Stream.of(rows)
                            .map(row -> TrackedObject.created(
                                    target.newObject(
                                            row.values(),
                                            ValueType.Spelling.EXACT,
                                            row.id(),
                                            scope.now(),
                                            scope.caller()),
                                    row.values()))
                            .toList());
        });
        return Texts.count(rows.length, "object");
    }

    @Override
    public void check(Check check) {
        from.requireFiles(check);
        check.context().classOf(dataSource.name()).ifPresent(target -> {
            if (target.isFile())
                check.problem(dataSource, target.name() + " is a file class, whose objects can't be rows.");
            check.catching(this, "columns", () -> columns.values().forEach(target::writable));
            check.catching(this, "matchBy", () -> matchBy.keySet().forEach(target::writable));
        });
    }

    @Override
    public String summary() {
        return from.name() + " into " + dataSource.name();
    }

    @Override
    public void describe(DataFlow flow) {
        flow.fills(dataSource.name(), List.of(from));
    }
}
