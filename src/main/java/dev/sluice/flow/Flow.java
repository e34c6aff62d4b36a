package dev.sluice.flow;

import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.value.Named;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A set of actions that are published together. */
public record Flow(
        @Name String name,
        @Nullable String label,
        @EditedAs(Control.TEXT_AREA) @Nullable String description,
        @EditedAs(Control.NONE) @Nullable String renamedFrom,
        @Help("Roles that may change it and run its draft.") List<String> editors,
        @Help("Roles that may open it.") List<String> viewers,
        List<Action> actions)
        implements Named, Checked {
    public static final int MAX_TRIGGERS = 1_000;

    @Override
    public void check(Check check) {
        check.unique(actions, "an action");
        List<Trigger> triggers =
                actions.stream().flatMap(action -> action.triggers().stream()).toList();
        if (triggers.size() > MAX_TRIGGERS)
            check.problem(this, "actions", "A flow can have at most %d triggers.".formatted(MAX_TRIGGERS));
        Set<String> ids = new HashSet<>();
        for (Trigger trigger : triggers) {
            String id = trigger.id();
            if (id != null && !Node.ID.matcher(id).matches())
                check.problem(trigger, "id", "An id is 1 to 64 letters, digits, _ or -.");
            else if (id != null && !ids.add(id))
                check.problem(
                        trigger,
                        "id",
                        "Another trigger in this flow has the id %s. Leave it out of the one that is new."
                                .formatted(id));
        }
    }
}
