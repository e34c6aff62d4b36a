package dev.sluice.api;

import dev.sluice.flow.Event;
import dev.sluice.run.log.RunUpdate;
import dev.sluice.value.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A run's events in the API's form: one flat object each, without what only the engine needs. */
final class RunUpdateJson {
    private RunUpdateJson() {}

    static JsonNode of(RunUpdate update) {
        return switch (update) {
            case RunUpdate.Logged logged -> {
                ObjectNode fields = fields(logged);
                yield Json.object()
                        .put("seq", logged.seq())
                        .put("at", logged.at().toString())
                        .setAll(head(Event.TYPES.get(logged.event().getClass()), logged.node(), logged.path()))
                        .setAll(logged.isRedacted() ? fields.retain(keysAfterRedaction(logged.event())) : fields);
            }
            case RunUpdate.TextDelta(String node, String path, String text) ->
                head("text.delta", node, path).put("text", text);
            case RunUpdate.TextWithdrawn(String node, String path) -> head("text.withdrawn", node, path);
            case RunUpdate.EndedWithoutLog ended ->
                Json.object()
                        .put("type", Event.TYPES.get(Event.RunFinished.class))
                        .put("status", ended.status().toString())
                        .set("result", ended.result());
        };
    }

    private static ObjectNode head(String type, @Nullable String node, String path) {
        return Json.object().put("type", type).put("node", node).put("path", path);
    }

    private static ObjectNode fields(RunUpdate.Logged logged) {
        if (logged.event() instanceof Event.RunStarted started)
            return Json.object().set("params", started.params().toJson());
        ObjectNode fields = Json.of(logged.event()).asObject().without(List.of("idleMs", "activeMs"));
        return switch (logged.event()) {
            case Event.ModelRequested request -> {
                flatten(fields.set("briefing", Json.of(logged.briefing())), "briefing")
                        .remove("sources");
                yield request.briefing() == null ? fields.without("tools") : fields;
            }
            case Event.ModelReplied _ -> {
                flatten(fields, "reply")
                        .path("calls")
                        .forEach(call -> call.asObject().remove("signed"));
                yield fields.without(List.of("signed", "boundTo"));
            }
            case Event.ToolStarted _ -> flatten(fields, "ruling");
            case Event.ApprovalRequested _ -> flatten(fields, "question").without("wording");
            case Event.ApprovalAnswered _ -> flatten(fields, "decision");
            case Event.ToolFinished tool -> fields.put("failed", tool.error() != null);
            default -> fields;
        };
    }

    private static ObjectNode flatten(ObjectNode fields, String key) {
        return fields.remove(key) instanceof ObjectNode inner ? fields.setAll(inner) : fields;
    }

    /** The other keys are blank by now, and are left out. */
    private static List<String> keysAfterRedaction(Event event) {
        return switch (event) {
            case Event.RunFinished _ -> List.of("status", "result", "error");
            case Event.RunWaiting _, Event.CallbackAwaited _ -> List.of("until");
            case Event.NodeFinished _ -> List.of("status");
            case Event.MessageAdded _ -> List.of("message");
            case Event.ValueChanged _ -> List.of("name", "value");
            case Event.ModelRequested _ -> List.of("iteration");
            case Event.ModelReplied _ -> List.of("iteration", "text", "usage");
            case Event.ToolStarted _ -> List.of("iteration", "name", "label");
            case Event.ToolFinished _ -> List.of("iteration", "name", "durationMs", "failed");
            case Event.ApprovalRequested _ -> List.of("id", "label", "until");
            case Event.ApprovalAnswered _ -> List.of("id", "approved", "by");
            case Event.AgentFinished _ ->
                List.of("terminationReason", "iterations", "toolCallCount", "lastMessage", "usage");
            default -> List.of();
        };
    }
}
