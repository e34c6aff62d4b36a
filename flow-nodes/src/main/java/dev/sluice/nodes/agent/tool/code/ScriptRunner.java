package dev.sluice.nodes.agent.tool.code;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.flow.Frame;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.script.Code;
import dev.sluice.script.Values;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs an agent's JavaScript in a script process. */
record ScriptRunner(CodeDataSources data, int seconds) implements CodeTool.Runner {
    /** The code starts on the first line, so that an error has the line that the model knows. */
    private static String around(String code) {
        return """
            const $printed = [], $written = {}; \
            const $print = (...parts) => { $printed.push(parts.map(part => typeof part === 'string' ? part : JSON.stringify(part)).join(' ')); }; \
            const console = { log: $print, info: $print, warn: $print, error: $print }; \
            const writeFile = (path, text) => { $written[path] = String(text); }; \
            const readFile = path => { if (!Object.hasOwn($files, path)) throw new Error('There is no file ' + path); return $files[path]; }; \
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

    @Override
    public CodeTool.Ran run(String code, Frame call) {
        Map<String, TrackedObject> given =
                Code.of(code).mentioned().contains("readFile") ? data.list(call).files() : Map.of();
        return call.call("code", CodeTool.Ran.class, outside -> {
            Map<String, JsonNode> values = new HashMap<>(data.objects(outside));
            ObjectNode files = Json.object();
            given.forEach((path, file) -> files.put(path, new String(data.content(path, file, outside), UTF_8)));
            values.put("$files", files);
            JsonNode ran = outside.runScript(Code.of(around(code)), Values.of(values), Duration.ofSeconds(seconds));
            Map<String, byte[]> written = new TreeMap<>();
            ran.path("written")
                    .forEachEntry(
                            (path, text) -> written.put(path, Json.spliced(text).getBytes(UTF_8)));
            String output = ran.path("output").stringValue("");
            ObjectNode result = Json.object().set("result", ran.path("result").missingAs(Json.NULL));
            return new CodeTool.Ran(
                    !output.isEmpty()
                            ? result.put("output", output)
                            : written.isEmpty() ? result.get("result") : result,
                    data.stage(written, outside));
        });
    }
}
