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

/** A value that the caller gives. */
public record Param(
        @Name String name,
        @Nullable String label,

        @Help("Agents read this when the action is one of their tools.") @EditedAs(Control.TEXT_AREA) @Nullable
        String description,

        Type type,
        boolean list,
        @VisibleWhen(setting = "type", is = "enum") List<String> values,

        @Key("class") @VisibleWhen(setting = "type", is = "reference") @EditedAs(Control.CLASS_PICKER) @Nullable
        String objectClass,

        @Range(max = 100) @VisibleWhen(setting = "type", is = "decimal") @Nullable
        Integer scale,

        @VisibleWhen(setting = "type", is = "json") @EditedAs(Control.TEXT_AREA) @Nullable
        JsonNode schema,

        boolean required,

        @Key("default") @EditedAs(Control.DECLARED_VALUE) @Nullable
        JsonNode defaultValue,

        @Help("It carries text that the caller didn't write, such as a forwarded mail. It then vouches for nothing.")
        boolean untrusted,

        @Help(
                "It says where something goes or what is destroyed. Once an agent has read outside text, its value must be vouched for. One that reaches a recipient or a host is a target without this.")
        boolean target)
        implements Typed {

    /** Whether a caller has to give it. */
    public boolean isNeeded() {
        return required && defaultValue == null;
    }
}
