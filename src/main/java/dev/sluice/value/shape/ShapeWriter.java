package dev.sluice.value.shape;

import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes a record in its one spelling: settings in the order they are declared, and none that is at its default. */
public final class ShapeWriter {
    private ShapeWriter() {}

    public static JsonNode write(Object value) {
        return switch (value) {
            case JsonNode json -> json;
            case Binding<?> binding -> binding.template();
            case Enum<?> constant -> Json.of(constant.toString());
            case List<?> list ->
                Json.array().addAll(list.stream().map(ShapeWriter::write).toList());
            case Map<?, ?> map -> {
                ObjectNode object = Json.object();
                map.forEach((key, entry) -> object.set(key.toString(), write(entry)));
                yield object;
            }
            // Callers change what they get for a record, and this one is part of the document that it was read from.
            case UnknownKind unknown -> unknown.json().deepCopy();
            case java.lang.Record record -> record(record);
            default -> Json.of(value);
        };
    }

    private static JsonNode record(Object record) {
        if (record.getClass().isAnnotationPresent(Inline.class))
            return write(Shapes.parts(record).getFirst());
        ObjectNode object = Json.object();
        Kind kind = record.getClass().getAnnotation(Kind.class);
        if (kind != null) object.put("type", kind.name());
        for (Setting setting : Shapes.settings(record.getClass())) {
            Object value = setting.valueIn(record);
            if (value == null) continue;
            JsonNode json = write(value);
            if (setting.isFlat()) object.setAll(json.asObject());
            else if (setting.fallback() == null || !Json.same(json, setting.fallback()))
                object.set(setting.key(), json);
        }
        JsonNode only = object.size() == 1 ? object.iterator().next() : object;
        return new Shape.Group(record.getClass()).briefs().contains(only.stringValue("")) ? only : object;
    }
}
