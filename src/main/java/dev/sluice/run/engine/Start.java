package dev.sluice.run.engine;

import dev.sluice.access.User;
import dev.sluice.flow.Context;
import dev.sluice.flow.Origin;
import dev.sluice.flow.local.Handover;

/** What a run is started with. */
public record Start(User account, Context context, Handover params, Origin origin) {}
