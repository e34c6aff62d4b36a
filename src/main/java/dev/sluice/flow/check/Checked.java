package dev.sluice.flow.check;

import dev.sluice.value.PluginApi;

/** A node, tool or setting that has rules beyond its shape. It may be half filled in, with blanks for what is missing. */
@PluginApi
public interface Checked {
    /** Called on each save of a draft, and before publishing. It must be quick and call nothing outside. */
    void check(Check check);
}
