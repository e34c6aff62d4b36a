package dev.sluice.model;

import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Plays back a scripted model's turns. It uses no tokens and says so. */
final class ScriptedModel {
    static final String RESULTS = "$results";

    private ScriptedModel() {}

    static Reply reply(ModelRequest request, Scripts scripts, TextListener listener) {
        List<Model.ScriptedTurn> turns = request.model().turns();
        Model.ScriptedTurn script = turns.get(Math.min(request.iteration(), turns.size()) - 1);
        Values values = Values.of(Map.of(RESULTS, results(request)));
        String text = Json.spliced(scripts.resolve(Json.of(script.text()), values));
        List<ToolCall> calls = new ArrayList<>();
        for (Model.ScriptedCall call : script.calls()) {
            String id = "s%04d%04d".formatted(request.iteration(), calls.size());
            calls.add(ToolCall.of(id, call.name(), scripts.resolve(call.input(), values), null));
        }
        if (!text.isEmpty()) listener.text(text);
        return Reply.of(text, calls);
    }

    private static JsonNode results(ModelRequest request) {
        ArrayNode results = Json.array();
        for (Message message : request.messages()) {
            // The result of a failed call, and one that was cut, are not JSON.
            if (message instanceof Message.Result result)
                results.add(Json.tryParse(result.text()).orElse(Json.of(result.text())));
        }
        return results;
    }
}
