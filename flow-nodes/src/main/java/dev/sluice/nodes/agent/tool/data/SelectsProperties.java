package dev.sluice.nodes.agent.tool.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.value.Named;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A part of a tool that shows a model some properties of one class. */
public interface SelectsProperties {
    @Nullable
    SelectedProperties properties();

    /** Its like in this node, as the flow was last saved. */
    Stream<? extends SelectsProperties> savedInThisNode(Check check);

    /** What it may have been when the flow was last saved. Each has a selection. */
    List<? extends SelectsProperties> forerunners(Check check);

    default List<String> selected() {
        SelectedProperties properties = properties();
        return properties == null ? List.of() : Named.names(properties.names());
    }

    default boolean showsId(DataClass dataClass) {
        return dataClass.definition().showsId(selected());
    }
}
