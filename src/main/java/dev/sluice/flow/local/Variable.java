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

/** A value that nodes can set. */
public record Variable(
        @Name String name,
        @Nullable String label,
        @Nullable String description,
        Type type,
        boolean list,
        List<String> values,
        @Key("class") @Nullable String objectClass,
        @Range(max = 100) @Nullable Integer scale,
        @Nullable JsonNode schema,
        @Key("default") @Nullable JsonNode defaultValue,
        boolean readOnly,

        @Help("Sends each change to whoever is following the run.")
        boolean streamable)
        implements Typed {
    public static Variable of(String name, Type type) {
        return new Variable(name, null, null, type, false, List.of(), null, null, null, null, false, false);
    }
}
