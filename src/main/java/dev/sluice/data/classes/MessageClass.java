package dev.sluice.data.classes;

import dev.sluice.value.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The built-in class of chat messages. Each is reached only by its conversation's owner, who is its {@code createdBy}. */
public final class MessageClass {
    public static final String NAME = "$Message";
    public static final String TRACE = "trace";
    public static final String ATTACHMENTS = "attachments";

    /** The trace is marked gdpr so that no agent's tool has it unless someone selects it. */
    public static final DataClass DATA_CLASS = BuiltInClasses.define(NAME, "messages", """
                [{ "name": "role", "type": "string" },
                 { "name": "content", "type": "string" },
                 { "name": "trace", "type": "json", "gdpr": "sensitive" },
                 { "name": "attachments", "type": "json" },
                 { "name": "conversation", "type": "string" }]""");

    private MessageClass() {}

    /**
     * A message as a person sees it. From its trace it keeps only whether it is a question or a notice, and the label of each tool call
     * before it.
     */
    public static ObjectNode shown(JsonNode message) {
        ObjectNode shown = Json.copy(message).retain("id", "role", "content", "createdAt");
        shown.set(ATTACHMENTS, message.path(ATTACHMENTS).isArray() ? message.get(ATTACHMENTS) : Json.array());
        shown.put("question", message.path(TRACE).path("question").booleanValue(false));
        if (message.path(TRACE).path("notice").booleanValue(false)) shown.put("notice", true);
        ArrayNode steps = shown.putArray("steps");
        message.path(TRACE)
                .path("before")
                .valueStream()
                .flatMap(JsonNode::valueStream)
                .forEach(call -> steps.addObject()
                        .put("label", call.path("label").stringValue(""))
                        .put("failed", call.path("failed").booleanValue(false)));
        return shown;
    }
}
