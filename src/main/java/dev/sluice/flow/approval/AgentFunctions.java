package dev.sluice.flow.approval;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.CallGraph;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the agents in some actions can call, as far as that is known before they run.
 *
 * @param isComplete none of them has a tool whose functions only a run can tell
 */
public record AgentFunctions(List<OfTool> tools, boolean isComplete) {
    private static final LoadingCache<CatalogSnapshot, AgentFunctions> BY_SNAPSHOT = Caffeine.newBuilder()
            .weakKeys()
            .build(snapshot ->
                    of(snapshot.flows().values().stream().flatMap(version -> CallGraph.actionsOf(snapshot, version))));

    /** @param objectClass the class whose properties are among the arguments */
    public record OfTool(List<String> functions, List<String> arguments, Optional<String> objectClass) {}

    public static AgentFunctions of(CatalogSnapshot snapshot) {
        return BY_SNAPSHOT.get(snapshot);
    }

    /** Of a flow and all that it calls. */
    public static AgentFunctions of(CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion flow) {
        return of(CallGraph.actionsOf(snapshot, flow).flatMap(action -> CallGraph.from(action).stream()));
    }

    private static AgentFunctions of(Stream<FlowContext> actions) {
        List<Optional<OfTool>> all = actions.flatMap(action -> Shapes.all(ListedTool.class, action.action())
                        .map(tool -> KnownFunctions.of(tool, action)
                                .map(functions -> new OfTool(
                                        functions,
                                        tool.type().inputs(action).orElse(List.of()),
                                        tool.type() instanceof UsesDataSource on
                                                ? action.classOf(on.dataSource().name())
                                                        .map(DataClass::name)
                                                : Optional.empty()))))
                .toList();
        return new AgentFunctions(
                all.stream().flatMap(Optional::stream).toList(), all.stream().allMatch(Optional::isPresent));
    }

    public AgentFunctions coveredBy(GeneralRule rule) {
        return new AgentFunctions(
                tools.stream()
                        .filter(tool -> tool.functions().stream().anyMatch(rule::covers))
                        .toList(),
                isComplete);
    }

    public List<String> names() {
        return tools.stream()
                .flatMap(tool -> tool.functions().stream())
                .distinct()
                .toList();
    }

    public List<String> arguments() {
        return tools.stream()
                .flatMap(tool -> tool.arguments().stream())
                .distinct()
                .toList();
    }
}
