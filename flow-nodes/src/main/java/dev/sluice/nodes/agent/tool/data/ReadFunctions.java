package dev.sluice.nodes.agent.tool.data;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.Aggregate;
import dev.sluice.data.DataReader;
import dev.sluice.data.Query;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Frame;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code search}, {@code query}, {@code aggregate} and {@code list_files}. */
public record ReadFunctions(DataSourceView view, List<String> fullText) {
    private static final int PAGE = 50;
    private static final int MAX_PAGE = 200;
    private static final List<String> FUNCTIONS =
            Stream.of(Aggregate.Function.values()).map(Object::toString).toList();

    ToolFunction search(boolean canQuery) {
        String description = "Looks through the %s objects that are already loaded in %s, unsaved ones included.%s%s"
                .formatted(
                        view.dataClass().name(),
                        view.name(),
                        canQuery ? " It doesn't look in the database; the query tool does." : "",
                        view.description());
        return view.function("search", description, paging(""), (frame, input) -> loaded("objects", frame, input));
    }

    public ToolFunction listFiles() {
        String description = "Lists the files in %s, %d at a time, without their content.%s"
                .formatted(view.name(), PAGE, view.description());
        List<ToolArgument> arguments = List.of(filterArgument(""), integer("offset", ""));
        return view.function("list_files", description, arguments, (frame, input) -> loaded("files", frame, input));
    }

    private JsonNode loaded(String key, Frame frame, JsonNode input) {
        return frame.read("search", JsonNode.class, (scope, database) -> {
            DataSourceAccess source = view.source(scope);
            Filter filter = filter(input);
            Sort sort = sort(input);
            requireReadable(
                    Stream.concat(filter.paths(), sort.keys().stream().map(Sort.By::property)), frame, database);
            List<TrackedObject> found =
                    source.sorted(source.matching(view.pinnedFilter().and(filter), database), sort, database);
            return page(
                    key, found.stream().skip(offset(input)).limit(limit(input)).toList(), found.size());
        });
    }

    /** A class that the caller may not read would otherwise fail only if some object leads there, even a hidden one. */
    private static void requireReadable(Stream<PropertyPath> paths, Frame frame, DataReader database) {
        PropertyPath.referencesRead(paths).stream()
                .flatMap(List::stream)
                .map(frame.context().catalog().schema()::target)
                .distinct()
                .forEach(target -> database.count(Query.of(target, Filter.nothing(), 0)));
    }

    ToolFunction query() {
        List<String> searched = fullText.stream()
                .filter(name -> Named.find(view.properties(), name).isPresent())
                .toList();
        String note = searched.isEmpty()
                ? ""
                : " On %s, contains finds all its words in any order, best match first."
                        .formatted(String.join(", ", searched));
        String description = "Finds %s objects in the database and loads them into %s.%s"
                .formatted(view.dataClass().name(), view.name(), view.description());
        return view.function("query", description, paging(note), this::query);
    }

    private JsonNode query(Frame frame, JsonNode input) {
        return frame.read("query", JsonNode.class, (scope, database) -> {
            Filter filter = view.pinnedFilter().and(withFullText(filter(input)));
            var query = new Query(view.dataClass(), filter, sort(input), offset(input), limit(input), null);
            List<JsonNode> found = database.find(query);
            boolean sawTheEnd = found.size() < query.limit() && (query.offset() == 0 || !found.isEmpty());
            long total = sawTheEnd ? query.offset() + found.size() : database.count(query);
            return page("objects", view.source(scope).merge(found), total);
        });
    }

    ToolFunction aggregate() {

        List<ToolArgument> arguments = List.of(
                ToolArgument.of("function", oneOf(FUNCTIONS), "", true),
                ToolArgument.of(
                        "property", propertyName(ordered()), "What to calculate on. Leave it out for count.", false),
                ToolArgument.of(
                        "groupBy", propertyName(ordered()), "Gives one figure for each value of this property.", false),
                filterArgument(""));
        String description = "Counts or calculates over all matching %s objects in the database, without loading them."
                .formatted(view.dataClass().name());
        return view.function("aggregate", description, arguments, this::aggregate);
    }

    private JsonNode aggregate(Frame frame, JsonNode input) {
        return frame.read("aggregate", JsonNode.class, (_, database) -> {
            JsonNode name = input.path("function");
            if (!FUNCTIONS.contains(name.stringValue("")))
                throw Failure.validation(
                        "function can't be %s. %s".formatted(Json.quoted(name), Texts.choices(FUNCTIONS)));
            var function = Aggregate.Function.valueOf(name.stringValue().toUpperCase(Locale.ROOT));
            var aggregate =
                    new Aggregate(function, orderedProperty(input, "property"), orderedProperty(input, "groupBy"));
            aggregate.check();
            Query query = Query.of(view.dataClass(), view.pinnedFilter().and(filter(input)), 0);
            return Json.object().set("groups", Json.of(database.aggregate(query, aggregate)));
        });
    }

    private @Nullable PropertyPath orderedProperty(JsonNode input, String key) {
        if (Json.spliced(input.path(key)).isEmpty()) return null;
        PropertyPath path = PropertyPath.read(input.get(key), view);
        if (!path.last().valueType().hasOrder())
            throw Failure.validation("%s can't be %s. %s".formatted(key, path, Texts.choices(ordered())));
        return path;
    }

    private Filter withFullText(Filter filter) {
        return switch (filter) {
            case Filter.All all ->
                new Filter.All(all.parts().stream().map(this::withFullText).toList());
            case Filter.Any any ->
                new Filter.Any(any.parts().stream().map(this::withFullText).toList());
            case Filter.Test(PropertyPath property, Op op, Set<JsonNode> values)
            when op == Op.CONTAINS && !values.isEmpty() && fullText.contains(property.toString()) ->
                Filter.Words.of(
                        property.steps(), values.iterator().next().stringValue(), Filter.Words.Match.WHOLE_WORDS);
            default -> filter;
        };
    }

    private Filter filter(JsonNode input) {
        return FilterReader.of(view).in(view.zone()).filter(input.path("filter"), "/filter");
    }

    private Sort sort(JsonNode input) {
        return FilterReader.of(view).sort(input.path("sort"), "/sort");
    }

    private static int limit(JsonNode input) {
        return (int) Math.min(count(input, "limit", PAGE), MAX_PAGE);
    }

    private static long offset(JsonNode input) {
        return count(input, "offset", 0);
    }

    private static long count(JsonNode input, String key, long fallback) {
        try {
            long count = ValueType.of(Type.INTEGER)
                    .accept(input.path(key), ValueType.Spelling.TEXT_TOO)
                    .longValue(fallback);
            if (count < 0) throw Failure.validation("must not be negative");
            return count;
        } catch (Failure wrong) {
            throw Failure.validation("%s %s.".formatted(key, wrong.getMessage()));
        }
    }

    private JsonNode page(String key, List<TrackedObject> objects, long total) {
        return Json.object()
                .set(key, Json.array().addAll(objects.stream().map(view::show).toList()))
                .put("total", total);
    }

    private List<ToolArgument> paging(String note) {
        ObjectNode key = Json.object();
        key.set("property", propertyName(ordered())).putObject("descending").put("type", "boolean");
        return List.of(
                filterArgument(note),
                ToolArgument.of("sort", listOf(key, "property"), "", false),
                integer("limit", "Default %d, at most %d.".formatted(PAGE, MAX_PAGE)),
                integer("offset", ""));
    }

    private ToolArgument filterArgument(String note) {
        ObjectNode condition = Json.object()
                .set("property", propertyName(Named.names(view.properties())))
                .set("op", oneOf(Op.words()));
        condition
                .putObject("value")
                .put("description", "What to compare with. A list for in; none for isEmpty and isNotEmpty.");
        condition
                .putObject("any")
                .put("type", "array")
                .put("description", "In place of the other keys: conditions of which one must hold.")
                .putObject("items")
                .put("type", "object");
        String properties = view.properties().stream()
                .filter(property -> !property.isId())
                .map(ReadFunctions::describe)
                .collect(joining("; "));
        if (properties.isEmpty()) properties = view.properties().isEmpty() ? "none" : "only id";
        String description = "Conditions that must all hold. Leave it out to match everything.%s Properties: %s.%s"
                .formatted(note, properties, paths());
        return ToolArgument.of("filter", listOf(condition), description, false);
    }

    /** Only names: the tool on each of those classes describes its properties. */
    private String paths() {
        Map<String, List<? extends Typed>> reached = view.reached();
        if (reached.isEmpty()) return "";
        Typed reference = view.properties().stream()
                .filter(property -> view.behind(property).isPresent())
                .findFirst()
                .orElseThrow();
        List<? extends Typed> behind = view.behind(reference).orElseThrow().properties();
        return " Wherever you name a property, dots can follow references, as in %s.%s, to these: %s."
                .formatted(
                        reference.name(),
                        behind.get(Math.min(1, behind.size() - 1)).name(),
                        reached.entrySet().stream()
                                .map(target -> "%s (%s)"
                                        .formatted(target.getKey(), String.join(", ", Named.names(target.getValue()))))
                                .collect(joining("; ")));
    }

    /** A list of all the paths through references could be very long. */
    private ObjectNode propertyName(List<String> own) {
        return view.reached().isEmpty() && !own.isEmpty()
                ? oneOf(own)
                : Json.object().put("type", "string");
    }

    private static String describe(Property property) {
        String type = switch (property.type()) {
            case ENUM -> String.join(" | ", property.values());
            case REFERENCE -> property.objectClass() + " id";
            default -> property.type().toString();
        };
        return "%s (%s%s%s)"
                .formatted(
                        property.name(),
                        property.list() ? "list of " : "",
                        type,
                        property.description() == null ? "" : ": " + property.description());
    }

    private List<String> ordered() {
        return Named.names(view.properties().stream()
                .filter(property -> property.valueType().hasOrder())
                .toList());
    }

    private static ToolArgument integer(String name, String description) {
        return ToolArgument.of(name, Json.object().put("type", "integer"), description, false);
    }

    private static ObjectNode oneOf(List<String> words) {
        return Json.object().put("type", "string").set("enum", Json.of(words));
    }

    private static ObjectNode listOf(ObjectNode properties, String... required) {
        ObjectNode item = Json.object().put("type", "object").set("properties", properties);
        if (required.length > 0) item.set("required", Json.of(required));
        return Json.object().put("type", "array").set("items", item);
    }
}
