package dev.sluice.flow.variable;

import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.VisibleWhen;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A value that nodes can set. */
public record Variable(
        @Name String name,
        @Nullable String label,
        @EditedAs(Control.TEXT_AREA) @Nullable String description,
        Type type,
        boolean list,
        @VisibleWhen(setting = "type", is = "enum") List<String> values,

        @Key("class") @VisibleWhen(setting = "type", is = "reference") @EditedAs(Control.CLASS_PICKER) @Nullable
        String objectClass,

        @Range(max = 100) @VisibleWhen(setting = "type", is = "decimal") @Nullable
        Integer scale,

        @VisibleWhen(setting = "type", is = "json") @EditedAs(Control.TEXT_AREA) @Nullable
        JsonNode schema,

        @Key("default") @EditedAs(Control.DECLARED_VALUE) @Nullable
        JsonNode defaultValue,

        boolean readOnly,

        @Help("Sends each change to whoever is following the run.")
        boolean streamable)
        implements Typed {
    public static Variable of(String name, Type type) {
        return new Variable(name, null, null, type, false, List.of(), null, null, null, null, false, false);
    }
}
