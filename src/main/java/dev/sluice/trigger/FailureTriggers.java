package dev.sluice.trigger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.trigger.FailureTrigger;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Hands a failed run to its flow's failure triggers. */
@Component
record FailureTriggers(TriggerRegistry registry, RunnableActions runnables) {
    List<RunInput> startedBy(RunInput input, Run failed) {
        UUID flow = input.context().version().flowId();
        List<ActiveTrigger> handlers = registry.all().stream()
                .filter(active -> active.trigger() instanceof FailureTrigger
                        && active.context().version().flowId().equals(flow))
                .toList();
        // Or an action that gets failures would feed on its own.
        if (handlers.stream()
                .anyMatch(active -> active.context().action().name().equals(failed.action()))) return List.of();
        return handlers.stream()
                .filter(active -> active.account() != null && active.state() != AutomationState.ARCHIVED)
                .map(active -> start(active, input.origin(), failed))
                .toList();
    }

    private RunInput start(ActiveTrigger active, RunOrigin cause, Run failed) {
        Failure.Info error = requireNonNull(failed.error());
        JsonNode event = Json.object()
                .put("run", failed.id().toString())
                .put("action", failed.action())
                .put("trigger", failed.trigger())
                .put("node", requireNonNullElse(error.node(), ""))
                .put("code", error.code())
                // A user's own chat is not for the flow's editors to read.
                .put("message", cause.isPrivate() ? failed.errorTitle().orElseThrow() : error.message());
        return active.unattended(
                active.origin("the failure of a run of " + failed.action(), Map.of())
                        .unattended(((FailureTrigger) active.trigger()).retries())
                        // As its child, so that it is erased with it.
                        .startedBy(failed.id(), cause.depth()),
                () -> active.params(event, runnables));
    }
}
