package dev.sluice.flow.tool;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.approval.EditableValue;
import dev.sluice.flow.variable.Param;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PluginApi;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One argument of a {@link ToolFunction}.
 *
 * @param schema the argument's JSON Schema, with its description
 * @param settle gives a value, or null for none, as the tool will take it. Rules and approvers see that, and not the model's spelling
 * @param declared set if it stands for a param or a property
 */
@PluginApi(partly = true)
public record ToolArgument(
        String name,
        JsonNode schema,
        boolean required,
        UnaryOperator<JsonNode> settle,
        @Nullable Typed declared) {
    public ToolArgument(String name, JsonNode schema, boolean required, UnaryOperator<JsonNode> settle) {
        this(name, schema, required, settle, null);
    }

    /** An argument with any JSON Schema. Your function must check the value itself. */
    @PluginApi
    public static ToolArgument of(String name, ObjectNode schema, String description, boolean required) {
        return new ToolArgument(
                name,
                description.isBlank() ? schema : schema.put("description", description),
                required,
                UnaryOperator.identity());
    }

    public static ToolArgument text(String name, String description, boolean required) {
        return of(name, Json.object().put("type", "string"), description, required);
    }

    /** Text of up to that many characters, which is not blank. A number may stand for it. */
    @PluginApi
    public static ToolArgument text(String name, int longest, String description, boolean required) {
        return text(name, description, required).settling(value -> {
            String text = Json.spliced(value);
            if (text.isBlank() && !required) return Json.NULL;
            if (text.isBlank() || text.length() > longest)
                throw Failure.validation("%s must have 1 to %s.".formatted(name, Texts.count(longest, "character")));
            return Json.of(text);
        });
    }

    /** A whole number, which may be sent as text. */
    @PluginApi
    public static ToolArgument whole(String name, int least, int most, String description, boolean required) {
        ObjectNode schema =
                Json.object().put("type", "integer").put("minimum", least).put("maximum", most);
        return of(name, schema, description, required).settling(value -> {
            String text = Json.spliced(value).strip();
            if (text.isEmpty() && !required) return Json.NULL;
            if (!text.matches("\\d{1,10}") || Long.parseLong(text) < least || Long.parseLong(text) > most)
                throw Failure.validation("%s must be a whole number from %d to %d.".formatted(name, least, most));
            return Json.of(Integer.valueOf(text));
        });
    }

    /** One of a few words. */
    @PluginApi
    public static ToolArgument oneOf(String name, List<String> choices, String description, boolean required) {
        return of(name, Json.object().put("type", "string").set("enum", Json.of(choices)), description, required)
                .settling(value -> {
                    if (value.isNull() || choices.contains(value.stringValue(""))) return value;
                    throw Failure.validation(
                            "There is no %s %s. %s".formatted(name, Json.quoted(value), Texts.choices(choices)));
                });
    }

    public static ToolArgument of(Typed declared, boolean required) {
        String fallback =
                declared.initialValue().isNull() ? "" : " Default: %s.".formatted(Json.quoted(declared.initialValue()));
        return of(declared.name(), declared.valueType().jsonSchema(), (describe(declared) + fallback).strip(), required)
                .settling(value ->
                        value.isNull() ? declared.initialValue() : declared.accept(value, ValueType.Spelling.TEXT_TOO))
                .standingFor(declared);
    }

    /** For a value that stays as it is when left out, so that its default is beside the point. */
    public static ToolArgument change(Typed declared) {
        return of(
                        declared.name(),
                        declared.valueType().jsonSchema(),
                        describe(declared).strip(),
                        false)
                .settling(value -> declared.accept(value, ValueType.Spelling.TEXT_TOO))
                .standingFor(declared);
    }

    public ToolArgument settling(UnaryOperator<JsonNode> how) {
        return new ToolArgument(name, schema, required, how, declared);
    }

    private ToolArgument standingFor(Typed it) {
        return new ToolArgument(name, schema, required, settle, it);
    }

    /** As an approver is offered it. */
    public EditableValue editable() {
        return declared == null
                ? EditableValue.of(name, schema, required)
                : EditableValue.of(declared, declared instanceof Param param ? param.label() : null, required);
    }

    private static String describe(Typed declared) {
        String refers = declared.objectClass() == null ? "" : "The id of a %s. ".formatted(declared.objectClass());
        return refers + requireNonNullElse(declared.description(), "");
    }
}
