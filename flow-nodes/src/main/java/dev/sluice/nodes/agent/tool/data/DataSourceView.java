package dev.sluice.nodes.agent.tool.data;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.Change;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Visibility;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.FilterableProperties;
import dev.sluice.value.filter.PropertyPath;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The part of a data source that one tool shows: the selected properties of the objects that match the pinned filter.
 * Whatever reaches the model about those objects passes through here, errors included.
 */
public final class DataSourceView implements FilterableProperties {
    private final DataSource declared;
    private final DataClass dataClass;
    private final List<Property> visible;
    private final Filter pinnedFilter;
    private final JsonNode forcedValues;
    private final IdAliases ids;
    private final ZoneId zone;
    private final ReferencedClasses referenced;
    private final Map<String, List<? extends Typed>> reached;

    DataSourceView(
            FlowContext context,
            String dataSource,
            List<String> selected,
            ToolOnDataSource.Pinned pinned,
            ZoneId zone,
            ReferencedClasses referenced) {
        this.referenced = referenced;
        this.zone = zone;
        forcedValues = pinned.values();
        ids = new IdAliases(pinned.aliasSecret());
        declared = Named.find(context.locals().all(Locals::dataSources), dataSource)
                .orElseThrow();
        dataClass = context.catalog().schema().get(declared.objectClass().name());
        visible = dataClass.definition().shown(selected);
        reached = referenced.reachedFrom(visible);
        pinnedFilter = FilterReader.of(context.catalog().schema().filterable(dataClass.definition()))
                .in(zone)
                .filter(pinned.filter(), "/filter");
    }

    ZoneId zone() {
        return zone;
    }

    public String name() {
        return declared.name();
    }

    public DataClass dataClass() {
        return dataClass;
    }

    Filter pinnedFilter() {
        return pinnedFilter;
    }

    JsonNode forcedValues() {
        return forcedValues;
    }

    IdAliases ids() {
        return ids;
    }

    /** Finds the loaded object that the model knows by an id. */
    Function<String, Optional<TrackedObject>> finder(Scope scope) {
        return ids.finder(source(scope));
    }

    public DataSourceAccess source(Scope scope) {
        return scope.source(name());
    }

    @Override
    public List<Property> properties() {
        return visible;
    }

    @Override
    public Optional<FilterableProperties> behind(Typed reference) {
        return referenced.behind(reference);
    }

    /** The properties that can be named after a dot, by their class. */
    Map<String, List<? extends Typed>> reached() {
        return reached;
    }

    List<Property> writable() {
        return visible.stream()
                .filter(property -> dataClass.isWritable(property.name()) && !forcedValues.has(property.name()))
                .toList();
    }

    /** What the builder wrote about the data source and its class. */
    public String description() {
        return Stream.of(declared.description(), dataClass.definition().description())
                .filter(Objects::nonNull)
                .map(text -> " " + text)
                .collect(joining());
    }

    public ObjectNode show(TrackedObject tracked) {
        ObjectNode shown = Json.object().put("id", ids.of(tracked.id()));
        // An object lacks the properties that the caller's grants don't list.
        for (Property property : visible)
            if (tracked.object().has(property.name()))
                shown.set(property.name(), tracked.object().get(property.name()));
        return shown;
    }

    Change show(Change change) {
        List<String> names = Named.names(visible);
        UnaryOperator<JsonNode> narrow =
                object -> object.isNull() ? object : Json.copy(object).retain(names);
        return Change.between(
                        change.objectClass(),
                        ids.of(change.id()),
                        narrow.apply(change.before()),
                        narrow.apply(change.after()),
                        null)
                .adding(change.added().stream().filter(names::contains).toList());
    }

    String label() {
        return declared.title();
    }

    public ToolFunction function(
            String verb, String description, List<ToolArgument> arguments, BiFunction<Frame, JsonNode, JsonNode> use) {
        return new ToolFunction(verb + "_" + name(), description, arguments, true, use)
                .showing(new DataSourceVisibility(this));
    }

    /** Runs work on whole objects, whose failures may be about a property that the model must not learn of. */
    public <T> T maskingErrors(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure failure) {
            if (failure.problems().isEmpty()) throw failure;
            String message =
                    failure.problems().stream().map(this::masked).distinct().collect(joining(" "));
            throw new Failure(failure.code(), message);
        }
    }

    private String masked(Problem problem) {
        return visible.stream().anyMatch(property -> problem.isAtOrUnder(Json.pointer("", property.name())))
                ? problem.message()
                : "A %s has a value that is missing or not allowed, and that this tool can't set. Trying again won't help."
                        .formatted(dataClass.name());
    }

    /** What the functions of a data source tool or a files tool show. */
    record DataSourceVisibility(DataSourceView view) implements Visibility {
        /** What {@code read_file} gives beside a file's properties. */
        private static final List<String> OF_A_FILE = List.of("text", "note");

        @Override
        public Stream<String> properties() {
            Stream<String> reached = view.reached().entrySet().stream()
                    .flatMap(target ->
                            target.getValue().stream().map(property -> target.getKey() + "." + property.name()));
            return Stream.concat(visible().stream(), reached).map(property -> view.name() + "." + property);
        }

        private boolean canName(String path) {
            try {
                PropertyPath.read(Json.of(path), view);
                return true;
            } catch (Failure _) {
                return false;
            }
        }

        private List<String> visible() {
            return Named.names(view.properties());
        }

        @Override
        public Optional<JsonNode> narrow(JsonNode input, JsonNode result) {
            // Which objects matched, their order and a sum all reveal something of the property that was asked about.
            boolean askedOfHidden = Stream.concat(
                            input.findValues("property").stream(), input.findValues("groupBy").stream())
                    .map(Json::spliced)
                    .anyMatch(name -> !name.isEmpty() && !canName(name));
            boolean isAsText =
                    Stream.of("filter", "sort").anyMatch(key -> input.path(key).isString());
            boolean hasHiddenId = !canName("id") && (input.has("id") || result.has("ids"));
            if (askedOfHidden || isAsText || hasHiddenId || !result.isObject()) return Optional.empty();
            ObjectNode narrowed = Json.copy(result);
            if (result.has("id"))
                return Optional.of(narrowed.retain(
                        Stream.concat(visible().stream(), ofAFile()).toList()));
            for (String list : List.of("objects", "files"))
                if (result.has(list)) narrowed.set(list, Visibility.retain(result.get(list), visible()));
            return Optional.of(narrowed);
        }

        private Stream<String> ofAFile() {
            return OF_A_FILE.stream()
                    .filter(_ -> view.dataClass().isFile())
                    .map(key ->
                            Named.find(view.dataClass().allProperties(), key).isPresent() ? "$" + key : key);
        }
    }
}
