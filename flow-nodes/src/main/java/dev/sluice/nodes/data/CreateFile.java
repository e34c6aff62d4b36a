package dev.sluice.nodes.data;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.FileContent;
import dev.sluice.data.sheet.SheetFile;
import dev.sluice.data.text.Markdown;
import dev.sluice.effect.FileEffect;
import dev.sluice.flow.CallContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.OfFiles;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.WrittenFiles;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.VisibleWhen;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "createFile",
        icon = "file-plus",
        group = "Data",
        order = 7,
        help =
                "Adds a file to a data source of a file class: text, a PDF from Markdown, or a spreadsheet (CSV, or xlsx for Excel) from rows. It is saved when that is persisted.")
record CreateFile(
        @OfFiles DataSourceRef dataSource,
        @Help("Its ending gives the file its type.") Binding<String> name,

        @Help(
                "Stored as UTF-8. A list or an object is written as JSON. For a .pdf it is Markdown, where a binding is plain text unless it is alone on its line. There, a list of objects is a table.")
        @VisibleWhen(setting = "rows", is = "")
        @Nullable
        Prompt content,

        @Help("In place of content, for a .csv, .tsv or .xlsx: a list of objects, or what an SQL query gives.")
        @VisibleWhen(setting = "content", is = "")
        @Nullable
        Binding<JsonNode> rows,

        @Help("The keys to write, in order. Left out, all that some row has.")
        @VisibleWhen(setting = "rows", isNot = "")
        @Nullable
        Binding<List<String>> columns,

        @Help(BYTE_ORDER_MARK) @VisibleWhen(setting = "rows", isNot = "") @Default("true")
        boolean byteOrderMark,

        PropertyValues values)
        implements NodeType, UsesDataSource, Checked, MovesValues {
    static final String BYTE_ORDER_MARK =
            "Begins CSV with the mark by which Excel knows UTF-8. Some programs can't read it.";

    private static final Pattern PDF = Pattern.compile("(?is).*\\.pdf");
    private static final Pattern NO_TEXT =
            Pattern.compile("(?is).*\\.(xlsx|docx|pptx|od[tsp]|zip|gz|png|jpe?g|gif|webp)");

    /** @param name the one that it ends up with, which decides what it is */
    private record Planned(String name, JsonNode values) {}

    /** @param unknown the columns that no row has */
    private record Made(StagedFile file, List<String> unknown) {}

    @Override
    public String run(Frame frame) {
        if (frame.format().isBefore(RunFormat.V4) && rows == null)
            return createText(frame, scope -> new Planned(scope.resolve(name), scope.resolve(values.json())));
        Planned planned = frame.step("name", Planned.class, scope -> {
            String given = scope.resolve(name);
            JsonNode own = scope.resolve(values.json());
            return new Planned(requireFitting(own.path("name").stringValue(given)), own);
        });
        if (rows == null && !PDF.matcher(planned.name()).matches()) return createText(frame, _ -> planned);
        Made made = frame.call("make", Made.class, context -> make(planned.name(), context));
        if (!made.unknown().isEmpty())
            frame.log(
                    "unknown",
                    new Event.Warning("%s has an empty column, as no row has the key %s."
                            .formatted(
                                    planned.name(), Json.quoted(made.unknown().getFirst()))));
        frame.step("add", scope -> {
            DataSourceAccess source = scope.source(dataSource.name());
            source.add(List.of(made.file().asObject(source, planned.values(), scope)));
        });
        return planned.name();
    }

    private Made make(String fileName, CallContext context) throws InterruptedException {
        if (rows == null)
            return new Made(
                    StagedFile.of(
                            context.perform(FileEffect.pdf(
                                    fileName, context.resolve(scope -> markdown(requireNonNull(content), scope)))),
                            context),
                    List.of());
        SheetFile sheet = context.resolve(scope ->
                new SheetFile(scope.resolve(rows), requireNonNullElse(scope.resolveIfSet(columns), List.of())));
        return new Made(
                StagedFile.of(context.perform(FileEffect.sheet(fileName, sheet, byteOrderMark)), context),
                sheet.unknownNames());
    }

    private String requireFitting(String fileName) {
        if (rows != null && !SheetFile.canBeCalled(fileName))
            throw Failure.validation(
                    "Rows make a .csv, .tsv or .xlsx file, and %s is none.".formatted(Json.quoted(fileName)));
        if (rows == null && NO_TEXT.matcher(fileName).matches())
            throw Failure.validation("%s would be text under the name of another format, which nothing could open.%s"
                    .formatted(
                            Json.quoted(fileName),
                            SheetFile.canBeCalled(fileName) ? " Give rows in place of content." : ""));
        return fileName;
    }

    private String createText(Frame frame, Function<Scope, Planned> plan) {
        return frame.write("create", String.class, (scope, database) -> {
            DataSourceAccess source = scope.source(dataSource.name());
            Planned planned = plan.apply(scope);
            FileContent given = FileContent.ofText(
                    planned.name(), scope.resolve(requireNonNull(content).text()));
            FileContent file = WrittenFiles.escaped(
                    given, planned.values().path("name").stringValue(given.name()), scope.format());
            source.add(List.of(TrackedObject.createdFile(
                    source.dataClass(), file, planned.values(), ValueType.Spelling.EXACT, scope, database)));
            return file.name();
        });
    }

    private static Markdown markdown(Prompt content, Scope scope) {
        Iterator<String> following = Template.of(content.toString()).texts().listIterator(1);
        List<String> texts = new ArrayList<>();
        String source = scope.splice(content.text(), (before, value) -> {
            String after = following.next();
            boolean endsLine = after.split("\n", 2)[0].isBlank() && (after.contains("\n") || !following.hasNext());
            boolean isAlone =
                    endsLine && before.substring(before.lastIndexOf('\n') + 1).isBlank();
            if (isAlone)
                return SheetFile.isRows(value)
                        ? new SheetFile(value, List.of()).asMarkdown(texts)
                        : Markdown.withoutPlaces(Json.spliced(value));
            texts.add(Json.spliced(value));
            return Markdown.place(texts.size() - 1);
        });
        return new Markdown(source, texts);
    }

    @Override
    public void check(Check check) {
        values.requireOne(check);
        if ((content == null) == (rows == null)) check.problem(this, "content", "Give either content or rows.");
        else if (!name.toString().endsWith("}}")
                && !values.json().template().has("name")
                && !Binding.isBound(values.json().template()))
            check.foreseeing(name, () -> requireFitting(name.toString()));
    }

    @Override
    public String summary() {
        return name.toString();
    }

    @Override
    public void describe(DataFlow flow) {
        if (content != null) flow.writesFile(dataSource, content.text());
        if (rows != null) flow.writesFile(dataSource, rows);
    }
}
