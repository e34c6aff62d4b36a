package dev.sluice.run.interpreter;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.value.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a run's caller gets of what its action has returned. */
final class RunResults {
    private RunResults() {}

    /** A message's trace has what its agent's tools saw, which the caller may not. A form's page needs to find the files that it offers. */
    static JsonNode of(Arguments returned, RunInput input) {
        ObjectNode result = returned.toJson();
        returned.objects().forEach((name, objects) -> {
            if (input.context().classOf(name).filter(DataClass::isBuiltIn).isPresent())
                result.putArray(name)
                        .addAll(objects.stream()
                                .map(tracked -> Json.copy(tracked.object()).without(MessageClass.TRACE))
                                .toList());
            else if (input.origin().names().containsKey(FormTrigger.MARK))
                result.putArray(name)
                        .addAll(objects.stream()
                                .map(tracked -> tracked.content() == null
                                        ? tracked.object()
                                        : Json.copy(tracked.object())
                                                .put(
                                                        FormTrigger.CONTENT,
                                                        tracked.content().toString()))
                                .toList());
        });
        return result;
    }
}
