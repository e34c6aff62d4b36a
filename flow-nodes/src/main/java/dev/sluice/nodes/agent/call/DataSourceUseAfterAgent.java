package dev.sluice.nodes.agent.call;

import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Node;
import dev.sluice.flow.Tool;
import dev.sluice.flow.setting.ActionRef.CallsAction;
import dev.sluice.flow.setting.LocalName;
import dev.sluice.flow.setting.Script;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.nodes.agent.AgentRun;
import dev.sluice.nodes.data.PersistObjects;
import dev.sluice.nodes.data.ReadObjects;
import dev.sluice.script.Code;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.stream.Stream;

/** What the rest of an action does with a data source once an agent in it has ended. */
enum DataSourceUseAfterAgent {
    NONE,
    /** A node or the result gets its objects, and is not known to save them. */
    TAKEN,
    /** Another action gets them, and may save them. */
    PASSED_ON,
    /** A Persist objects node or another agent can save it, and it is not returned. */
    PERSISTED;

    boolean maySave() {
        return this == PASSED_ON || this == PERSISTED;
    }

    static DataSourceUseAfterAgent of(Frame agent, String dataSource) {
        if (AgentRun.isCopy(agent)) return NONE;
        FlowContext context = agent.context();
        Node own = context.node(agent.node());
        List<Node> all = Node.enabledParts(context.action().nodes())
                .filter(Node.class::isInstance)
                .map(Node.class::cast)
                .toList();
        List<Node> following = all.subList(all.indexOf(own) + 1, all.size());
        List<Node> certain = certainAround(context.action().nodes(), own).toList();
        List<Node> later = following.stream()
                .takeWhile(node -> !(node.type() instanceof ReadObjects read
                        && read.replaces(dataSource)
                        && certain.contains(node)))
                .toList();
        boolean isKept = later.size() == following.size();
        boolean isReturned =
                isKept && Named.find(context.action().returns(), dataSource).isPresent();
        DataSourceUseAfterAgent saved = isReturned ? PASSED_ON : PERSISTED;
        // In a loop, the next round may save what this one has left.
        if ((context.inLoop() && isKept ? all : later)
                .stream()
                        .anyMatch(node -> node.type() instanceof PersistObjects persist
                                && Named.find(persist.dataSources(), dataSource).isPresent())) return saved;
        if (isReturned && context.depth() > 0) return PASSED_ON;
        List<Object> parts =
                later.stream().flatMap(DataSourceUseAfterAgent::settingsOf).toList();
        boolean isTaken = parts.stream().anyMatch(part -> takes(part, dataSource));
        if (parts.stream().anyMatch(part -> passesOn(part, dataSource, isTaken, context))) return PASSED_ON;
        if (parts.stream().anyMatch(part -> saves(part, dataSource))) return saved;
        return isTaken || isReturned ? TAKEN : NONE;
    }

    /** The nodes that share a block with that one, or with a node that it is in. No condition stands between them. */
    private static Stream<Node> certainAround(Block nodes, Node own) {
        return Shapes.all(Block.class, nodes)
                .filter(block -> Shapes.all(Node.class, block).anyMatch(own::equals))
                .flatMap(block -> block.nodes().stream());
    }

    /** Without the nodes inside it. A log line, and a node that only changes the data source in memory, take nothing. */
    private static Stream<Object> settingsOf(Node node) {
        if (node.kind().name().equals("log")) return Stream.empty();
        Object target = node.type() instanceof UsesDataSource on ? on.dataSource() : node;
        return partsOf(node.type()).filter(part -> !part.equals(target));
    }

    private static Stream<Object> partsOf(Object part) {
        return part instanceof Block
                ? Stream.empty()
                : Stream.concat(Stream.of(part), Shapes.parts(part).stream().flatMap(DataSourceUseAfterAgent::partsOf));
    }

    /** A condition, a count or a single value, as in {@code tickets[0].id}, is not the objects. */
    private static boolean takes(Object part, String dataSource) {
        return switch (part) {
            case LocalName local -> local.name().equals(dataSource);
            case Script script -> Code.of(script.text()).mentioned().contains(dataSource);
            case Binding<?> binding when binding.shape() instanceof Shape.Flag -> false;
            case Binding<?> binding ->
                Template.expressionsIn(binding.template()).anyMatch(expression -> switch (expression) {
                    case Expression.Path path ->
                        path.name().equals(dataSource) && path.steps().stream().allMatch(step -> step.matches("\\d+"));
                    case Expression.JavaScript script ->
                        script.code().mentioned().contains(dataSource);
                });
            default -> false;
        };
    }

    private static boolean passesOn(Object part, String dataSource, boolean isTaken, FlowContext context) {
        String objectClass = context.classOf(dataSource).orElseThrow().name();
        return part instanceof CallsAction call
                && (isTaken || call instanceof Tool)
                && call.called(context).stream()
                        .flatMap(action -> action.dataSources().stream())
                        .anyMatch(source ->
                                source.input() && source.objectClass().name().equals(objectClass));
    }

    private static boolean saves(Object part, String dataSource) {
        return part instanceof UsesDataSource on
                && on instanceof Tool tool
                && on.dataSource().name().equals(dataSource)
                && tool.canSave();
    }
}
