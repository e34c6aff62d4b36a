package dev.sluice.nodes.agent.tool.file;

import dev.sluice.data.FileContent;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.Persist;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.WrittenFiles;
import dev.sluice.nodes.agent.tool.data.DataSourceView;
import dev.sluice.nodes.agent.tool.data.ToolSave;
import dev.sluice.nodes.agent.tool.data.WriteFunctions;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code create_file}, {@code replace_file} and {@code persist_files}. */
public record WriteFileFunctions(DataSourceView view, WriteFunctions writes, FileBudget budget) {
    public static final Pattern RUNS_IN_A_BROWSER =
            Pattern.compile("(?i).*\\.([sxmp]?html?|xht|mht|hta|svgz?|xml|xslt?|[cm]?js|wasm|swf)");
    private static final Pattern TEXT_TYPE =
            Pattern.compile("text/(?!html|xml|javascript).*|application/(json|.+\\+json|yaml|x-sql|x-tex|x-subrip)");

    private record Persisted(Persist.Outcome outcome, long bytes) {}

    ToolFunction create() {
        Stream<ToolArgument> values =
                writes.newValues().stream().filter(argument -> !argument.name().equals("content"));
        ToolArgument name = ToolArgument.text(
                        "name", "With its ending, such as report.md, data.csv or notes.txt.", true)
                .settling(given -> Json.of(trimmedName(Json.spliced(given))));
        String description = "Creates a text file in %s and returns it.%s%s"
                .formatted(view.name(), writes.untilSaved(), view.description());
        List<ToolArgument> arguments =
                Stream.concat(Stream.of(name, content()), values).toList();
        return view.function("create_file", description, arguments, (frame, input) -> {
            JsonNode shown = frame.write("create", JsonNode.class, (scope, database) -> {
                budget.filesCreated.require(1);
                FileContent file = textFile(Json.spliced(input.path("name")), input, scope);
                ObjectNode given = writes.withForced(input).without(List.of("name", "content"));
                TrackedObject tracked = view.maskingErrors(() -> TrackedObject.createdFile(
                        view.dataClass(), file, given, ValueType.Spelling.TEXT_TOO, scope, database));
                return writes.add(tracked, scope, database);
            });
            budget.filesCreated.use(1);
            budget.created.add(ObjectClass.idOf(shown));
            return written(shown);
        });
    }

    ToolFunction replace() {
        String description = "Replaces all the content of a file that you have created in this run, and returns it."
                + writes.untilSaved();
        return view.function("replace_file", description, List.of(writes.id(), content()), this::replace);
    }

    private JsonNode replace(Frame frame, JsonNode input) {
        return written(frame.write("replace", JsonNode.class, (scope, database) -> {
            TrackedObject tracked = writes.find(input, scope, database);
            if (!budget.created.contains(tracked.id()))
                throw Failure.permission(
                        "Only a file that you have created in this run can be replaced. Create a new one.");
            FileContent file = textFile(tracked.object().path("name").stringValue(), input, scope);
            TrackedObject replaced = view.source(scope).withContent(tracked, file, database, writes.author());
            return writes.add(replaced, scope, database);
        }));
    }

    ToolFunction persist() {
        String description = "Saves the new and changed files in %s.".formatted(view.name());
        return ToolSave.function(writes, "persist_files", description, (frame, toolSave) -> {
            Persisted saved = frame.write("persist", Persisted.class, (scope, database) -> {
                List<TrackedObject> pending = toolSave.objects(scope, database);
                long bytes = pending.stream()
                        .filter(tracked -> tracked.content() != null)
                        .mapToLong(tracked -> tracked.object().path("size").longValue())
                        .sum();
                budget.filesPersisted.require(pending.size());
                budget.bytesPersisted.require(bytes);
                return new Persisted(toolSave.save(pending, scope, database), bytes);
            });
            budget.filesPersisted.use(
                    (long) saved.outcome().created() + saved.outcome().updated());
            budget.bytesPersisted.use(saved.bytes());
            return Json.of(saved.outcome());
        });
    }

    private JsonNode written(JsonNode shown) {
        budget.bytesWritten.use(shown.path("size").longValue());
        return shown;
    }

    /** Windows drops these from the end of a name, and would then see another ending. */
    public static String trimmedName(String name) {
        return name.strip().replaceFirst("[.\\s\\p{Z}\\p{Cf}]+$", "");
    }

    private FileContent textFile(String given, JsonNode input, Scope scope) {
        String name = trimmedName(given);
        FileContent file =
                WrittenFiles.escaped(FileContent.ofText(name, Json.spliced(input.path("content"))), scope.format());
        if (RUNS_IN_A_BROWSER.matcher(name).matches()
                || !TEXT_TYPE.matcher(file.mimeType()).matches()) {
            throw Failure.validation(
                    "Only plain text can be written, and nothing that a browser would run. Use an ending such as .txt, .md, .csv or .json.");
        }
        budget.requireRoomToWrite(file.bytes().length);
        return file;
    }

    private static ToolArgument content() {
        return ToolArgument.text("content", "The whole text, at most 1 MB.", true);
    }
}
