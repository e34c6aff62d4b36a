package dev.sluice.model;

import dev.sluice.model.protocol.Protocol;
import dev.sluice.model.protocol.ProviderError;
import dev.sluice.outbound.FormBodies;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A request to a provider for something other than a chat reply, such as an embedding or an image. It is not retried. */
record ProviderRequest(Model model, String path, FormBodies.Body body, Duration timeout) {
    @FunctionalInterface
    interface Reading<T> {
        T read(JsonNode answer) throws IOException, InterruptedException;
    }

    static FormBodies.Body json(Object value) {
        return new FormBodies.Body("application/json", Bytes.of(Json.bytes(value)));
    }

    /** Throws a {@code model} failure that names the cause. */
    <T> T send(Network network, Reading<T> reading) throws InterruptedException {
        Map<String, HttpValue> headers =
                new HashMap<>(Protocol.of(model.provider()).orElseThrow().headers(Models.storedKey(model)));
        headers.put("Content-Type", new HttpValue.Plain(body.contentType()));
        var request = new HttpRequest("POST", model.url(path), List.of(), headers, Optional.of(body.bytes()), timeout);
        try {
            return reading.read(network.sendTrusted(request, answer -> {
                JsonNode value = answer.value();
                if (answer.status() >= 300) throw ProviderError.of(answer, value);
                return value;
            }));
        } catch (IOException e) {
            throw ProviderError.of(e).asFailure(model, 1);
        } catch (ProviderError error) {
            throw error.asFailure(model, 1);
        }
    }
}
