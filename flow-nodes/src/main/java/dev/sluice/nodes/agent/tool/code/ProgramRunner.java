package dev.sluice.nodes.agent.tool.code;

import static java.util.stream.Collectors.joining;

import dev.sluice.effect.ProgramEffect;
import dev.sluice.flow.Frame;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.script.Program;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** An agent's Python or shell code, in the sandbox. Each data source is a JSON file in its working folder and, if it has files, a folder too. */
record ProgramRunner(CodeDataSources data, int seconds, Program.Language language, String folder)
        implements CodeTool.Runner {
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
                .map(" The folder %1$s/ has the files of %1$s, and one that you write there is added to it."::formatted)
                .collect(joining());
        return "Runs %s for at most %d s, and gives what it prints. It has no network. Files in the working folder last between calls, and variables don't.%s%s"
                .formatted(isPython ? "a Python script" : "a bash script", seconds, objects, files);
    }

    @Override
    public CodeTool.Ran run(String code, Frame call) {
        Map<String, TrackedObject> listed = data.list(call).files();

        return call.call("code", CodeTool.Ran.class, outside -> {
            Map<String, byte[]> given = new TreeMap<>();
            data.objects(outside).forEach((name, objects) -> given.put(name + ".json", Json.bytes(objects)));
            // An empty folder is in no archive, so each has one file that stands for it.
            data.ofFiles().forEach(name -> given.put(name + "/.keep", new byte[0]));
            listed.forEach((path, file) -> given.put(path, data.content(path, file, outside)));
            Predicate<String> isInDataSource =
                    path -> data.ofFiles().stream().anyMatch(name -> path.startsWith(name + "/"));
            Program.Outcome outcome = outside.perform(new ProgramEffect(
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
            Map<String, byte[]> written = new TreeMap<>(outcome.files());
            written.entrySet()
                    .removeIf(file -> !isInDataSource.test(file.getKey())
                            || Arrays.equals(file.getValue(), given.get(file.getKey())));
            return new CodeTool.Ran(Json.object().put("output", outcome.output()), data.stage(written, outside));
        });
    }
}
