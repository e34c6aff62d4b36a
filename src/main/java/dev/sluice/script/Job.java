package dev.sluice.script;

import dev.sluice.value.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/**
 * Code for a worker, with only the values that it mentions.
 *
 * @param ownWorld gives it built-ins of its own to change, where bindings share frozen ones
 */
record Job(String body, Map<String, JsonNode> values, boolean ownWorld) {
    /** A longer list stays here and is sent piece by piece as the code reads it. */
    private static final int LONG_LIST = 64;

    static Job of(Code code, Values scope, boolean ownWorld) {
        Map<String, JsonNode> values = new LinkedHashMap<>();
        for (String name : code.mentioned()) {
            JsonNode value = scope.get(name);
            if (value != null) values.put(name, value);
        }
        return new Job(code.body(), values, ownWorld);
    }

    /** What worker.js takes: for each name its value, or the length of a long list. */
    String arguments() {
        ArrayNode arguments = Json.array();
        values.values().forEach(value -> {
            if (value.isArray() && value.size() > LONG_LIST)
                arguments.addObject().put("length", value.size());
            else arguments.addObject().set("value", value);
        });
        return Json.text(arguments);
    }

    String items(int argument, int from, int to) {
        JsonNode list = List.copyOf(values.values()).get(argument);
        return Json.text(IntStream.range(from, Math.min(to, list.size()))
                .mapToObj(list::get)
                .toList());
    }
}
