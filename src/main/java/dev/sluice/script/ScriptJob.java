package dev.sluice.script;

import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Code for a script process, with only the values that it mentions. A job is sent only once.
 *
 * @param ownBuiltIns whether it gets its own built-ins, which it may change. Bindings share frozen ones
 */
record ScriptJob(
        String body,
        Map<String, JsonNode> values,
        boolean ownBuiltIns,
        List<JsonNode> longLists,
        String options,
        Scripts.SigningKeys keys) {
    /** A longer list stays here and is sent piece by piece as the code reads it. */
    private static final int LONG_LIST = 64;

    /** @param exact see {@link Scripts#inexact} */
    static ScriptJob of(Code code, Values scope, boolean ownBuiltIns, boolean exact, Scripts.SigningKeys keys) {
        Map<String, JsonNode> values = new LinkedHashMap<>();
        for (String name : code.mentioned()) {
            JsonNode value = scope.get(name);
            if (value != null) values.put(name, value);
        }
        return new ScriptJob(
                code.body(),
                values,
                ownBuiltIns,
                new ArrayList<>(),
                Json.text(Map.of("exact", exact, "closedObjects", scope.closed())),
                keys);
    }

    /** What worker.js takes: the values without their long lists, and the path and the length of each of those. */
    String arguments() {
        ArrayNode leftOut = Json.array();
        ArrayNode all = Json.array().addAll(values.values());
        ArrayNode sent = Json.array();
        for (int i = 0; i < all.size(); i++) sent.add(withoutLongLists(all.get(i), List.of(i), leftOut));
        return Json.text(List.of(sent, leftOut));
    }

    private JsonNode withoutLongLists(JsonNode value, List<Object> path, ArrayNode leftOut) {
        if (value.isArray() && value.size() > LONG_LIST) {
            longLists.add(value);
            leftOut.addObject().put("length", value.size()).set("path", Json.of(path));
            return Json.NULL;
        }
        if (!value.isObject()) return value;
        ObjectNode sent = Json.object();
        value.forEachEntry((key, inner) -> sent.set(
                key,
                inner.isContainer()
                        ? withoutLongLists(
                                inner,
                                Stream.concat(path.stream(), Stream.of(key)).toList(),
                                leftOut)
                        : inner));
        return sent;
    }

    /** The key stays in the server. The request has the algorithm, the secret's name, how that is spelled, and the data. */
    String sign(List<String> request) {
        return HostFunctions.answer(() -> Base64.getEncoder()
                .encodeToString(Digests.hmac(
                        request.get(0),
                        keys.of(request.get(1)),
                        request.get(2),
                        Base64.getDecoder().decode(request.get(3)))));
    }

    /** The request has a list's number, and the positions to begin at and to end before. */
    String items(List<String> request) {
        int[] numbers = request.stream().mapToInt(Integer::parseInt).toArray();
        JsonNode list = longLists.get(numbers[0]);
        return Json.text(IntStream.range(numbers[1], Math.min(numbers[2], list.size()))
                .mapToObj(list::get)
                .toList());
    }
}
