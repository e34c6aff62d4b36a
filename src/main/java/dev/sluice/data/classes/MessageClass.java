package dev.sluice.data.classes;

import dev.sluice.value.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The built-in class of chat messages. Each is reached only by its conversation's owner, who is its {@code createdBy}. */
public final class MessageClass {
    public static final String NAME = "$Message";
    public static final String TRACE = "trace";
    public static final String ATTACHMENTS = "attachments";

    /** In a trace: Sluice has written the message. */
    public static final String NOTICE = "notice";

    /** In a trace: the message ends a turn that has no whole answer. */
    public static final String UNFINISHED = "unfinished";

    /** In a trace: an agent's last calls, which no reply followed, as a person sees them. */
    public static final String STEPS = "steps";

    /** In the same trace: the error of the call that ended the turn. It is only for those who may open the flow. */
    public static final String CAUSE = "cause";

    /** In a trace: the turn ended before an agent had the message. */
    public static final String UNSENT = "unsent";

    /** In a trace's tool call, and in its step: the result that the person is shown. */
    public static final String TABLE = "table";

    /** The trace is marked gdpr so that no agent's tool has it unless someone selects it. */
    public static final DataClass DATA_CLASS = BuiltInClasses.define(NAME, "messages", """
                [{ "name": "role", "type": "string" },
                 { "name": "content", "type": "string" },
                 { "name": "trace", "type": "json", "gdpr": "sensitive" },
                 { "name": "attachments", "type": "json" },
                 { "name": "conversation", "type": "string" }]""");

    private MessageClass() {}

    /** Whether it is only there for the person to read, so that no flow or model is given it. */
    public static boolean isForPersonOnly(JsonNode message) {
        JsonNode trace = message.path(TRACE);
        return trace.path(UNSENT).booleanValue(false)
                || (trace.has(STEPS) && message.path("content").stringValue("").isEmpty())
                || (trace.path(UNFINISHED).booleanValue(false)
                        && trace.path(NOTICE).booleanValue(false));
    }

    /** A message as a person sees it. From its trace it keeps only what kind of message it is, and the steps before it. */
    public static ObjectNode shown(JsonNode message) {
        JsonNode trace = message.path(TRACE);
        ObjectNode shown = Json.copy(message).retain("id", "role", "content", "createdAt");
        shown.set(ATTACHMENTS, message.path(ATTACHMENTS).isArray() ? message.get(ATTACHMENTS) : Json.array());
        shown.put("question", trace.path("question").booleanValue(false));
        for (String kind : List.of(NOTICE, UNFINISHED, UNSENT))
            if (trace.path(kind).booleanValue(false)) shown.put(kind, true);
        return shown.set(
                STEPS,
                steps(trace.path("before"))
                        .addAll(trace.path(STEPS).valueStream().toList()));
    }

    /** What a person sees of a trace's rounds of tool calls. */
    public static ArrayNode steps(JsonNode rounds) {
        ArrayNode steps = Json.array();
        rounds.valueStream().flatMap(JsonNode::valueStream).forEach(call -> {
            ObjectNode step = steps.addObject()
                    .put("label", call.path("label").stringValue(""))
                    .put("failed", call.path("failed").booleanValue(false));
            if (call.path(TABLE).isObject()) step.set(TABLE, call.get(TABLE));
        });
        return steps;
    }

    /** Whether it has an assistant's own words. It may be as it is stored, or as it is shown. */
    public static boolean isAnswer(JsonNode message) {
        return hasRole(message, "assistant")
                && !message.path("content").stringValue("").isEmpty()
                && !message.path(NOTICE).booleanValue(false)
                && !message.path(TRACE).path(NOTICE).booleanValue(false);
    }

    public static boolean hasRole(JsonNode message, String role) {
        return message.path("role").stringValue("").equalsIgnoreCase(role);
    }

    /** The values of a message in Sluice's own words. It is a reply, so that every kind of client shows it. */
    public static ObjectNode notice(String words) {
        ObjectNode values = Json.object().put("role", "assistant").put("content", words);
        values.putObject(TRACE).put(NOTICE, true);
        return values;
    }

    /** The values of a message that only hands the person a file. */
    public static ObjectNode handingOver(JsonNode attachment) {
        ObjectNode values = Json.object().put("role", "assistant").put("content", "");
        values.putArray(ATTACHMENTS).add(attachment);
        values.putObject(TRACE).putArray(STEPS);
        return values;
    }

    /** The values of a notice that stands where an agent has given no answer. */
    public static ObjectNode noAnswer(String words) {
        ObjectNode values = notice(words);
        values.withObjectProperty(TRACE).put(UNFINISHED, true);
        return values;
    }
}
