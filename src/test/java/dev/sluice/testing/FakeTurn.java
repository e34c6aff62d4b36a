package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static java.util.stream.Collectors.joining;

import dev.sluice.value.Json;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a fake model does in one turn, in the Chat Completions protocol. Each reply uses 100 tokens in and 10 out. */
@FunctionalInterface
public interface FakeTurn extends FakeServer.Handler {
    static FakeTurn says(String text) {
        return streams(
                "stop",
                Stream.of(text.split("(?<= )"))
                        .<JsonNode>map(word -> Json.object().put("content", word))
                        .toList());
    }

    static FakeTurn calls(String tool) {
        return calls(tool, "{}");
    }

    /** @param toolsAndInputs a tool's name and its input, for each call in the reply */
    static FakeTurn calls(String... toolsAndInputs) {
        List<JsonNode> deltas = new ArrayList<>();
        for (int i = 0; i < toolsAndInputs.length; i += 2)
            deltas.add(call(i / 2, toolsAndInputs[i], Json.text(json(toolsAndInputs[i + 1]))));
        return streams("tool_calls", deltas);
    }

    static JsonNode call(int index, String tool, String arguments) {
        ObjectNode delta = Json.object();
        delta.putArray("tool_calls")
                .addObject()
                .put("index", index)
                .put("id", "call" + index)
                .putObject("function")
                .put("name", tool)
                .put("arguments", arguments);
        return delta;
    }

    /** @param finish null for a stream that breaks off */
    static FakeTurn streams(String finish, List<JsonNode> deltas) {
        String text = deltas.stream()
                .map(delta -> "data: {\"choices\":[{\"delta\":" + Json.text(delta) + "}]}\n\n")
                .collect(joining());
        String ending = "data: %s\n\ndata: [DONE]\n\n"
                .formatted(json(
                        "{choices: [{delta: {}, finish_reason: '%s'}], usage: {prompt_tokens: 100, completion_tokens: 10}}",
                        finish));
        return (_, exchange) ->
                FakeServer.send(exchange, 200, "text/event-stream", finish == null ? text : text + ending);
    }

    static FakeTurn fails(int status, String message) {
        return (_, exchange) -> FakeServer.send(
                exchange, status, "application/json", Json.text(Map.of("error", Map.of("message", message))));
    }

    /** Decides from the results of the calls so far. */
    static FakeTurn given(Function<List<String>, FakeTurn> decide) {
        return (request, exchange) ->
                decide.apply(FakeModel.results(request.json())).answer(request, exchange);
    }

    /** Decides from the whole request. */
    static FakeTurn reading(Function<JsonNode, FakeTurn> decide) {
        return (request, exchange) -> decide.apply(request.json()).answer(request, exchange);
    }

    static FakeTurn after(CountDownLatch gate, FakeTurn then) {
        return (request, exchange) -> {
            gate.await();
            then.answer(request, exchange);
        };
    }

    /** Streams the start of a reply, and the rest once the gate has opened. It shows that it doesn't reason in its text, so none is held back. */
    static FakeTurn begins(String start, CountDownLatch gate, String rest) {
        return (_, exchange) -> {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            OutputStream body = exchange.getResponseBody();
            body.write(chunk("{delta: {reasoning_content: 'Hm.'}}"));
            body.write(chunk("{delta: {content: '%s'}}".formatted(start)));
            body.flush();
            gate.await();
            body.write(chunk("{delta: {content: '%s'}, finish_reason: 'stop'}".formatted(rest)));
        };
    }

    private static byte[] chunk(String choice) {
        return "data: {\"choices\":[%s]}\n\n".formatted(json(choice)).getBytes(StandardCharsets.UTF_8);
    }

    static FakeTurn hangs() {
        return (_, _) -> Thread.sleep(Duration.ofMinutes(5));
    }

    /** A different answer for each retry of the same turn. The last one repeats. */
    static FakeTurn inTurn(FakeTurn... attempts) {
        var asked = new AtomicInteger();
        return (request, exchange) ->
                attempts[Math.min(asked.getAndIncrement(), attempts.length - 1)].answer(request, exchange);
    }
}
