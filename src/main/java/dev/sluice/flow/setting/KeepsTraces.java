package dev.sluice.flow.setting;

import dev.sluice.flow.Context;
import java.util.Optional;

/** An agent's conversation, whose messages may hold the results of its tool calls. */
public interface KeepsTraces extends OnDataSource {
    /** The name of the property that has them. */
    Optional<String> trace(Context context);
}
