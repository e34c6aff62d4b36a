package dev.sluice.run.replay;

import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Where a replay asks for something else than its recording has, and goes on as if it had been recorded so. */
public final class RecordingAmendments {
    private final Recording recording;
    private final Map<Exchange, JsonNode> requests = Collections.synchronizedMap(new IdentityHashMap<>());
    private final Set<String> steps = ConcurrentHashMap.newKeySet();
    private JsonNode ending;

    RecordingAmendments(Recording recording) {
        this.recording = recording;
        ending = recording.ending();
    }

    void addStep(String key) {
        steps.add(key);
    }

    void setRequest(Exchange recorded, JsonNode request) {
        requests.put(recorded, request);
    }

    void setEnding(JsonNode other) {
        ending = other;
    }

    public boolean isEmpty() {
        return requests.isEmpty() && Json.same(ending, recording.ending());
    }

    /** Whether both replays took the same steps, and succeeded or failed alike. */
    public boolean wentTheSameWayAs(RecordingAmendments other) {
        return steps.equals(other.steps) && ending.path("status").equals(other.ending.path("status"));
    }

    /** @param document that which the recording was read from */
    public ObjectNode applyTo(JsonNode document) {
        ObjectNode amended = document.deepCopy().asObject().set("ending", ending);
        recording.verbs().forEach((key, verb) -> {
            List<Exchange> exchanges = verb.effects().all();
            for (int i = 0; i < exchanges.size(); i++) {
                JsonNode request = requests.get(exchanges.get(i));
                if (request != null)
                    JsonEdits.put(
                            amended,
                            "%s/dealings/exchanges/%d/request".formatted(Json.pointer("/verbs", key), i),
                            request);
            }
        });
        return amended;
    }
}
