package dev.sluice.api.openapi;

import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Flow;
import dev.sluice.model.Model;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON Schema of a bundle, for editors. Unlike the API's description, it refuses a key that Sluice would refuse. */
public final class BundleSchema extends ApiSchemas {
    /** Of ASCII, only letters, digits and _. Not every validator knows Unicode's classes of letters. */
    private static final String NAME = "^[^\\x00-@\\x5B-`{-\\x7F][^\\x00-/:-@\\x5B-\\x5E`{-\\x7F]{0,63}$";

    private final Predicate<Class<?>> wanted;

    private BundleSchema(Predicate<Class<?>> wanted) {
        this.wanted = wanted;
    }

    /** @param wanted which types of node, tool and trigger it has */
    public static JsonNode of(Predicate<Class<?>> wanted) {
        var schemas = new BundleSchema(wanted);
        ObjectNode root = Json.object()
                .put("$schema", "https://json-schema.org/draft/2020-12/schema")
                .put("title", "Sluice bundle");
        root.setAll(schemas.object(Bundle.class, Shapes.settings(Bundle.class)));
        return root.set("$defs", schemas.components());
    }

    @Override
    String componentsAt() {
        return "#/$defs/";
    }

    @Override
    ObjectNode of(Shape shape) {
        ObjectNode schema = super.of(shape);
        return shape instanceof Shape.Text text && text.isName() ? schema.put("pattern", NAME) : schema;
    }

    @Override
    ObjectNode oneOf(Shape.OneOf family) {
        return byType(family, List.of());
    }

    /**
     * So that an editor reports a mistake once, and not against every kind.
     *
     * @param common the settings that stand beside each kind's own
     */
    private ObjectNode byType(Shape.OneOf family, List<Setting> common) {
        ObjectNode schema = typed("object").set("required", Json.array().add("type"));
        ArrayNode types = schema.putObject("properties").putObject("type").putArray("enum");
        new TreeMap<>(family.kinds()).forEach((name, kind) -> {
            if (!wanted.test(kind)) return;
            types.add(name);
            ObjectNode one = schema.withArrayProperty("allOf").addObject();
            one.putObject("if")
                    .set("required", Json.array().add("type"))
                    .putObject("properties")
                    .putObject("type")
                    .put("const", name);
            one.set(
                    "then",
                    object(
                            kind,
                            Stream.concat(common.stream(), family.settingsOf(kind).stream())
                                    .toList()));
        });
        return schema;
    }

    @Override
    ObjectNode object(Class<?> type, List<Setting> settings) {
        for (Setting setting : settings) {
            if (setting.isFlat() && setting.shape() instanceof Shape.OneOf family)
                return byType(
                        family,
                        settings.stream().filter(other -> !other.isFlat()).toList());
        }
        ObjectNode schema = super.object(type, settings).put("additionalProperties", false);
        ObjectNode properties = schema.withObjectProperty("properties");
        // In a folder, each of these is a file.
        if (List.of(Flow.class, ObjectClass.class, Model.class).contains(type))
            properties.set("$schema", typed("string"));
        if (type == Flow.class) properties.set("tests", of(new Shape.ListOf(new Shape.Group(KeptTest.class))));
        return schema;
    }
}
