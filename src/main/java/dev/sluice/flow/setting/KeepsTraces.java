package dev.sluice.flow.setting;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.value.shape.Shapes;
import java.util.Optional;

/** An agent's conversation, whose messages may hold the results of its tool calls. */
public interface KeepsTraces extends UsesDataSource {
    /** Whether the agent adds its own messages. */
    boolean append();

    /** The name of the property that has them. */
    Optional<String> trace(FlowContext context);

    /**
     * Whether an agent of that flow keeps its traces in the property. Traces hold whole tool results, which may include properties that are
     * hidden now.
     */
    static boolean areIn(Property property, DataClass dataClass, FlowContext context) {
        return context.flow().actions().stream().anyMatch(action -> {
            FlowContext in = FlowContext.of(context.catalog(), context.version(), action);
            return Shapes.all(KeepsTraces.class, action)
                    .anyMatch(history -> in.classOf(history.dataSource().name()).equals(Optional.of(dataClass))
                            && history.trace(in).equals(Optional.of(property.name())));
        });
    }
}
