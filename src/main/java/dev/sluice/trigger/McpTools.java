package dev.sluice.trigger;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.provenance.InferredTargets;
import dev.sluice.flow.provenance.Target;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The actions that a flow, or the whole installation, offers over MCP, whichever revision of that is spoken. */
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

    private final Catalog catalog;
    private final TriggerRegistry registry;
    private final RunnableActions runnables;
    private final Runner runner;

    McpTools(Catalog catalog, TriggerRegistry registry, RunnableActions runnables, Runner runner) {
        this.catalog = catalog;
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
            byName.put(
                    action.name(),
                    offer(
                            action.name(),
                            active.context(),
                            caller,
                            params -> new RunInput(caller, active.context(), params, active.origin("MCP", Map.of()))));
        }
        return List.copyOf(byName.values());
    }

    /** For another installation's agents: every action that the caller could run through the API, as flow-action. */
    public List<Offered> ofAllFlows(User caller) {
        CatalogSnapshot snapshot = catalog.snapshot();
        return snapshot.flows().values().stream()
                .filter(version -> snapshot.outage(version).isEmpty())
                .flatMap(version -> version.flow().actions().stream()
                        .filter(action -> !action.isPrivate() && action.mayBeCalledBy(caller))
                        .map(action -> FlowContext.of(snapshot, version, action)))
                .map(context -> markingTargets(
                        context,
                        offer(
                                context.flow().name() + "-" + context.action().name(),
                                context,
                                caller,
                                // A model wrote them, and what it had read is known only there.
                                params -> new RunInput(
                                        caller,
                                        context,
                                        params.from(CallerProvenance.UNKNOWN),
                                        RunOrigin.of("another installation")))))
                .toList();
    }

    /** Tells the calling agent which params reach a recipient or a host, which their names need not show. */
    private static Offered markingTargets(FlowContext context, Offered tool) {
        for (Target target : ActionAnalysis.of(context).exposure(List.of()).targets())
            if (tool.input().path("properties").path(target.argument()) instanceof ObjectNode param)
                param.putIfAbsent("format", Json.of(InferredTargets.formatOf(target.kind())));
        return tool;
    }

    private Offered offer(String name, FlowContext context, User caller, Function<Arguments, RunInput> start) {
        Action action = context.action();
        var schema = new ActionSchema(action, context.catalog().schema());
        return new Offered(
                name,
                action.label(),
                requireNonNullElse(action.description(), Texts.label(name.replace('-', '_')) + "."),
                schema.input().deepCopy(),
                schema.output(),
                arguments -> call(() -> start.apply(
                        runnables.arguments(caller, context).read(arguments, ValueType.Spelling.TEXT_TOO, ""))));
    }

    /** Whatever goes wrong is a result, as the client's model may be able to act on it. */
    private Outcome call(Supplier<RunInput> input) {
        try {
            Run run = runner.start(input.get(), null).result();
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
