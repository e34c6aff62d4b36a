package dev.sluice.model;

import dev.sluice.model.protocol.Fault;
import dev.sluice.model.protocol.Protocol;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.Outgoing;
import dev.sluice.outbound.Request;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Has a model turn texts into vectors, by OpenAI's {@code /embeddings} route, which other servers have too. */
@Service
public class Embeddings {
    /** The tag that makes a model the one for this. */
    public static final String TAG = "embeddings";

    private static final int MAX_PARTS = 16_384;

    public record Made(List<Embedding> vectors, Usage usage) {}

    private final Network network;

    Embeddings(Network network) {
        this.network = network;
    }

    public static String spaceOf(Model model) {
        return model.model() + " at " + model.url("");
    }

    public Made of(Model model, List<String> texts, Duration timeout) throws InterruptedException {
        Map<String, Outgoing> headers =
                new HashMap<>(Protocol.of(model.provider()).orElseThrow().headers(Models.storedKey(model)));
        headers.put("Content-Type", new Outgoing.Plain("application/json"));
        byte[] body = Json.bytes(Json.object().put("model", model.model()).set("input", Json.of(texts)));
        try {
            return network.sendTrusted(
                    new Request("POST", model.url("/embeddings"), List.of(), headers, Optional.of(body), timeout),
                    answer -> {
                        JsonNode made = answer.value();
                        if (answer.status() >= 300) throw Fault.of(answer, made);
                        return read(made, model, texts.size());
                    });
        } catch (IOException e) {
            throw Fault.of(e).asFailure(model, 1);
        } catch (Fault fault) {
            throw fault.asFailure(model, 1);
        }
    }

    private static Made read(JsonNode made, Model model, int count) {
        List<Embedding> vectors = made.path("data")
                .valueStream()
                .sorted(Comparator.comparingInt(one -> one.path("index").intValue(0)))
                .map(one -> one.path("embedding"))
                .filter(parts -> !parts.isEmpty() && parts.size() <= MAX_PARTS)
                .map(parts -> Embedding.of(
                        spaceOf(model),
                        parts.valueStream()
                                .mapToDouble(part -> part.asDouble(0))
                                .toArray()))
                .toList();
        if (vectors.size() != count) throw Fault.foreign(made);
        return new Made(
                vectors, model.price().usage(made.at("/usage/prompt_tokens").longValue(0), 0, 0, 0));
    }
}
