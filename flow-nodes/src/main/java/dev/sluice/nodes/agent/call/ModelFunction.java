package dev.sluice.nodes.agent.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.ResultTable;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.Locals;
import dev.sluice.model.ToolDefinition;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A tool's function as the model sees it, with its arguments under names that every provider accepts. */
public final class ModelFunction {
    /**
     * Labels by the prefix of a function's name. A longer prefix must come before any shorter one that it starts with. Those of
     * changes are not in the past tense, as they also show while a call waits for approval, and after it is denied.
     */
    private static final List<Map.Entry<String, String>> LABELS = List.of(
            Map.entry("list_files_", "Listed %s"),
            Map.entry("read_file_", "Read a file in %s"),
            Map.entry("create_file_", "Write a file in %s"),
            Map.entry("replace_file_", "Rewrite a file in %s"),
            Map.entry("update_file_", "Change a file in %s"),
            Map.entry("remove_file_", "Set aside a file in %s"),
            Map.entry("send_file_", "Sent a file from %s"),
            Map.entry("persist_files_", "Save %s"),
            Map.entry("search_", "Looked up %s"),
            Map.entry("query_", "Looked up %s"),
            Map.entry("aggregate_", "Summed up %s"),
            Map.entry("create_", "Add to %s"),
            Map.entry("update_", "Change %s"),
            Map.entry("remove_", "Set aside %s"),
            Map.entry("persist_", "Save %s"),
            Map.entry("get_param_", "Checked %s"),
            Map.entry("get_variable_", "Checked %s"),
            Map.entry("set_variable_", "Noted %s"));

    private static final Pattern SAFE_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]{0,63}");

    /** A call whose arguments are right, before any rule has seen it. */
    record CheckedCall(JsonNode given, @Nullable GuardedCall attempt) {}

    private final ToolFunction function;
    private final @Nullable ToolGuard guard;
    private final Map<String, ToolArgument> arguments = new LinkedHashMap<>();

    /** @param guard null for a tool that no builder listed */
    ModelFunction(ToolFunction function, @Nullable ToolGuard guard) {
        this.guard = guard;
        this.function = function;
        function.arguments()
                .forEach(argument -> arguments.put(safeName(argument.name(), arguments.keySet()), argument));
    }

    public ToolFunction function() {
        return function;
    }

    ToolDefinition definition(String name) {
        ObjectNode schema = Json.object().put("type", "object");
        ObjectNode properties = schema.putObject("properties");
        arguments.forEach((key, argument) -> {
            String description = argument.schema().path("description").stringValue("");
            properties.set(
                    key,
                    key.equals(argument.name())
                            ? argument.schema()
                            : argument.schema()
                                    .asObject()
                                    .deepCopy()
                                    .put("description", withOwnName(argument.name(), description)));
            if (argument.required()) schema.withArrayProperty("required").add(key);
        });
        return new ToolDefinition(
                name,
                name.equals(function.name())
                        ? function.description()
                        : withOwnName(function.name(), function.description()),
                schema);
    }

    /** Prompts and results use the builder's name, so the model has to be told it. */
    private static String withOwnName(String name, String description) {
        return (name + ". " + description).strip();
    }

    CheckedCall check(JsonNode input) {
        if (!input.isObject())
            throw Failure.validation("Its arguments must be one JSON object, not %s.".formatted(Json.quoted(input)));
        ObjectNode given = Json.object();
        input.forEachEntry((key, value) -> {
            ToolArgument argument = argument(key);
            given.set(argument.name(), unquoted(value, argument));
        });
        List<String> missing = arguments.entrySet().stream()
                .filter(named -> named.getValue().required()
                        && Json.isAbsent(given.path(named.getValue().name())))
                .map(Map.Entry::getKey)
                .toList();
        if (!missing.isEmpty())
            throw Failure.validation(
                    "%s %s required.".formatted(String.join(", ", missing), missing.size() == 1 ? "is" : "are"));
        return new CheckedCall(given, guard == null ? null : new GuardedCall(guard, CallValues.of(function, given)));
    }

    public boolean takes(String key) {
        return find(key).isPresent();
    }

    private Optional<ToolArgument> find(String key) {
        return Optional.ofNullable(arguments.get(key))
                .or(() -> arguments.values().stream()
                        .filter(argument -> argument.name().equals(key))
                        .findFirst());
    }

    private ToolArgument argument(String key) {
        return find(key)
                .orElseThrow(() -> Failure.validation(
                        "There is no argument %s. %s".formatted(Json.quoted(key), Texts.choices(arguments.keySet()))));
    }

    /** Small models often send a list or an object as its JSON text. */
    private static JsonNode unquoted(JsonNode value, ToolArgument argument) {
        if (!value.isString() || !argument.schema().path("type").stringValue("").matches("array|object")) return value;
        return Json.tryParse(value.stringValue()).orElse(value);
    }

    /** The name itself if every provider accepts it and it is free. Otherwise its ASCII part, plus a hash that tells it from similar names. */
    public static String safeName(String name, Set<String> taken) {
        if (SAFE_NAME.matcher(name).matches() && !taken.contains(name)) return name;
        String plain = Normalizer.normalize(name, Normalizer.Form.NFKD)
                .replaceAll("[^A-Za-z0-9_]", "")
                .replaceFirst("^\\d+", "");
        for (int n = 0; ; n++) {
            String hash = UUID.nameUUIDFromBytes((name + " " + n).getBytes(UTF_8))
                    .toString()
                    .substring(0, 6);
            String candidate = Texts.head(plain, 57) + "_" + hash;
            if (!taken.contains(candidate)) return candidate;
        }
    }

    @Nullable
    ResultTable forPerson(JsonNode input, JsonNode output) {
        return function.forPerson() == null
                ? null
                : function.forPerson().apply(input, output).orElse(null);
    }

    /** What a person in a chat is told of a call: a few words, and nothing of its input. */
    String label(FlowContext context) {
        if (function.label() != null) return function.label();
        return LABELS.stream()
                .filter(verb -> function.name().startsWith(verb.getKey()))
                .findFirst()
                .map(verb -> {
                    String name = function.name().substring(verb.getKey().length());
                    return verb.getValue()
                            .formatted(Named.find(context.locals().all(Locals::dataSources), name)
                                    .map(DataSource::label)
                                    .orElseGet(() -> Texts.label(name).toLowerCase(Locale.ROOT)));
                })
                .orElseGet(() -> Texts.label(function.name()));
    }
}
