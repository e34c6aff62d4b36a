package dev.sluice.nodes.agent.tool.code;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.Tool;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.nodes.agent.tool.file.FileBudget;
import dev.sluice.nodes.agent.tool.file.NewFile;
import dev.sluice.script.Program;
import dev.sluice.script.Sandbox;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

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
        implements Tool {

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
    record Ran(JsonNode result, List<NewFile> files) {}

    /** One language's way to run code. */
    interface Runner {
        String description();

        Ran run(String code, Frame call);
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
                            Ran ran = runner.run(code, call);
                            return ran.files().isEmpty()
                                    ? ran.result()
                                    : Json.object()
                                            .setAll(ran.result().asObject())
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
    public Card card(FlowContext context) {
        return new Card("run_code", "Code · " + language, Named.names(dataSources));
    }
}
