package dev.sluice.catalog.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.SecretRef;
import dev.sluice.flow.setting.Sent;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.PlainSchema;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLAnchorReplayingFactory;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** An OpenAPI 3 document, as far as it takes to call its operations. Nothing that it refers to is fetched. */
public final class OpenApi {
    public static final int MAX_MB = 64;
    private static final int MAX_CHOSEN = 128;
    private static final YAMLMapper YAML = new YAMLMapper(new YAMLAnchorReplayingFactory(YAMLFactory.builder()
            .loadSettings(LoadSettings.builder().setCodePointLimit(MAX_MB << 20).build())
            .build()));

    /**
     * @param name that of its action
     * @param unsupported why it can't be imported, if it can't
     */
    public record Operation(
            String name,
            HttpTool.Method method,
            String path,
            String summary,
            @Nullable String unsupported) implements Named {}

    public record Choice(
            @Help("The new flow's.") @Name String name,
            @Help("By the names that their actions get.") List<String> operations,

            @Help("Left out, it is the document's first server.") @Nullable
            String baseUrl,

            @Help("Sent as the document's security scheme says.") @Nullable
            SecretRef secret,

            @Help("Roles that may call the actions. Admins always may.")
            List<String> runBy) {}

    private final JsonNode root;
    private final List<Operation> operations = new ArrayList<>();

    public OpenApi(byte[] document) {
        root = parse(new String(document, UTF_8).replaceFirst("^\uFEFF", ""));
        if (!Json.spliced(root.path("openapi")).startsWith("3"))
            throw Failure.validation(
                    root.has("swagger")
                            ? "This is Swagger 2. Convert it to OpenAPI 3 first."
                            : "This is no OpenAPI 3 document: it has no openapi: 3.x at its top.");
        Set<String> names = new HashSet<>();
        for (String path : root.path("paths").propertyNames()) {
            for (HttpTool.Method method : HttpTool.Method.values()) {
                JsonNode described = described(path, method);
                if (!described.isObject() || !path.startsWith("/")) continue;
                String name = HttpTool.nameFor(
                        described.path("operationId").stringValue(method.name().toLowerCase(Locale.ROOT) + path),
                        List.of());
                if (names.contains(Texts.fold(name))) name = Names.unused(name, names);
                names.add(Texts.fold(name));
                operations.add(new Operation(
                        name,
                        method,
                        path,
                        Texts.shorten(described.path("summary").stringValue(""), 200),
                        unsupported(path, described)));
            }
        }
        if (operations.isEmpty()) throw Failure.validation("This document has no operations under paths.");
    }

    private static JsonNode parse(String text) {
        try {
            return text.stripLeading().startsWith("{") ? Json.parse(text) : YAML.readTree(text);
        } catch (JacksonException e) {
            throw new Failure(
                    Failure.MALFORMED, "This is neither JSON nor YAML: " + Texts.shorten(e.getOriginalMessage(), 300));
        }
    }

    public List<Operation> operations() {
        return operations;
    }

    public String suggestedName() {
        return HttpTool.nameFor(
                Texts.head(root.at("/info/title").stringValue("api").toLowerCase(Locale.ROOT), 30), List.of());
    }

    /** Empty if the document doesn't say. */
    public String baseUrl() {
        return serverOf(root);
    }

    private static String serverOf(JsonNode owner) {
        JsonNode server = owner.at("/servers/0");
        String url = server.path("url").stringValue("");
        for (Map.Entry<String, JsonNode> variable : server.path("variables").properties())
            url = url.replace(
                    "{" + variable.getKey() + "}",
                    Json.spliced(variable.getValue().path("default")));
        return url;
    }

    private JsonNode followed(JsonNode value) {
        return PlainSchema.followed(value, root);
    }

    private JsonNode item(String path) {
        return followed(root.path("paths").path(path));
    }

    private JsonNode described(String path, HttpTool.Method method) {
        return item(path).path(method.name().toLowerCase(Locale.ROOT));
    }

    /** An operation's own take the place of its path's. */
    private Collection<JsonNode> parameters(String path, JsonNode operation) {
        Map<List<JsonNode>, JsonNode> all = new LinkedHashMap<>();
        Stream.of(item(path), operation)
                .flatMap(owner -> owner.path("parameters").valueStream())
                .map(this::followed)
                .forEach(one -> all.put(List.of(one.path("in"), one.path("name")), one));
        return all.values();
    }

    private Optional<String> bodyType(JsonNode operation) {
        Collection<String> types =
                followed(operation.path("requestBody")).path("content").propertyNames();
        return Stream.of("application/(.+\\+)?json.*", "\\*/\\*", "application/x-www-form-urlencoded.*", "text/.+")
                .flatMap(wanted -> types.stream().filter(type -> type.matches(wanted)))
                .findFirst();
    }

    private boolean canSend(JsonNode parameter) {
        return parameter.path("in").stringValue("").matches("path|query|header")
                && parameter.path("name").isString()
                && !followed(parameter.path("schema"))
                        .path("type")
                        .stringValue("")
                        .equals("object")
                && !parameter.path("style").stringValue("").matches("deepObject|matrix|label");
    }

    private @Nullable String unsupported(String path, JsonNode operation) {
        JsonNode body = followed(operation.path("requestBody"));
        if (parameters(path, operation).stream().anyMatch(JsonNode::isMissingNode)
                || (operation.has("requestBody") && body.isMissingNode()))
            return "It refers to another file. Bundle the document into one.";
        if (!body.path("content").isEmpty() && bodyType(operation).isEmpty())
            return "Its body is %s."
                    .formatted(String.join(" or ", body.path("content").propertyNames()));
        return parameters(path, operation).stream()
                .filter(one -> one.path("required").booleanValue(false) && !canSend(one))
                .findFirst()
                .map(one -> "Its parameter %s is a cookie or an object.".formatted(Json.spliced(one.path("name"))))
                .orElse(null);
    }

    /** A flow with an action for each chosen operation. */
    public JsonNode flow(Choice choice) {
        if (choice.operations().isEmpty() || choice.operations().size() > MAX_CHOSEN)
            throw Failure.validation(
                    "Choose 1 to %d operations, which is as many as a model takes.".formatted(MAX_CHOSEN));
        ObjectNode flow = Json.object()
                .put("name", choice.name())
                .put("description", Texts.shorten(root.at("/info/title").stringValue(choice.name()), 200));
        for (String name : new LinkedHashSet<>(choice.operations())) {
            Operation operation = Named.find(operations, name)
                    .orElseThrow(() ->
                            Failure.validation("There is no operation %s.".formatted(Json.quoted(Json.of(name)))));
            if (operation.unsupported() != null)
                throw Failure.validation("%s can't be imported. %s".formatted(name, operation.unsupported()));
            flow.withArrayProperty("actions")
                    .add(tool(operation, choice).action().without("private").set("runBy", Json.of(choice.runBy())));
        }
        return flow;
    }

    private HttpTool tool(Operation operation, Choice choice) {
        JsonNode described = described(operation.path(), operation.method());
        String base = choice.baseUrl() != null
                ? choice.baseUrl()
                : Stream.of(described, item(operation.path()), root)
                        .map(OpenApi::serverOf)
                        .filter(url -> !url.isEmpty())
                        .findFirst()
                        .orElse("");
        if (!base.matches("(?i)https?://[^{}]+"))
            throw Failure.validation(
                    "The document names no whole address for its server, so give a baseUrl such as https://api.example.com/v1.");
        HttpTool.ApiKey key = choice.secret() == null ? null : key(described, choice.secret());
        List<HttpTool.Input> inputs = new ArrayList<>(parameters(operation.path(), described).stream()
                .filter(this::canSend)
                // OpenAPI has these three headers ignored as parameters.
                .filter(one -> !(one.path("in").stringValue().equals("header")
                        && one.path("name").stringValue().matches("(?i)accept|content-type|authorization")))
                .filter(one -> key == null || !one.path("name").stringValue().equalsIgnoreCase(key.name()))
                .map(this::input)
                .toList());
        Optional<String> type = bodyType(described);
        type.flatMap(media -> body(followed(described.path("requestBody")), media))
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
        return Sent.texts(schema.path("type")).anyMatch(type::equals);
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
                .map(name -> followed(schemes.path(name)))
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
