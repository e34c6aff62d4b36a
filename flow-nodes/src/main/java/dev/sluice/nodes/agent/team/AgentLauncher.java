package dev.sluice.nodes.agent.team;

import dev.sluice.data.DataReader;
import dev.sluice.flow.Action;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.setting.LocalName;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.model.Usage;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shapes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Starts the runs that one of an agent's tools asks for. */
final class AgentLauncher {
    private final Frame tool;
    private final Set<String> namesInSettings;
    private final Arguments boundValues;
    private final Provenance provenance;
    private int started;

    /**
     * The values that a copy's settings are bound to are taken now, as the agent's own were. Otherwise the agent could change its copies'
     * filters by setting a variable.
     */
    AgentLauncher(Frame tool, ToolSession session, boolean makesCopies) {
        this.tool = tool;
        provenance = session.provenance();
        NodeType copy = session.copy();
        Locals locals = tool.context().locals();
        namesInSettings = Shapes.all(LocalName.class, copy).map(LocalName::name).collect(Collectors.toSet());
        Set<String> inBindings = Shapes.all(Binding.class, copy)
                .flatMap(binding -> Template.expressionsIn(binding.template()))
                .flatMap(expression -> switch (expression) {
                    case Expression.Path path -> Stream.of(path.name());
                    case Expression.JavaScript script -> script.code().mentioned().stream();
                })
                .collect(Collectors.toSet());
        namesInSettings.removeAll(inBindings);
        boundValues = makesCopies
                ? tool.step("bound", Arguments.class, scope -> Arguments.of(among(locals, inBindings), locals, scope))
                : Arguments.NOTHING;
    }

    private static List<String> among(Locals locals, Set<String> wanted) {
        return locals.names().stream().filter(wanted::contains).toList();
    }

    /**
     * Starts all of the runs, or none.
     *
     * @param most how many runs this tool may start over all of its calls
     */
    List<UUID> start(
            Frame call, PeerAgent peer, int most, BiFunction<Scope, DataReader, List<Assignment>> assignments) {
        FlowContext from = call.context();
        List<UUID> runs = call.write("start", Event.RunsStarted.class, (scope, database) -> {
                    List<Assignment> all = assignments.apply(scope, database);
                    if (count(0) + all.size() > most)
                        throw Failure.limit("This would pass the limit of %s that you can start."
                                .formatted(Texts.count(most, "run")));
                    FlowContext to = peer.isCopy()
                            ? FlowContext.of(from.catalog(), from.version(), from.action())
                            : peer.reached(from)
                                    .findFirst()
                                    .orElseThrow(() ->
                                            Failure.configuration("The agent %s is gone.".formatted(peer.name())));
                    from.requireMayCall(to.version(), to.action(), scope.caller());
                    return new Event.RunsStarted(
                            peer.name(),
                            all.stream()
                                    .map(one -> scope.team()
                                            .start(
                                                    to,
                                                    peer.isCopy()
                                                            ? names(one, scope)
                                                            : params(to, one, scope, database),
                                                    one))
                                    .toList(),
                            all.stream()
                                    .flatMap(one -> Stream.ofNullable(one.work()))
                                    .filter(work -> !work.isAwaited())
                                    .map(work -> work.budget().inFull())
                                    .reduce(Usage.NONE, Usage::plus));
                })
                .runs();
        count(runs.size());
        return runs;
    }

    private synchronized int count(int more) {
        started += more;
        return started;
    }

    /** The names for a copy. It sees the agent's pending changes, but only the agent can save them. */
    private Arguments names(Assignment assignment, Scope scope) {
        Locals locals = tool.context().locals();
        Arguments names = Arguments.of(among(locals, namesInSettings), locals, scope);
        names.values().putAll(boundValues.values());
        names.objects().putAll(boundValues.objects());
        names.objects()
                .replaceAll((_, objects) ->
                        objects.stream().map(TrackedObject::withNothingToSave).toList());
        var labels = new BindingLabels(tool);
        Map<String, Label> byName = new LinkedHashMap<>();
        Stream.concat(locals.names().stream(), Stream.of("$request"))
                .forEach(name -> byName.put(name, labels.of(name)));
        return names.from(
                provenance.handOn(Json.of(assignment.task()), true, scope).passing(byName, List.of()));
    }

    private Arguments params(FlowContext to, Assignment assignment, Scope scope, DataReader database) {
        Action action = to.action();
        ObjectNode given = Json.object();
        Assignment.taskParam(action).ifPresent(param -> given.put(param.name(), assignment.task()));
        return ArgumentReader.from(tool.context(), action, scope, database)
                .read(given, ValueType.Spelling.EXACT, "")
                .from(provenance.forCall(to, given, Json.object(), scope));
    }
}
