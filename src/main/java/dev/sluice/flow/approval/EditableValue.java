package dev.sluice.flow.approval;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A value that an approver may change: a variable, an argument of a call, or a property of the rows that a call saves. This is a stored format.
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record EditableValue(
        String name,
        String label,
        @Nullable String description,
        Type type,
        boolean list,
        List<String> values,
        @JsonProperty("class") @Nullable String objectClass,
        @Nullable Integer scale,
        @Nullable JsonNode schema,
        boolean required)
        implements Typed {
    public EditableValue {
        values = requireNonNullElse(values, List.of());
    }

    public static EditableValue of(Typed declared, @Nullable String label, boolean required) {
        return new EditableValue(
                declared.name(),
                requireNonNullElse(label, Texts.label(declared.name())),
                declared.description(),
                declared.type(),
                declared.list(),
                declared.values(),
                declared.objectClass(),
                declared.scale(),
                declared.schema(),
                required);
    }

    /** For an argument that has only a JSON Schema. Its tool checks whatever the schema asks beyond the type. */
    public static EditableValue of(String name, JsonNode schema, boolean required) {
        List<String> choices =
                schema.path("enum").valueStream().map(Json::spliced).toList();
        Type type = switch (schema.path("type").stringValue("")) {
            case "string" -> choices.isEmpty() ? Type.STRING : Type.ENUM;
            case "integer" -> Type.INTEGER;
            case "number" -> Type.DECIMAL;
            case "boolean" -> Type.BOOLEAN;
            default -> Type.JSON;
        };
        return new EditableValue(
                name,
                Texts.label(name),
                schema.path("description").stringValue(null),
                type,
                false,
                type == Type.ENUM ? choices : List.of(),
                null,
                null,
                null,
                required);
    }

    @Override
    public @Nullable JsonNode defaultValue() {
        return null;
    }
}
