package dev.sluice.catalog.httptool;

import static java.util.stream.Collectors.joining;

import dev.sluice.access.SecretRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PlainSchema;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes the HTTP tool that calls an operation of that document. */
record OperationTools(OpenApi api, JsonNode root) {
    HttpTool of(OpenApi.Operation operation, OpenApi.Choice choice) {
        JsonNode described = api.described(operation.path(), operation.method());
        String base = choice.baseUrl() != null
                ? choice.baseUrl()
                : Stream.of(described, api.item(operation.path()), root)
                        .map(OpenApi::serverOf)
                        .filter(url -> !url.isEmpty())
                        .findFirst()
                        .orElse("");
        if (!base.matches("(?i)https?://[^{}]+")
                && (choice.baseUrl() == null || HttpTool.envStartOf(base).isEmpty()))
            throw Failure.validation(
                    "The document names no whole address for its server, so give a baseUrl such as https://api.example.com/v1.");
        HttpTool.ApiKey key = choice.secret() == null ? null : key(described, choice.secret());
        List<HttpTool.Input> inputs = new ArrayList<>(api.parameters(operation.path(), described).stream()
                .filter(api::canSend)
                // OpenAPI has these three headers ignored as parameters.
                .filter(one -> !(one.path("in").stringValue().equals("header")
                        && one.path("name").stringValue().matches("(?i)accept|content-type|authorization")))
                .filter(one -> key == null || !one.path("name").stringValue().equalsIgnoreCase(key.name()))
                .map(this::input)
                .toList());
        Optional<String> type = api.bodyType(described);
        type.flatMap(media -> body(api.followed(described.path("requestBody")), media))
                .ifPresent(inputs::add);
        String words = Stream.of("summary", "description")
                .map(part -> described.path(part).stringValue("").strip())
                .filter(text -> !text.isEmpty())
                .distinct()
                .collect(joining("\n"));
        return new HttpTool(
                operation.name(),
                words.isEmpty() ? operation.method() + " " + operation.path() : Texts.shorten(words, 800),
                operation.method(),
                base.replaceFirst("/+$", "") + operation.path().replaceFirst("#.*", ""),
                inputs,
                type.filter(media -> !media.contains("*")).orElse(null),
                choice.connection(),
                choice.account(),
                key);
    }

    private HttpTool.Input input(JsonNode parameter) {
        ObjectNode schema = PlainSchema.of(parameter.path("schema"), root);
        HttpTool.Place place =
                HttpTool.Place.valueOf(parameter.path("in").stringValue().toUpperCase(Locale.ROOT));
        String style = parameter.path("style").stringValue("form");
        boolean isList = isA("array", schema);
        boolean repeats = isList
                && place == HttpTool.Place.QUERY
                && parameter.path("explode").booleanValue(style.equals("form"));
        JsonNode single = repeats ? schema.path("items") : schema;
        List<String> values = single.path("enum")
                        .valueStream()
                        .allMatch(value -> !value.stringValue("").isBlank())
                ? single.path("enum").valueStream().map(JsonNode::stringValue).toList()
                : List.of();
        boolean isEnum =
                !values.isEmpty() && values.stream().map(Texts::fold).distinct().count() == values.size();
        Type type = isEnum
                ? Type.ENUM
                : isA("integer", single)
                        ? Type.INTEGER
                        : isA("number", single) ? Type.DECIMAL : isA("boolean", single) ? Type.BOOLEAN : Type.STRING;
        String between =
                Map.of("spaceDelimited", "spaces", "pipeDelimited", "|").getOrDefault(style, "commas");
        String words = String.join(
                        " ",
                        Texts.shorten(parameter.path("description").stringValue(""), 300),
                        schema.path("description").stringValue(""),
                        isList && !repeats ? "Several have %s between them.".formatted(between) : "")
                .strip();
        return new HttpTool.Input(
                parameter.path("name").stringValue(),
                place,
                type,
                repeats,
                words.isEmpty() ? null : words,
                parameter.path("required").booleanValue(false),
                isEnum ? values : List.of(),
                null);
    }

    private static boolean isA(String type, JsonNode schema) {
        return HttpFields.texts(schema.path("type")).anyMatch(type::equals);
    }

    private Optional<HttpTool.Input> body(JsonNode body, String media) {
        ObjectNode schema = PlainSchema.of(body.path("content").path(media).path("schema"), root);
        boolean isRequired = body.path("required").booleanValue(false);
        boolean isText = media.startsWith("text/");
        boolean isForm = media.contains("form-urlencoded");
        if (isForm && !isRequired && !schema.has("properties")) return Optional.empty();
        return Optional.of(new HttpTool.Input(
                "body",
                HttpTool.Place.BODY,
                isText ? Type.STRING : Type.JSON,
                false,
                null,
                isRequired,
                List.of(),
                isText ? null : schema));
    }

    /** By the first scheme that the operation names, or else that the document has. Without any, as a bearer token. */
    private HttpTool.ApiKey key(JsonNode operation, SecretRef secret) {
        JsonNode schemes = root.at("/components/securitySchemes");
        JsonNode scheme = Stream.concat(
                        Stream.of(operation, root)
                                .flatMap(owner -> owner.path("security").valueStream()),
                        Stream.of(schemes))
                .flatMap(requirement -> requirement.propertyNames().stream())
                .map(name -> api.followed(schemes.path(name)))
                .findFirst()
                .orElse(Json.object());
        String name = scheme.path("name").stringValue("Authorization");
        return switch (scheme.path("type").stringValue("") + " "
                + scheme.path("in")
                        .stringValue(scheme.path("scheme").stringValue(""))
                        .toLowerCase(Locale.ROOT)) {
            case "apiKey query" -> new HttpTool.ApiKey(secret, name, "", true);
            case "apiKey header" -> new HttpTool.ApiKey(secret, name, "", false);
            case "apiKey cookie" -> new HttpTool.ApiKey(secret, "Cookie", name + "=", false);
            case "http basic" -> new HttpTool.ApiKey(secret, "Authorization", "Basic ", false);
            default -> new HttpTool.ApiKey(secret, "Authorization", "Bearer ", false);
        };
    }
}
