package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;

import dev.sluice.value.Json;
import java.util.List;
import java.util.function.BiFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A model that Sluice reaches over HTTP. It picks its turn by the number of replies in the request, so a repeated request gets the same turn. */
public record FakeModel(String name, FakeServer server) {
    public static FakeModel that(FakeTurn... turns) {
        return with("{}", turns);
    }

    public static FakeModel with(String settings, FakeTurn... turns) {
        var model = new FakeModel(Documents.unique("model"), serving(turns));
        App.ADMIN
                .apply(
                        "models",
                        json(
                                        "{name: '%s', provider: 'openai-chat', model: 'fake', baseUrl: '%s/v1'}",
                                        model.name, model.server.url())
                                .asObject()
                                .setAll(json(settings).asObject()))
                .ok();
        return model;
    }

    /** A model for an agent and its copies. Its turn is chosen from the task and the results of the calls so far. */
    public static FakeModel byTask(BiFunction<String, List<String>, FakeTurn> decide) {
        return that(
                FakeTurn.reading(request -> decide.apply(said(request, "user").getLast(), results(request))));
    }

    /** The first request whose last user message is that text. */
    public JsonNode requestFor(String task) {
        return requests().stream()
                .filter(request -> said(request, "user").getLast().equals(task))
                .findFirst()
                .orElseThrow();
    }

    public static List<String> toolNames(JsonNode request) {
        return Documents.each(request.path("tools"), "function/name");
    }

    public static FakeServer serving(FakeTurn... turns) {
        return new FakeServer((request, exchange) ->
                turns[Math.min(said(request.json(), "assistant").size(), turns.length - 1)].answer(request, exchange));
    }

    public static List<String> said(JsonNode request, String role) {
        return request.path("messages")
                .valueStream()
                .filter(message -> message.path("role").stringValue().equals(role))
                .map(message -> Json.spliced(message.path("content")))
                .toList();
    }

    static List<String> results(JsonNode request) {
        return said(request, "tool");
    }

    public List<JsonNode> requests() {
        return server.received().stream().map(FakeServer.Received::json).toList();
    }

    /** Every tool result that it has been shown. */
    public List<String> results() {
        return results(requests().getLast());
    }

    public List<String> toolNames() {
        return toolNames(requests().getFirst());
    }

    /** An action with one Agent node on this model, which returns every output under the output's name. */
    public JsonNode action(String agent, String action) {
        JsonNode variables = json("""
                [{name: 'lastMessage', type: 'string'}, {name: 'terminationReason', type: 'string'}, {name: 'response', type: 'string', list: true},
                 {name: 'iterations', type: 'integer'}, {name: 'inputTokens', type: 'integer'}, {name: 'outputTokens', type: 'integer'},
                 {name: 'toolCallCount', type: 'integer'}, {name: 'toolCallLog', type: 'json'}]""");
        ObjectNode node = json("{id: 'agent', type: 'agent', model: '%s', task: 'Do the work.'}", name)
                .asObject()
                .setAll(json(agent).asObject());
        Documents.each(variables, "name")
                .forEach(output -> node.withObjectProperty("outputs").put(output, output));
        ObjectNode whole = json(action).asObject();
        whole.withArrayProperty("variables").addAll(variables.asArray());
        whole.withArrayProperty("nodes").add(node);
        return whole;
    }

    public TestFlow flow(String agent, String action) {
        return App.flow(action(agent, action));
    }
}
