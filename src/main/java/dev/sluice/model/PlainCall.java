package dev.sluice.model;

import dev.sluice.model.protocol.Fault;
import dev.sluice.model.protocol.Protocol;
import dev.sluice.outbound.Forms;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.Outgoing;
import dev.sluice.outbound.Request;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One request to a model's provider that is no turn of a conversation. It is tried once. */
record PlainCall(Model model, String path, Forms.Body body, Duration timeout) {
    @FunctionalInterface
    interface Reading<T> {
        T read(JsonNode answer) throws IOException, InterruptedException;
    }

    static Forms.Body json(Object value) {
        return new Forms.Body("application/json", Json.bytes(value));
    }

    /** Throws a {@code model} failure that names the cause. */
    <T> T send(Network network, Reading<T> reading) throws InterruptedException {
        Map<String, Outgoing> headers =
                new HashMap<>(Protocol.of(model.provider()).orElseThrow().headers(Models.storedKey(model)));
        headers.put("Content-Type", new Outgoing.Plain(body.contentType()));
        var request = new Request("POST", model.url(path), List.of(), headers, Optional.of(body.bytes()), timeout);
        try {
            return reading.read(network.sendTrusted(request, answer -> {
                JsonNode value = answer.value();
                if (answer.status() >= 300) throw Fault.of(answer, value);
                return value;
            }));
        } catch (IOException e) {
            throw Fault.of(e).asFailure(model, 1);
        } catch (Fault fault) {
            throw fault.asFailure(model, 1);
        }
    }
}
