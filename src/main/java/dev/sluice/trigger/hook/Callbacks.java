package dev.sluice.trigger.hook;

import dev.sluice.run.waiting.CallbackStore;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.util.List;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Takes the requests that come to runs' one-time addresses. */
@Service
public class Callbacks {
    private final Database database;
    private final Cluster cluster;

    Callbacks(Database database, Cluster cluster) {
        this.database = database;
        this.cluster = cluster;
    }

    /**
     * Throws if the address takes no request any more. A body that can't be read leaves it open.
     *
     * @return false for a request that only looks at the address, as a link preview does
     */
    public boolean take(String token, HookRequest request, Hooks.BodyReader reader) throws IOException {
        CallbackStore.Open callback = new CallbackStore(database.sql()).require(token);
        if (request.method().equals("HEAD") || (request.method().equals("GET") && !callback.takesGet())) return false;
        JsonNode value = request.asValue(new SentBody(request, reader, List.of()).parsed());
        Memory.take(3 * Json.length(value));
        byte[] stored = Json.bytes(value);
        return cluster.change(Cluster.Topic.ANSWERS, sql -> {
            new CallbackStore(sql).deliver(callback, stored);
            return true;
        });
    }
}
