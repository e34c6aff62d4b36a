package dev.sluice.catalog.httptool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.connect.Accounts;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.script.Code;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Names;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.EditedAs;
import dev.sluice.value.shape.EditedAs.Control;
import dev.sluice.value.shape.Heading;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Name;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.VisibleWhen;
import java.net.URLEncoder;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One request of a web API. What is stored is the action that it becomes, which is then edited like any other. */
public record HttpTool(
        @Help("What the model calls it, such as find_order.") @Name
        String name,

        @Help("Tells the model when to use it.") @EditedAs(Control.TEXT_AREA)
        String description,

        @Default("GET") Method method,

        @Help(
                "A part in braces, as in https://shop.example/orders/{id}, is filled by the model. It can begin with {{ $env.NAME }}.")
        String url,

        @Help("What else the model gives.") List<Input> params,

        @Help("Of the body. Left out, it is JSON.") @Nullable
        String contentType,

        @Heading("Sign-in") @Nullable ConnectionRef connection,

        @Help(AccountRef.HELP) @VisibleWhen(setting = "connection", isNot = "")
        AccountRef account,

        @Heading("Key") @Nullable ApiKey key) {

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");

    private static final Pattern FROM_ENV = Pattern.compile("(?s)(\\{\\{\\s*\\$env\\.[^\\s{}]+\\s*}})(/.*)?");

    public enum Method {
        GET,
        POST,
        PUT,
        PATCH,
        DELETE,
        HEAD,
        OPTIONS
    }

    public enum Place {
        QUERY,
        PATH,
        HEADER,
        FIELD,
        BODY;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record Input(
            @Help("As the API spells it.") String name,

            @Help("A field is one of the body's, and body is all of it.") @Default("query")
            Place in,

            @Default("string") Type type,
            boolean list,
            @EditedAs(Control.TEXT_AREA) @Nullable String description,
            boolean required,

            @Help("For an enum.") @VisibleWhen(setting = "type", is = "enum")
            List<String> values,

            @Help("For json.") @VisibleWhen(setting = "type", is = "json") @EditedAs(Control.TEXT_AREA) @Nullable
            JsonNode schema) {}

    public record ApiKey(
            SecretRef secret,

            @Help("The header's name, or the query parameter's.") @Default("Authorization")
            String name,

            @Default("Bearer ") String prefix,
            boolean inQuery) {}

    /** A name that JavaScript takes too, so not class or default, and that is not among those taken. */
    public static String nameFor(String spelled, Collection<String> taken) {
        String name = Texts.head(
                Normalizer.normalize(spelled, Normalizer.Form.NFC)
                        .replaceAll("[^\\p{L}\\p{Nd}]+", "_")
                        .replaceAll("^[\\p{Nd}_]+|_$", ""),
                58);
        return Names.unused(name.isEmpty() ? "value" : Code.takes(name) ? name : name + "_", taken);
    }

    /** The binding with which its address begins, if the installation gives the host. Otherwise it is empty. */
    static String envStartOf(String url) {
        Matcher start = FROM_ENV.matcher(url);
        return start.matches() ? start.group(1) : "";
    }

    private String afterEnvStart() {
        return url.substring(envStartOf(url).length());
    }

    /** With a required text for each part of the url that no param describes. */
    private List<Input> inputs() {
        Stream<Input> implied = PLACEHOLDER
                .matcher(afterEnvStart())
                .results()
                .map(found -> found.group(1))
                .distinct()
                .filter(part -> params.stream()
                        .noneMatch(input ->
                                input.in() == Place.PATH && input.name().equals(part)))
                .map(part -> new Input(part, Place.PATH, Type.STRING, false, null, true, List.of(), null));
        return Stream.concat(implied, params.stream()).toList();
    }

    public ObjectNode action() {
        if (envStartOf(url).isEmpty() && !url.matches("(?is)https?://[^/{}]+(/.*)?"))
            throw Failure.validationAt(
                    "/url", "An address starts with https:// or http:// and a host, which the model can't choose.");
        ObjectNode action =
                Json.object().put("name", name).put("description", description).put("private", true);
        ObjectNode http = Json.object()
                .put("id", "request")
                .put("type", "http")
                .put("method", method.name())
                .put("into", "response");
        List<String> names = new ArrayList<>(List.of("response", "result"));
        Map<String, String> inPath = new HashMap<>();
        List<String> fields = new ArrayList<>();
        for (Input input : inputs()) {
            String own = nameFor(input.name(), names);
            names.add(own);
            ObjectNode param = ShapeWriter.write(input)
                    .asObject()
                    .without("in")
                    .put("name", own)
                    .put("type", input.type().toString());
            action.withArrayProperty("params").add(input.in() == Place.PATH ? param.put("required", true) : param);
            String bound = "{{ %s }}".formatted(own);
            switch (input.in()) {
                case PATH -> inPath.put(input.name(), bound);
                case QUERY -> http.withObjectProperty("query").put(input.name(), bound);
                case HEADER -> http.withObjectProperty("headers").put(input.name(), bound);
                case FIELD -> fields.add("[%s, %s]".formatted(Json.text(input.name()), own));
                case BODY -> http.put("body", bound);
            }
        }
        // Many APIs take null to mean "clear it", which is not what leaving a field out means.
        if (!fields.isEmpty())
            http.put(
                    "body",
                    "{{ Object.fromEntries([%s].filter(([, value]) => value !== null)) }}"
                            .formatted(String.join(", ", fields)));
        if (http.has("body"))
            http.withObjectProperty("headers").put("Content-Type", requireNonNullElse(contentType, "application/json"));
        if (connection != null) http.put("connection", connection.name());
        if (!account.name().equals(Accounts.CALLER)) http.put("account", account.name());
        if (key != null)
            http.withObjectProperty(key.inQuery() ? "query" : "headers")
                    .putObject(key.name())
                    .put("secret", key.secret().name())
                    .put("prefix", key.prefix());
        http.put(
                "url",
                envStartOf(url)
                        + Pattern.compile(PLACEHOLDER + "|[{}]")
                                .matcher(afterEnvStart())
                                .replaceAll(found -> found.group(1) == null
                                        ? URLEncoder.encode(found.group(), UTF_8)
                                        : requireNonNull(inPath.get(found.group(1)))));
        // The API's own words on an error are what lets a model mend its call.
        action.setAll(Json.parse("""
                { "variables": [{ "name": "response", "type": "json" }, { "name": "result", "type": "json" }],
                  "nodes": [
                    { "id": "try", "type": "try", "nodes": [], "catch": [
                      { "id": "explain", "type": "throw", "code": "{{ $error.code }}", "message": "{{ $error.message }} {{ $error.details.body }}" }] },
                    { "id": "keep", "type": "setVariable", "variable": "result", "value": "{{ response.body }}" }],
                  "returns": ["result"] }""").asObject());
        action.at("/nodes/0/nodes").asArray().add(http);
        return action;
    }

    /**
     * Adds its action to a flow, and makes that a tool of the Agent node at that place.
     *
     * @return the tool's place
     */
    public String addTo(JsonNode flow, String agent) {
        if (!agent.startsWith("/")
                || !flow.at(agent).path("type").stringValue("").equals("agent"))
            throw Failure.validation("agent must be the place of an Agent node, such as /actions/0/nodes/0.");
        if (!Names.unused(
                        name,
                        flow.path("actions")
                                .valueStream()
                                .map(other -> other.path("name").stringValue(""))
                                .toList())
                .equals(name)) throw Failure.validation("Another action is already called %s.".formatted(name));
        JsonEdits.append(flow, "/actions", action());
        return JsonEdits.append(
                flow, agent + "/tools", Json.object().put("type", "action").put("action", name));
    }
}
