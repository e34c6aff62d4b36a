package dev.sluice.value;

import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.List;
import java.util.regex.PatternSyntaxException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Users' own JSON Schemas (2020-12). */
public final class JsonSchemas {
    private static final SpecificationVersion VERSION = SpecificationVersion.DRAFT_2020_12;
    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(VERSION);
    private static final LoadingCache<JsonNode, Schema> COMPILED =
            Caffeine.newBuilder().maximumSize(1_000).build(JsonSchemas::compile);

    private JsonSchemas() {}

    /** Throws unless this is a valid schema that refers to nothing outside itself. */
    public static void check(JsonNode schema) {
        var _ = COMPILED.get(schema);
    }

    public static JsonNode require(JsonNode schema, JsonNode value) {
        List<Error> errors;
        try {
            errors = COMPILED.get(schema).validate(value);
        } catch (StackOverflowError _) {
            throw Failure.validation("has a schema that refers to itself without end");
        }
        if (!errors.isEmpty()) throw Failure.validation("must match its schema: " + describe(errors));
        return value;
    }

    /**
     * Rewrites a schema so that every provider accepts it in a tool's definition. OpenAI refuses an array without items, and a reference would
     * be looked up from the definition's root, so a schema that has one is cut down to its type.
     */
    static ObjectNode portable(ObjectNode schema) {
        ObjectNode copy = schema.deepCopy();
        if (copy.findValue("$ref") != null) copy.retain("type", "description");
        addItems(copy);
        return copy;
    }

    private static void addItems(JsonNode part) {
        part.forEach(JsonSchemas::addItems);
        if (part.path("type").stringValue("").equals("array")) part.asObject().putIfAbsent("items", Json.object());
    }

    private static Schema compile(JsonNode schema) {
        List<Error> errors =
                REGISTRY.getSchema(SchemaLocation.of(VERSION.getDialectId())).validate(schema);
        if (!errors.isEmpty()) throw Failure.validation("This is not a valid JSON Schema: " + describe(errors));
        for (String keyword : List.of("$ref", "$dynamicRef")) {
            for (JsonNode target : schema.findValues(keyword)) {
                if (target.isString() && !target.stringValue().startsWith("#")) {
                    throw Failure.validation(
                            "A schema can refer only to parts of itself, not to " + Json.quoted(target));
                }
            }
        }
        try {
            Schema compiled = REGISTRY.getSchema(schema);
            compiled.initializeValidators();
            return compiled;
        } catch (SchemaException | PatternSyntaxException e) {
            throw Failure.validation("This is not a valid JSON Schema: " + e.getMessage());
        }
    }

    private static String describe(List<Error> errors) {
        return errors.stream()
                .limit(5)
                .map(error -> (error.getInstanceLocation() + " " + error.getMessage()).strip())
                .collect(joining("; "));
    }
}
