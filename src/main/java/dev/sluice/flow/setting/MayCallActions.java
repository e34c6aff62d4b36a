package dev.sluice.flow.setting;

import dev.sluice.flow.FlowContext;
import java.util.stream.Stream;

/** A node or tool that can call other actions. */
public interface MayCallActions {
    /** Each of those that exist, at its start. */
    Stream<FlowContext> reached(FlowContext from);
}
