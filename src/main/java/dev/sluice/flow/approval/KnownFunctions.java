package dev.sluice.flow.approval;

import dev.sluice.flow.FlowContext;
import java.util.List;
import java.util.Optional;

/** A tool whose functions can be named before it runs, so that a rule for one that it lacks can be refused. */
public interface KnownFunctions {
    List<String> functions(FlowContext context);

    /** Empty if the tool's functions are known only at run time. */
    static Optional<List<String>> of(ListedTool tool, FlowContext context) {
        return tool.type() instanceof KnownFunctions known ? Optional.of(known.functions(context)) : Optional.empty();
    }
}
