package dev.sluice.flow.setting;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;
import java.util.List;
import java.util.Optional;

/** An action of the same flow. */
@Inline
public record ActionRef(String name) implements Ref {
    public Optional<Action> in(FlowContext context) {
        return Named.find(context.flow().actions(), name);
    }

    @Override
    public String noun() {
        return "action";
    }

    @Override
    public List<String> choices(Check check) {
        return Named.names(check.context().flow().actions());
    }

    /** A node or tool that calls one action, whose params and result the designer can then offer. */
    public interface CallsAction {
        Optional<Action> called(FlowContext context);
    }
}
