package dev.sluice.ui.form;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.check.Check;
import dev.sluice.script.Env;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What the binding editor offers: the names in scope, and then what is known to be inside them. */
final class Completions {
    private static final int MOST = 500;
    private static final int DEPTH = 3;
    private static final Map<String, List<String>> PARTS = Map.of(
            "$user",
            List.of("id", "name", "roles", "attributes"),
            "$run",
            List.of("id"),
            "$call",
            List.of("name", "input", "previous"),
            "$page",
            List.of("status", "headers", "body"),
            "$change",
            List.of("op", "before"),
            "$error",
            List.of("code", "message", "node", "details"),
            "$request",
            List.of("method", "headers", "query", "body", "rawBody"));

    /** @param detail what it held in the last run, if that is known */
    record Completion(String label, String detail) {}

    private Completions() {}

    static List<String> in(Check check) {
        FlowContext context = check.context();
        List<String> all = new ArrayList<>(check.names());
        for (String name : check.names()) {
            context.classOf(name).ifPresent(dataClass -> {
                all.add(name + ".length");
                dataClass.allProperties().forEach(property -> all.add(name + "[0]." + property.name()));
            });
            PARTS.getOrDefault(name, List.of()).forEach(part -> all.add(name + "." + part));
        }
        if (check.names().contains(Env.NAME))
            context.catalog().env().names().forEach(name -> all.add(Env.NAME + "." + name));
        if (check.names().contains(Rule.CALL))
            check.callInputs().orElse(List.of()).forEach(input -> all.add(Rule.CALL + ".input." + input));
        return all;
    }

    /** The declared names with their values, and the paths into those values that no declaration tells of. */
    static List<Completion> of(List<String> declared, Map<String, JsonNode> values) {
        Map<String, String> details = new LinkedHashMap<>();
        declared.forEach(name -> details.put(name, ""));
        values.forEach((name, value) -> {
            if (details.containsKey(name)) describe(name, value, DEPTH, details);
        });
        return details.entrySet().stream()
                .map(one -> new Completion(one.getKey(), one.getValue()))
                .toList();
    }

    private static void describe(String path, JsonNode value, int depth, Map<String, String> details) {
        if (details.size() >= MOST && !details.containsKey(path)) return;
        details.put(
                path,
                value.isArray() ? Texts.count(value.size(), "item") : value.isObject() ? "{…}" : Json.quoted(value));
        if (depth == 0) return;
        if (value.isArray()) details.put(path + ".length", String.valueOf(value.size()));
        if (value.isArray() && !value.isEmpty()) describe(path + "[0]", value.get(0), depth - 1, details);
        value.forEachEntry((key, inner) -> describe(
                Names.isName(key) ? path + "." + key : "%s[%s]".formatted(path, Json.text(key)),
                inner,
                depth - 1,
                details));
    }
}
