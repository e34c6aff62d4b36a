package dev.sluice.nodes.agent.tool.data;

import dev.sluice.flow.Node;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.LocalName;
import dev.sluice.nodes.data.PersistObjects;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Binding;
import java.util.stream.Stream;

/** Mistakes in how a tool's data source is filled and saved. Each gives a run that succeeds, and does the wrong thing. */
record DataSourceWarnings(ToolOnDataSource tool, Check check) {
    void report() {
        boolean changes = tool.changes();
        if (Named.find(check.context().action().dataSources(), name())
                .filter(source -> !source.input())
                .isEmpty()) return;
        if (changes && !tool.has("PERSIST") && parts().noneMatch(this::saves) && later().noneMatch(this::mentions))
            warn("Nothing saves what the agent changes in %s. Tick persist, or add a Persist objects node.");
        // This tool is one of those that name it.
        if (!changes && !tool.queries() && parts().filter(this::names).limit(2).count() == 1)
            warn("Nothing fills %s, so the agent finds it empty. "
                    + (tool instanceof DataSourceTool
                            ? "Tick query, or add a Read objects node."
                            : "Add a Read objects node, or make it an input."));
    }

    private String name() {
        return tool.dataSource().name();
    }

    private void warn(String about) {
        check.warning(tool, about.formatted(name()));
    }

    private Stream<Object> parts() {
        return Node.enabledParts(check.context().action());
    }

    private Stream<Object> later() {
        return parts().dropWhile(part -> !part.equals(tool))
                .skip(Node.enabledParts(tool).count());
    }

    private boolean saves(Object part) {
        return switch (part) {
            case PersistObjects node -> node.dataSources().contains(tool.dataSource());
            case ToolOnDataSource other -> other.dataSource().equals(tool.dataSource()) && other.has("PERSIST");
            default -> false;
        };
    }

    private boolean names(Object part) {
        return part instanceof LocalName local && local.name().equals(name());
    }

    /** A data source that is used later may be meant for that use, and not for saving. Code can name it inside any string. */
    private boolean mentions(Object part) {
        return names(part)
                || ((part instanceof Binding<?> || part instanceof String)
                        && part.toString().contains(name()));
    }
}
