package dev.sluice.flow.setting;

import dev.sluice.flow.Context;

/** A part of a flow whose settings may see more names than there are around it. */
public interface AddsNames {
    /** The names in scope in one of its settings. */
    default Context contextOf(String setting, Context outer) {
        return outer;
    }
}
