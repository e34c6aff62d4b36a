package dev.sluice.run.interpreter;

import dev.sluice.access.User;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.local.Arguments;

/** What a run is started with. */
public record RunInput(User account, FlowContext context, Arguments params, RunOrigin origin) {}
