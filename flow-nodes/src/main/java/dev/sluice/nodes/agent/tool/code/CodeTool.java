package dev.sluice.nodes.agent.tool.code;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.FileContent;
import dev.sluice.data.text.PlainText;
import dev.sluice.effect.ProgramEffect;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.Tool;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.provenance.Target;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.nodes.agent.tool.file.FileBudget;
import dev.sluice.nodes.agent.tool.file.NewFile;
import dev.sluice.script.Code;
import dev.sluice.script.Program;
import dev.sluice.script.Sandbox;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "code",
        icon = "code",
        help =
                "Lets the agent run code that it writes, with no network. Python and shell need a server with bubblewrap.")
record CodeTool(
        @Default("javascript") Language language,

        @Help(
                "The code can read these, without their gdpr properties and those that this agent's other tools hide. Those of a file class also take the files that it writes.")
        List<DataSourceRef> dataSources,

        @Help("For one call.") @Range(min = 1, max = Sandbox.SECONDS) @Default("120")
        int timeoutSeconds)
        implements Tool, MovesValues {

    private static final int MAX_LENGTH = 100_000;

    enum Language {
        JAVASCRIPT,
        PYTHON,
        SHELL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param result for the model */
    record CodeResult(JsonNode result, List<NewFile> files) {}

    /** One language's way to run code. */
    interface Runner {
        String description();

        CodeResult run(String code, Frame call);
    }

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        var data = CodeDataSources.of(
                frame, Named.names(dataSources).stream().distinct().toList());
        Runner runner = language == Language.JAVASCRIPT
                ? new ScriptRunner(data, timeoutSeconds)
                : new ProgramRunner(data, timeoutSeconds, Program.Language.valueOf(language.name()), frame.path());
        String trouble = language == Language.JAVASCRIPT
                ? ""
                : frame.step(
                        "sandbox",
                        String.class,
                        scope -> scope.lacks(ServerFeature.valueOf(language.name()))
                                .orElse(""));
        if (!trouble.isEmpty()) frame.log("unavailable", new Event.Warning("run_code is unavailable. " + trouble));
        FileBudget budget = session.shared(FileBudget.class, FileBudget::new);
        return List.of(new ToolFunction(
                        "run_code",
                        trouble.isEmpty() ? runner.description() : "Unavailable, so don't call it. " + trouble,
                        List.of(ToolArgument.text("code", "", true)),
                        true,
                        (call, input) -> {
                            if (!trouble.isEmpty()) throw Failure.configuration(trouble);
                            String code = Json.spliced(input.path("code"));
                            if (code.length() > MAX_LENGTH)
                                throw Failure.limit("Code can be at most %,d characters.".formatted(MAX_LENGTH));
                            CodeResult ran = runner.run(code, call);
                            return ran.files().isEmpty()
                                    ? ran.result()
                                    : Json.copy(ran.result())
                                            .set(
                                                    "files",
                                                    NewFile.add(
                                                            ran.files(),
                                                            Json.object(),
                                                            budget,
                                                            source -> session.author(this, source),
                                                            call));
                        },
                        "Ran code")
                .showing(data.visibility()));
    }

    @Override
    public void describe(DataFlow flow) {
        dataSources.forEach(flow::letsModelWriteFiles);
    }

    /** Where a node takes a target from a file, the code that writes that file chooses it. */
    @Override
    public Exposure exposure(FlowContext context) {
        Exposure usual = Tool.super.exposure(context);
        return dataSources.stream()
                .flatMap(source -> context
                        .classOf(source.name())
                        .flatMap(files -> ActionAnalysis.of(context).targetInContent(source.name(), files))
                        .stream())
                .findFirst()
                .map(content -> usual.with(Exposure.Access.WRITES, List.of(Target.of("code", content.kind()))))
                .orElse(usual);
    }

    @Override
    public Card card(FlowContext context) {
        return new Card("run_code", "Code · " + language, Named.names(dataSources));
    }

    /** Runs an agent's JavaScript in a script process. */
    private record ScriptRunner(CodeDataSources data, int seconds) implements Runner {
        /** The code starts on the first line, so that an error has the line that the model knows. */
        private static String around(String code) {
            return """
                const $printed = [], $written = {}; \
                const $print = (...parts) => { $printed.push(parts.map(part => typeof part === 'string' ? part : JSON.stringify(part)).join(' ')); }; \
                const console = { log: $print, info: $print, warn: $print, error: $print }; \
                const writeFile = (path, text) => { $written[path] = String(text); }; \
                const readFile = path => { if (!Object.hasOwn($files, path)) throw new Error('There is no file ' + path); \
                if ($files[path].unreadable) throw new Error($files[path].unreadable); return $files[path]; }; \
                const $result = (function () { %s
                })();
                return { result: $result ?? null, output: $printed.join('\\n'), written: $written };""".formatted(code);
        }

        @Override
        public String description() {
            String files = data.ofFiles().stream()
                    .findFirst()
                    .map(
                            " readFile('%1$s/a.txt') gives a file's text, and writeFile('%1$s/b.csv', text) adds one."
                                    ::formatted)
                    .orElse("");
            return ("Runs the body of a JavaScript function, and gives what it returns. It has no network and no modules. "
                            + data.describe() + files)
                    .strip();
        }

        /** A file that is no text fails only the code that reads it. */
        private static JsonNode textOrCause(String path, FileContent file) {
            try {
                return Json.of(PlainText.decode(file.bytes(), file.mimeType(), path));
            } catch (Failure notText) {
                return Json.object().put("unreadable", notText.getMessage());
            }
        }

        @Override
        public CodeResult run(String code, Frame call) {
            Map<String, TrackedObject> given = Code.of(code).mentioned().contains("readFile")
                    ? data.list(call).files()
                    : Map.of();
            return call.call("code", CodeResult.class, context -> {
                Map<String, JsonNode> values = new HashMap<>(data.objects(context));
                ObjectNode files = Json.object();
                given.forEach((path, file) -> files.set(path, textOrCause(path, data.content(path, file, context))));
                values.put("$files", files);
                JsonNode ran =
                        context.runModelsScript(Code.of(around(code)), Values.of(values), Duration.ofSeconds(seconds));
                Map<String, Bytes> written = new TreeMap<>();
                ran.path("written").forEachEntry((path, text) -> written.put(path, Bytes.of(Json.spliced(text))));
                String output = ran.path("output").stringValue("");
                ObjectNode result =
                        Json.object().set("result", ran.path("result").missingAs(Json.NULL));
                return new CodeResult(
                        !output.isEmpty()
                                ? result.put("output", output)
                                : written.isEmpty() ? result.get("result") : result,
                        data.stage(written, context));
            });
        }
    }

    /** An agent's Python or shell code, in the sandbox. Each data source is a JSON file in its working folder and, if it has files, a folder too. */
    private record ProgramRunner(CodeDataSources data, int seconds, Program.Language language, String folder)
            implements Runner {
        @Override
        public String description() {
            boolean isPython = language == Program.Language.PYTHON;
            String objects = data.names().isEmpty()
                    ? ""
                    : " %s Each is %sa file such as %s.json."
                            .formatted(
                                    data.describe(),
                                    isPython ? "a variable, and " : "",
                                    data.names().getFirst());
            String files = data.ofFiles().stream()
                    .map(
                            " The folder %1$s/ has the files of %1$s, and one that you write there is added to it."
                                    ::formatted)
                    .collect(joining());
            return "Runs %s for at most %d s, and gives what it prints. It has no network. Files in the working folder last between calls, and variables don't.%s%s"
                    .formatted(isPython ? "a Python script" : "a bash script", seconds, objects, files);
        }

        @Override
        public CodeResult run(String code, Frame call) {
            Map<String, TrackedObject> listed = data.list(call).files();

            return call.call("code", CodeResult.class, context -> {
                Map<String, Bytes> given = new TreeMap<>();
                data.objects(context)
                        .forEach((name, objects) -> given.put(name + ".json", Bytes.of(Json.bytes(objects))));
                // An empty folder is in no archive, so each has one file that stands for it.
                data.ofFiles().forEach(name -> given.put(name + "/.keep", Bytes.of("")));
                // Not in memory, as it may wait long for a free sandbox.
                var contents = new Spool();
                listed.forEach((path, file) -> given.put(path, data.copy(path, file, contents, context)));
                Predicate<String> isInDataSource =
                        path -> data.ofFiles().stream().anyMatch(name -> path.startsWith(name + "/"));
                Program.Outcome outcome = context.perform(new ProgramEffect(
                        new Program(language, code, data.names(), given),
                        seconds,
                        folder,
                        path -> data.names().stream()
                                .noneMatch(name -> Set.of(name, name + ".json").contains(path.split("/", 2)[0]))));
                if (outcome.exitCode() != 0)
                    throw new Failure(
                            Failure.EXPRESSION,
                            "%s Its output:\n%s"
                                    .formatted(
                                            outcome.timedOut()
                                                    ? "It was stopped after %d s.".formatted(seconds)
                                                    : "It exited with %d.".formatted(outcome.exitCode()),
                                            outcome.output()));
                Map<String, Bytes> written = new TreeMap<>(outcome.files());
                written.entrySet()
                        .removeIf(file -> !isInDataSource.test(file.getKey())
                                || Optional.ofNullable(given.get(file.getKey()))
                                        .map(Bytes::sha256)
                                        .equals(Optional.of(file.getValue().sha256())));
                return new CodeResult(Json.object().put("output", outcome.output()), data.stage(written, context));
            });
        }
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }
}
