package dev.sluice.flow.setting;

import dev.sluice.value.PluginApi;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Inline;

/** Text of several lines, with bindings. */
@PluginApi
@Inline
public record Prompt(Binding<String> text) {
    @Override
    public String toString() {
        return text.toString();
    }
}
