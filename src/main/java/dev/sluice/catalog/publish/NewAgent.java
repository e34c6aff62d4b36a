package dev.sluice.catalog.publish;

import dev.sluice.access.User;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A flow with one Agent node and a chat trigger, both called {@code name}, which its author can talk to at once. */
public record NewAgent(
        @Name String name,
        String model,

        @Help("Who the agent is, and the rules it works by.") @Nullable
        String instructions,

        @Help("Classes of one database that it can query with SQL, without the properties that are marked gdpr.")
        List<String> classes) {
    JsonNode flow(User author) {
        JsonNode flow = Json.parse("""
                { "name": "", "actions": [{
                  "name": "chat",
                  "triggers": [{ "type": "chat", "param": "message", "messages": "history", "auth": { "type": "key" } }],
                  "params": [{ "name": "message", "type": "string", "required": true }],
                  "dataSources": [{ "name": "history", "class": "$Message" }],
                  "nodes": [{
                    "id": "agent", "type": "agent", "mode": "assistant", "task": "{{ message }}",
                    "conversation": { "messages": "history", "sort": [{ "property": "createdAt" }], "append": true } }] }] }""");
        JsonEdits.put(flow, "/name", Json.of(name));
        JsonEdits.put(flow, "/actions/0/triggers/0/name", Json.of(name));
        JsonEdits.put(flow, "/actions/0/nodes/0/model", Json.of(model));
        if (instructions != null && !instructions.isBlank())
            JsonEdits.put(flow, "/actions/0/nodes/0/system", Json.of(instructions));
        if (!classes.isEmpty()) {
            ObjectNode tool = Json.object().put("type", "sql");
            classes.forEach(
                    queried -> tool.withArrayProperty("classes").addObject().put("class", queried));
            JsonEdits.append(flow, "/actions/0/nodes/0/tools", tool);
        }
        if (!author.isAdmin()) JsonEdits.put(flow, "/actions/0/runBy", Json.of(List.of(User.BUILDER)));
        return flow;
    }
}
