package dev.sluice.nodes.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.sheet.FileValue;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.PlainRows;
import dev.sluice.data.sheet.RowRange;
import dev.sluice.effect.FileEffect;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.effect.Effect;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.VariableRef;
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
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "readFile",
        icon = "file-text",
        group = "Data",
        order = 8,
        help =
                "Puts a file's content into a variable: the text of a PDF, an Office or a text file, the rows of CSV or a workbook, or JSON or XML as a value.")
record ReadFile(
        DataSourceRef dataSource,
        @Help(ChosenFiles.HELP) @Nullable Binding<JsonNode> file,

        @Help("rows gives a list of objects, with the header's names as keys.") @Default("text")
        As as,

        VariableRef into,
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

        @Help(OFFSET) @VisibleWhen(setting = "as", is = "rows") @Range @Default("0")
        Binding<Integer> offset,

        @VisibleWhen(setting = "as", is = "rows") @Range @Nullable
        Binding<Integer> limit)
        implements NodeType, SheetSettings, Checked, MovesValues {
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
        JsonNode value = frame.call(
                "read", JsonNode.class, context -> context.perform(context.resolve(scope -> effect(files, scope))));
        frame.step("into", scope -> scope.set(into.name(), value, ValueType.Spelling.EXACT));
        return value.isString()
                ? Texts.count(value.stringValue().length(), "character")
                : value.isArray() ? Texts.count(value.size(), "row") : "";
    }

    private Effect<JsonNode> effect(DataClass files, Scope scope) {
        ImportHints hints = hints(scope, Map.of());
        RowRange range = range(scope);
        Map<String, Type> typed = new TreeMap<>();
        types.forEach((column, type) -> typed.put(column, Type.valueOf(type.name())));
        var layout = new PlainRows.Layout(scope.resolveIfSet(header), typed);
        JsonNode settings = Json.object()
                .put("as", as.toString())
                .set("hints", ShapeWriter.write(hints))
                .set("layout", Json.of(layout))
                .set("range", Json.of(range))
                .set("lists", Json.of(lists));
        return FileEffect.reading(files, ChosenFiles.one(dataSource, file, scope), settings, (content, zone) -> {
            var value = new FileValue(content, hints);
            return switch (as) {
                case TEXT -> Json.of(value.text());
                case ROWS -> value.rows(layout, range, zone);
                case JSON -> value.json(Set.copyOf(lists), layout, range, zone);
            };
        });
    }

    @Override
    public void check(Check check) {
        dataSource.requireFiles(check);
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
