package dev.sluice.nodes.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.SheetObjects;
import dev.sluice.effect.FileEffect;
import dev.sluice.flow.Block;
import dev.sluice.flow.Frame;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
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
                "Adds an object to a data source for each row of a spreadsheet (CSV, or xlsx from Excel), all or none, as an import on the Data screen reads them. They are saved when that is persisted.")
record ImportObjects(
        @Help("Gets the objects.") DataSourceRef dataSource,
        @Help("The data source that has the file.") @OfFiles DataSourceRef from,
        @Help(ChosenFiles.HELP) @Nullable Binding<JsonNode> file,

        @Help(BATCH + " Persist there: what is saved leaves the data source after each.")
        @Range(min = 1, max = 100_000)
        @Nullable
        Integer batch,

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

        Block nodes)
        implements SheetSettings, Checked, MovesValues {
    private record Start(TrackedObject file, UUID firstId, JsonNode hints) {}

    @Override
    public String run(Frame frame) {
        Start start = frame.step(
                "start",
                Start.class,
                scope -> new Start(
                        ChosenFiles.one(from, file, scope), scope.newId(), ShapeWriter.write(hints(scope, matchBy))));
        var sheet = new FileEffect.Import(
                frame.context().classOf(from.name()).orElseThrow(),
                        frame.context().classOf(dataSource.name()).orElseThrow(),
                Shapes.read(ImportHints.class, start.hints()), start.firstId());
        if (batch == null) return Texts.count(add(frame, sheet.all(start.file())), "object");
        String done = inBatches(
                frame,
                start.file(),
                _ -> sheet.batches(start.file(), batch),
                (round, rows) -> add(round, sheet.ofBatch(rows)));
        // The last batch could be taken for the whole file.
        frame.step("end", scope -> dropSaved(scope.source(dataSource.name())));
        return done;
    }

    private static void dropSaved(DataSourceAccess source) {
        source.remove(
                source.all().stream().filter(earlier -> !earlier.pending()).toList());
    }

    /** Gives how many. */
    private int add(Frame frame, Effect<List<SheetObjects.NewObject>> reading) {
        SheetObjects.NewObject[] rows = frame.call(
                "read",
                SheetObjects.NewObject[].class,
                context -> context.perform(reading).toArray(SheetObjects.NewObject[]::new));
        frame.step("create", scope -> {
            DataSourceAccess source = scope.source(dataSource.name());
            DataClass target = source.dataClass();
            Memory.await(rows.length * target.bytesOfNewObject());
            if (batch != null) dropSaved(source);
            source.add(Stream.of(rows)
                    .map(row -> TrackedObject.created(
                            target.newObject(
                                    row.values(), ValueType.Spelling.EXACT, row.id(), scope.now(), scope.caller()),
                            row.values()))
                    .toList());
        });
        return rows.length;
    }

    @Override
    public void check(Check check) {
        checkBatches(check);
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
