package dev.sluice.flow.guard;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.flow.Context;
import dev.sluice.flow.setting.AddsNames;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Looks at each call before it runs. One that can't be evaluated blocks. */
public record Rule(
        @Help(
                "Sees the action's names and $call: its name, its input, and the previous calls to this tool that were let through.")
        Binding<Boolean> when,

        @Help("block outranks ask, which asks a person. tag only marks the call in the run log.")
        Effect effect,

        @Help("What the model is told, what the person is asked, or the tag.") @Nullable
        Binding<String> message)
        implements AddsNames {
    public static final String CALL = "$call";

    public enum Effect {
        BLOCK,
        ASK,
        TAG;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public Context contextOf(String setting, Context outer) {
        return outer.adding(List.of(CALL), List.of(), List.of());
    }
}
