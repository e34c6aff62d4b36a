package dev.sluice.trigger;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.flow.Action;
import dev.sluice.flow.trigger.McpTrigger;
import dev.sluice.flow.variable.ActionSchema;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.ownership.Runner;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The actions that a flow offers over MCP, whichever revision of that is spoken. */
@Service
public class McpTools {
    /** @param text the result as JSON, or why there is none */
    public record Outcome(@Nullable JsonNode result, String text) {}

    public record Offered(
            String name,
            @Nullable String title,
            String description,
            JsonNode input,
            JsonNode output,
            Function<JsonNode, Outcome> call) {}

    private final TriggerRegistry registry;
    private final RunnableActions runnables;
    private final Runner runner;

    McpTools(TriggerRegistry registry, RunnableActions runnables, Runner runner) {
        this.registry = registry;
        this.runnables = runnables;
        this.runner = runner;
    }

    /** Those that are on, and that the caller may run. Throws if the flow offers none to anyone. */
    public List<Offered> of(String flow, User caller) {
        List<ActiveTrigger> all = registry.all().stream()
                .filter(active -> active.trigger() instanceof McpTrigger
                        && active.context().flow().name().equals(flow))
                .toList();
        if (all.isEmpty()) throw Failure.notFound("published flow with an mcp trigger called", flow);
        all.getFirst().requireInService();
        Map<String, Offered> byName = new TreeMap<>();
        for (ActiveTrigger active : all) {
            Action action = active.context().action();
            if (!active.state().isOn() || !action.mayBeCalledBy(caller)) continue;
            var schema = new ActionSchema(action, active.context().catalog().schema());
            byName.put(
                    action.name(),
                    new Offered(
                            action.name(),
                            action.label(),
                            requireNonNullElse(action.description(), Texts.label(action.name()) + "."),
                            schema.input(),
                            schema.output(),
                            arguments -> call(active, caller, arguments)));
        }
        return List.copyOf(byName.values());
    }

    /** Whatever goes wrong is a result, as the client's model may be able to act on it. */
    private Outcome call(ActiveTrigger active, User caller, JsonNode arguments) {
        try {
            Arguments params =
                    runnables.arguments(caller, active.context()).read(arguments, ValueType.Spelling.TEXT_TOO, "");
            Run run = runner.start(new RunInput(caller, active.context(), params, active.origin("MCP", Map.of())), null)
                    .result();
            if (run.result() != null) return new Outcome(run.result(), Json.text(run.result()));
            return new Outcome(
                    null,
                    run.error() != null
                            ? run.error().message()
                            : "The run %s is %s.%s"
                                    .formatted(
                                            run.id(),
                                            run.status(),
                                            run.status().hasEnded()
                                                    ? ""
                                                    : " It goes on by itself, so don't call again."));
        } catch (Failure failure) {
            return new Outcome(null, failure.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
