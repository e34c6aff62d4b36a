package dev.sluice.flow.setting;

import dev.sluice.flow.FlowContext;
import dev.sluice.value.PluginApi;

/** A part of a flow whose settings may see more names than there are around it. */
@PluginApi
public interface AddsNames {
    /** The names in scope in one of its settings. */
    default FlowContext contextOf(String setting, FlowContext outer) {
        return outer;
    }
}
