package dev.sluice.api.openapi;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.catalog.Bundle;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Page;
import dev.sluice.value.SchemaName;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** JSON Schemas of request and response bodies. Each record is described once, as a named component, and referred to from then on. */
class ApiSchemas {
    private record Described(Class<?> type, boolean asSettings) {}

    private final Map<Described, String> names = new HashMap<>();
    private final ObjectNode components = Json.object();

    ObjectNode components() {
        return components;
    }

    /** The schema of a request body, which is read as settings are. */
    ObjectNode taken(Class<?> type) {
        return type == JsonNode.class ? Json.object() : of(new Shape.Group(type));
    }

    ObjectNode of(Shape shape) {
        return switch (shape) {
            case Shape.Text _ -> typed("string");
            case Shape.Flag _ -> typed("boolean");
            case Shape.Anything _ -> Json.object();
            case Shape.Numeric(boolean whole, Range range) -> {
                ObjectNode number = typed(whole ? "integer" : "number");
                if (range != null)
                    number.put(range.aboveMin() ? "exclusiveMinimum" : "minimum", (long) range.min())
                            .put("maximum", (long) range.max());
                yield number;
            }
            case Shape.Choice choice ->
                typed("string").set("enum", Json.of(choice.options().keySet()));
            case Shape.ListOf list -> typed("array").set("items", of(list.item()));
            case Shape.MapOf map -> typed("object").set("additionalProperties", of(map.value()));
            case Shape.Bound bound ->
                bound.resolved() instanceof Shape.Text || bound.resolved() instanceof Shape.Anything
                        ? of(bound.resolved())
                        : anyOf(of(bound.resolved()), typed("string").put("pattern", "\\{\\{"));
            case Shape.OneOf family -> named(new Described(family.family(), true), () -> oneOf(family));
            case Shape.Group group
            when !group.briefs().isEmpty() ->
                anyOf(typed("string").set("enum", Json.of(group.briefs())), settings(group));
            case Shape.Group group ->
                group.isInline()
                        ? of(group.settings().getFirst().shape())
                        : named(new Described(group.type(), true), () -> settings(group));
        };
    }

    ObjectNode oneOf(Shape.OneOf family) {
        return Json.object()
                .set(
                        "oneOf",
                        Json.of(family.records().stream()
                                .map(record -> taken(record.type()))
                                .toList()));
    }

    /** Where the document has the {@link #components}. */
    String componentsAt() {
        return "#/components/schemas/";
    }

    private ObjectNode settings(Shape.Group group) {
        return object(group.type(), group.settings());
    }

    ObjectNode object(Class<?> type, List<Setting> settings) {
        ObjectNode schema = typed("object");
        ObjectNode properties = schema.putObject("properties");
        Kind kind = type.getAnnotation(Kind.class);
        if (kind != null) {
            properties.set("type", typed("string").put("const", kind.name()));
            schema.put("description", kind.help()).withArrayProperty("required").add("type");
        }
        for (Setting setting : settings) {
            ObjectNode one = of(setting.shape());
            if (setting.isFlat()) {
                schema.withArrayProperty("allOf").add(one);
                continue;
            }
            if (!setting.help().isEmpty()) one.put("description", setting.help());
            if (setting.fallback() != null && setting.fallback().isValueNode()) one.set("default", setting.fallback());
            if (setting.required()) schema.withArrayProperty("required").add(setting.key());
            properties.set(setting.key(), one);
        }
        return schema;
    }

    /** The schema of a response body, which Jackson writes. */
    ObjectNode given(Type type) {
        if (type instanceof ParameterizedType generic) {
            ObjectNode inner = given(generic.getActualTypeArguments()[generic.getActualTypeArguments().length - 1]);
            if (generic.getRawType() == Map.class) return typed("object").set("additionalProperties", inner);
            ObjectNode list = typed("array").set("items", inner);
            return generic.getRawType() == Page.class
                    ? typed("object")
                            .set(
                                    "properties",
                                    Json.object().set("items", list).set("next", anyOf(typed("string"), typed("null"))))
                    : list;
        }
        if (!(type instanceof Class<?> plain) || JsonNode.class.isAssignableFrom(plain)) return Json.object();
        if (plain == Bundle.class) return taken(plain);
        if (plain.isEnum()) return typed("string").set("enum", Json.of(plain.getEnumConstants()));
        if (plain.isRecord()) return named(new Described(plain, false), () -> components(plain));
        Class<?> boxed = org.springframework.util.ClassUtils.resolvePrimitiveIfNecessary(plain);
        if (Number.class.isAssignableFrom(boxed))
            return typed(boxed == Integer.class || boxed == Long.class ? "integer" : "number");
        if (plain == Instant.class || plain == UUID.class)
            return typed("string").put("format", plain == UUID.class ? "uuid" : "date-time");
        return boxed == Boolean.class ? typed("boolean") : plain == String.class ? typed("string") : Json.object();
    }

    private ObjectNode components(Class<?> record) {
        ObjectNode schema = typed("object");
        ObjectNode properties = schema.putObject("properties");
        for (RecordComponent component : record.getRecordComponents()) {
            if (component.getAccessor().isAnnotationPresent(JsonIgnore.class)) continue;
            JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
            ObjectNode one = given(component.getGenericType());
            properties.set(
                    renamed == null ? component.getName() : renamed.value(),
                    component.getAnnotatedType().isAnnotationPresent(Nullable.class) && !one.isEmpty()
                            ? anyOf(one, typed("null"))
                            : one);
        }
        return schema;
    }

    private ObjectNode named(Described described, Supplier<ObjectNode> describe) {
        String name = names.get(described);
        if (name == null) {
            Class<?> outer = described.type().getEnclosingClass();
            name = Names.unused(
                    (outer == null ? "" : nameOf(outer).replaceFirst("(Routes|s)$", "")) + nameOf(described.type()),
                    names.values());
            // Register the name first, as the type may contain itself.
            names.put(described, name);
            components.set(name, describe.get());
        }
        return Json.object().put("$ref", componentsAt() + name);
    }

    private static String nameOf(Class<?> type) {
        SchemaName kept = type.getAnnotation(SchemaName.class);
        return kept == null ? type.getSimpleName() : kept.value();
    }

    private static ObjectNode anyOf(JsonNode one, JsonNode other) {
        return Json.object().set("anyOf", Json.array().add(one).add(other));
    }

    static ObjectNode typed(String type) {
        return Json.object().put("type", type);
    }
}
