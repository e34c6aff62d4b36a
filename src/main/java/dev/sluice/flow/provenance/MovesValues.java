package dev.sluice.flow.provenance;

import dev.sluice.value.PluginApi;

/**
 * A node or tool that says where the values of its settings go. Without this, what a node puts into a variable counts as outside text, and as
 * made from all of its bindings.
 */
@PluginApi
public interface MovesValues {
    /** Called when a flow is checked, and before it first runs. It must say the same each time. */
    void describe(DataFlow flow);
}
