package dev.sluice.flow;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A set of actions that are published together. */
public record Flow(
        @Name String name,
        @Nullable String label,
        @Nullable String description,
        @Nullable String renamedFrom,
        @Help("Roles that may change it and run its draft.") List<String> editors,
        @Help("Roles that may open it.") List<String> viewers,
        List<Action> actions)
        implements Named, Checked {

    @Override
    public void check(Check check) {
        check.unique(actions, "an action");
    }
}
