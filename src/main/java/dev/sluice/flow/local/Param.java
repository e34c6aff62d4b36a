package dev.sluice.flow.local;

import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A value that the caller gives. */
public record Param(
        @Name String name,
        @Nullable String label,

        @Help("Agents read this when the action is one of their tools.") @Nullable
        String description,

        Type type,
        boolean list,
        List<String> values,
        @Key("class") @Nullable String objectClass,
        @Range(max = 100) @Nullable Integer scale,
        @Nullable JsonNode schema,
        boolean required,
        @Key("default") @Nullable JsonNode defaultValue)
        implements Typed {

    /** Whether a caller has to give it. */
    public boolean isNeeded() {
        return required && defaultValue == null;
    }
}
