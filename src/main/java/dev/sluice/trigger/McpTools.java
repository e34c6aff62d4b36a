package dev.sluice.trigger;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.flow.Action;
import dev.sluice.flow.local.ActionSchema;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.trigger.McpTrigger;
import dev.sluice.run.Runnables;
import dev.sluice.run.Runner;
import dev.sluice.run.engine.Start;
import dev.sluice.run.journal.Run;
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

    private final Roster roster;
    private final Runnables runnables;
    private final Runner runner;

    McpTools(Roster roster, Runnables runnables, Runner runner) {
        this.roster = roster;
        this.runnables = runnables;
        this.runner = runner;
    }

    /** Those that are on, and that the caller may run. Throws if the flow offers none to anyone. */
    public List<Offered> of(String flow, User caller) {
        List<Armed> all = roster.all().stream()
                .filter(armed -> armed.trigger() instanceof McpTrigger
                        && armed.context().flow().name().equals(flow))
                .toList();
        if (all.isEmpty()) throw Failure.notFound("published flow with an mcp trigger called", flow);
        all.getFirst().requireInService();
        Map<String, Offered> byName = new TreeMap<>();
        for (Armed armed : all) {
            Action action = armed.context().action();
            if (!armed.state().isOn() || !action.mayBeCalledBy(caller)) continue;
            var schema = new ActionSchema(action, armed.context().library().schema());
            byName.put(
                    action.name(),
                    new Offered(
                            action.name(),
                            action.label(),
                            requireNonNullElse(action.description(), Texts.label(action.name()) + "."),
                            schema.input(),
                            schema.output(),
                            arguments -> call(armed, caller, arguments)));
        }
        return List.copyOf(byName.values());
    }

    /** Whatever goes wrong is a result, as the client's model may be able to act on it. */
    private Outcome call(Armed armed, User caller, JsonNode arguments) {
        try {
            Handover params =
                    runnables.arguments(caller, armed.context()).read(arguments, ValueType.Spelling.TEXT_TOO, "");
            Run run = runner.start(new Start(caller, armed.context(), params, armed.origin("MCP", Map.of())), null)
                    .outcome();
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
