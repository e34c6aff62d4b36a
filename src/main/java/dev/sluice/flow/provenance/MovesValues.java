package dev.sluice.flow.provenance;

import dev.sluice.value.PluginApi;

/**
 * A node or tool that says where the values of its settings go. Without this, what a node puts into a variable counts as outside text, and as
 * made from all of its bindings.
 */
@PluginApi
public interface MovesValues {
    void describe(DataFlow flow);
}
