package dev.sluice.flow.edit;

import dev.sluice.flow.Action;
import dev.sluice.flow.trigger.FailureTrigger;
import dev.sluice.flow.trigger.ListsItems;
import dev.sluice.flow.trigger.MailTrigger;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.flow.variable.Param;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Names;
import dev.sluice.value.shape.Kinds;
import java.util.List;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/** Adds a trigger to an action, with the params that it hands its message or item to. */
final class NewTriggers {
    private static final List<String> OF_MAIL = List.of("from", "subject", "text", "messageId");

    private NewTriggers() {}

    static String add(JsonNode document, String place, Action action, JsonNode given) {
        JsonNode trigger = given.deepCopy();
        List<String> taken = action.locals().names();
        BiConsumer<String, String> declare = (name, type) -> JsonEdits.append(
                document, place + "/params", Json.object().put("name", name).put("type", type));
        Class<?> kind = Kinds.of(Trigger.class).get(trigger.path("type").stringValue(""));
        List<String> filled =
                kind == MailTrigger.class ? OF_MAIL : kind == FailureTrigger.class ? FailureTrigger.PARAMS : List.of();
        filled.stream().filter(name -> !taken.contains(name)).forEach(name -> declare.accept(name, "string"));
        if (kind != null
                && ListsItems.class.isAssignableFrom(kind)
                && !trigger.has("param")
                // A param that must be given, such as a new flow's message, then shows as a problem.
                && (action.params().isEmpty() || action.params().stream().anyMatch(Param::isNeeded))) {
            String name = Names.unused("item", taken);
            declare.accept(name, "json");
            trigger.asObject().put("param", name);
        }
        return JsonEdits.append(document, place + "/triggers", trigger);
    }
}
