package dev.sluice.flow.setting;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import java.util.Optional;

/** A node or tool that calls one action, whose params and result the designer can then offer. */
public interface CallsAction {
    Optional<Action> called(FlowContext context);
}
