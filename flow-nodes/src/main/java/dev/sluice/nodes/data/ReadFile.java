package dev.sluice.nodes.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.sheet.FileValue;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.PlainRows;
import dev.sluice.data.sheet.RowBatches;
import dev.sluice.effect.FileEffect;
import dev.sluice.flow.Block;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.VisibleWhen;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "readFile",
        icon = "file-text",
        group = "Data",
        order = 8,
        help =
                "Puts a file's content into a variable: the text of a PDF, an Office or a text file, the rows of a spreadsheet (CSV, or xlsx from Excel), or JSON or XML as a value.")
record ReadFile(
        @OfFiles DataSourceRef dataSource,
        @Help(ChosenFiles.HELP) @Nullable Binding<JsonNode> file,

        @Help("rows gives a list of objects, with the header's names as keys.") @Default("text")
        As as,

        VariableRef into,

        @Help(BATCH) @VisibleWhen(setting = "as", is = "rows") @Range(min = 1, max = 100_000) @Nullable
        Integer batch,

        @Heading("How to read it") @Help(ENCODING) @Nullable Binding<String> encoding,

        @Help("In XML, the elements that are a list also where there is only one.")
        @VisibleWhen(setting = "as", is = "json")
        List<String> lists,

        @Help("For a column, its type. Others are text, or what a workbook says that they are.")
        @VisibleWhen(setting = "as", is = "rows")
        Map<String, ColumnType> types,

        @Help(SHEET) @VisibleWhen(setting = "as", is = "rows") @Nullable
        Binding<String> sheet,

        @Help("The number of the header's row, or 0 if there is none. Left out, it is found.")
        @VisibleWhen(setting = "as", is = "rows")
        @Range
        @Nullable
        Binding<Integer> header,

        @Help(DATES) @VisibleWhen(setting = "as", is = "rows") @Nullable
        Binding<ImportHints.Dates> dates,

        @Help(DECIMAL) @VisibleWhen(setting = "as", is = "rows") @Nullable
        Binding<ImportHints.Decimal> decimal,

        @Help(TIME_ZONE) @VisibleWhen(setting = "as", is = "rows") @Nullable
        Binding<String> timeZone,

        @Help(FOOTER) @VisibleWhen(setting = "as", is = "rows") @Range @Nullable
        Binding<Integer> footer,

        @Help("Columns to leave out.") @VisibleWhen(setting = "as", is = "rows")
        List<String> ignore,

        @Help("For a column, the key that it gets.") @VisibleWhen(setting = "as", is = "rows")
        Map<String, String> columns,

        Block nodes)
        implements SheetSettings, Checked, MovesValues {
    enum As {
        TEXT,
        ROWS,
        JSON;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    enum ColumnType {
        STRING,
        INTEGER,
        DECIMAL,
        BOOLEAN,
        DATE,
        DATETIME,
        JSON;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public String run(Frame frame) {
        DataClass files = frame.context().classOf(dataSource.name()).orElseThrow();
        TrackedObject chosen =
                frame.step("file", TrackedObject.class, scope -> ChosenFiles.one(dataSource, file, scope));
        if (batch != null)
            return inBatches(
                    frame,
                    chosen,
                    scope -> effect(
                            files,
                            chosen,
                            scope,
                            (value, layout, zone) ->
                                    RowBatches.of(batch, rows -> value.forEachRow(layout, zone, rows))),
                    (round, rows) -> load(
                                    round,
                                    _ -> FileEffect.reading(
                                            files, rows, Json.object(), (content, _) -> Json.parse(content.content())))
                            .size());
        JsonNode read = load(
                frame,
                scope -> effect(files, chosen, scope, (value, layout, zone) -> switch (as) {
                    case TEXT -> Json.of(value.text());
                    case ROWS -> value.rows(layout, zone);
                    case JSON -> value.json(Set.copyOf(lists), layout, zone);
                }));
        return read.isString()
                ? Texts.count(read.stringValue().length(), "character")
                : read.isArray() ? Texts.count(read.size(), "row") : "";
    }

    private JsonNode load(Frame frame, Function<Scope, Effect<JsonNode>> effect) {
        JsonNode value = frame.call("read", JsonNode.class, context -> context.perform(context.resolve(effect)));
        frame.step("into", scope -> scope.set(into.name(), value, ValueType.Spelling.EXACT));
        return value;
    }

    @FunctionalInterface
    private interface Reading<A> {
        A of(FileValue value, PlainRows.Layout layout, Optional<ZoneId> zone) throws IOException;
    }

    private <A> Effect<A> effect(DataClass files, TrackedObject chosen, Scope scope, Reading<A> reading) {
        ImportHints hints = hints(scope, Map.of());
        Map<String, Type> typed = new TreeMap<>();
        types.forEach((column, type) -> typed.put(column, Type.valueOf(type.name())));
        var layout = new PlainRows.Layout(scope.resolveIfSet(header), typed);
        JsonNode settings = Json.object()
                .put("as", as.toString())
                .put("batch", batch)
                .set("hints", ShapeWriter.write(hints))
                .set("layout", Json.of(layout))
                .set("lists", Json.of(lists));
        return FileEffect.reading(
                files, chosen, settings, (content, zone) -> reading.of(new FileValue(content, hints), layout, zone));
    }

    @Override
    public void check(Check check) {
        checkBatches(check);
        if (batch != null && as != As.ROWS) check.problem(this, "as", "Only rows can be taken in batches.");
        into.in(check.context())
                .filter(variable -> as == As.TEXT
                        ? variable.list() || (variable.type() != Type.STRING && variable.type() != Type.JSON)
                        : as == As.ROWS && variable.type() != Type.JSON)
                .ifPresent(variable -> check.problem(
                        into,
                        "This gives %s, and %s is %s."
                                .formatted(as == As.TEXT ? "a string" : "json", into.name(), variable.valueType())));
    }

    @Override
    public String summary() {
        return dataSource.name() + " as " + as;
    }

    @Override
    public void describe(DataFlow flow) {
        flow.fills(into.name(), List.of(dataSource));
    }
}
