package dev.sluice.data.classes;

import dev.sluice.value.Json;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The built-in class of chat messages. Each is reached only by its conversation's owner, who is its {@code createdBy}. */
public final class MessageClass {
    public static final String NAME = "$Message";
    public static final String TRACE = "trace";
    public static final String ATTACHMENTS = "attachments";

    public static final ClassTable TABLE = table();

    private MessageClass() {}

    private static ClassTable table() {
        // The trace is marked so that no agent's tool has it unless someone selects it.
        List<Property> properties = Json.parse("""
                [{ "name": "role", "type": "string" },
                 { "name": "content", "type": "string" },
                 { "name": "trace", "type": "json", "gdpr": "sensitive" },
                 { "name": "attachments", "type": "json" },
                 { "name": "conversation", "type": "string" }]""")
                .valueStream()
                .map(property -> Shapes.read(Property.class, property))
                .toList();
        return new ClassTable(
                "messages",
                new ObjectClass(NAME, null, null, null, false, properties, List.of(), List.of(), List.of()),
                properties.stream().collect(Collectors.toMap(Property::name, Property::name)),
                List.of());
    }

    /**
     * A message as a person sees it. Of its trace that is only whether it is a question, and a few words on each tool call
     * before it.
     */
    public static ObjectNode shown(JsonNode message) {
        ObjectNode shown = Json.object().setAll(message.asObject()).retain("id", "role", "content", "createdAt");
        shown.set(ATTACHMENTS, message.path(ATTACHMENTS).isArray() ? message.get(ATTACHMENTS) : Json.array());
        shown.put("question", message.path(TRACE).path("question").booleanValue(false));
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
