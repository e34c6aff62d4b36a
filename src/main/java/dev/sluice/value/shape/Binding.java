package dev.sluice.value.shape;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PluginApi;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A setting whose JSON may hold {@code {{ expressions }}} at any depth. A step resolves it, and the outcome must have
 * the setting's shape.
 *
 * @param setting its key, for error messages
 */
@PluginApi(partly = true)
public record Binding<T>(JsonNode template, Shape shape, String setting) {

    /** Whether this very value is text with an expression in it. */
    public static boolean isBound(JsonNode value) {
        return value.isString() && value.stringValue().contains("{{");
    }

    /** Whether there is such text in it at any depth. */
    public static boolean isIn(JsonNode value) {
        return isBound(value) || value.valueStream().anyMatch(Binding::isIn);
    }

    /** Turns what the template resolved to into the setting's value. */
    @SuppressWarnings("unchecked") // the shape was made from T
    public T accept(JsonNode resolved) {
        // Text takes any value, spelled as it would be beside other text.
        JsonNode value = shape instanceof Shape.Text ? Json.of(Json.spliced(resolved)) : resolved;
        var reader = new ShapeReader();
        Object read = reader.read(shape, value, "");
        List<Problem> problems = reader.problems().list();
        if (!problems.isEmpty()) {
            String code = shape instanceof Shape.Flag ? Failure.EXPRESSION : Failure.CONFIGURATION;
            String source = isBound(template) ? " It is %s.".formatted(Texts.shorten(toString(), 200)) : "";
            throw new Failure(code, "%s: %s%s".formatted(setting, problems.getFirst(), source));
        }
        return (T) read;
    }

    /** As the builder wrote it. */
    @Override
    public String toString() {
        return Json.spliced(template);
    }
}
