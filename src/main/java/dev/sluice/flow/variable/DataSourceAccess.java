package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.data.NewValues;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterableProperties;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.memory.Memory;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A data source as a step sees it. Like the step's other changes, those made here take effect when the step ends. */
public final class DataSourceAccess {
    public static final int MAX_OBJECTS = 250_000;

    /** What an object takes for each property that has a pending change. */
    private static final int EDIT_BYTES = 200;

    private final String name;
    private final Schema schema;
    private final DataClass dataClass;
    private final DataSourceContents contents;
    private final Consumer<Delta> changes;
    private final RunSaves saves;
    private final String step;
    private final RunFormat format;
    private final Function<String, Optional<JsonNode>> unsaved;

    /**
     * @param step identifies the step that uses it, uniquely across runs
     * @param unsaved finds a new object by its id in any data source in scope
     */
    public DataSourceAccess(
            DataSource declared,
            Schema schema,
            DataSourceContents contents,
            Consumer<Delta> changes,
            RunSaves saves,
            String step,
            RunFormat format,
            Function<String, Optional<JsonNode>> unsaved) {
        this.unsaved = unsaved;
        this.name = declared.name();
        this.schema = schema;
        this.dataClass = schema.get(declared.objectClass().name());
        this.contents = contents;
        this.changes = changes;
        this.saves = saves;
        this.step = step;
        this.format = format;
    }

    public static List<DataSourceAccess> inScope(FlowContext context, Scope scope) {
        return context.locals().all(Locals::dataSources).stream()
                .map(source -> scope.source(source.name()))
                .toList();
    }

    public DataClass dataClass() {
        return dataClass;
    }

    public FilterableProperties filterable() {
        return schema.filterable(dataClass.definition());
    }

    public List<TrackedObject> all() {
        return contents.all();
    }

    public List<TrackedObject> pending() {
        return contents.pending();
    }

    Stream<TrackedObject> unsaved() {
        return contents.unsaved().map(this::stillPending);
    }

    boolean isUpserted(String id) {
        return contents.isUpserted(id);
    }

    public Optional<TrackedObject> find(String id) {
        return contents.find(id).or(() -> contents.find(saves.savedId(id)));
    }

    RunSaves saves() {
        return saves;
    }

    /** See {@link RunSaves#withSavedIds}. */
    public JsonNode withSavedIds(JsonNode value) {
        return saves.withSavedIds(value);
    }

    List<TrackedObject> having(Typed property, Set<JsonNode> values) {
        return contents.having(property.name(), values);
    }

    /** Whether the database has it. A copy in another data source may have been saved. */
    public boolean isStored(TrackedObject tracked) {
        return !tracked.unsaved() || saves.hasCreated(tracked.id());
    }

    /** Without the pending changes that a copy in another data source has saved. */
    public TrackedObject stillPending(TrackedObject tracked) {
        return saves.stillPending(dataClass, tracked);
    }

    /** Those of its objects that match. The database is asked only about objects that the filter reaches by reference. */
    public List<TrackedObject> matching(Filter filter, DataReader reads) {
        PropertyPath.Referenced referenced = referenced(filter.paths(), () -> candidates(filter), reads);
        // Looked up again, as another branch may have gone on while the database answered.
        return matching(candidates(filter), filter, referenced);
    }

    public List<TrackedObject> matchingAmong(List<TrackedObject> objects, Filter filter, DataReader reads) {
        return matching(objects, filter, referenced(filter.paths(), () -> objects, reads));
    }

    private List<TrackedObject> matching(
            List<TrackedObject> objects, Filter filter, PropertyPath.Referenced referenced) {
        return objects.stream()
                .filter(tracked -> filter.matches(forComparison(tracked.object()), referenced))
                .toList();
    }

    public List<TrackedObject> sorted(List<TrackedObject> objects, Sort sort, DataReader reads) {
        Comparator<JsonNode> order =
                sort.comparator(referenced(sort.keys().stream().map(Sort.By::property), () -> objects, reads));
        return objects.stream()
                .sorted(Comparator.comparing(tracked -> forComparison(tracked.object()), order))
                .toList();
    }

    private PropertyPath.Referenced referenced(
            Stream<PropertyPath> paths, Supplier<List<TrackedObject>> objects, DataReader reads) {
        List<PropertyPath> followed =
                paths.filter(path -> path.steps().size() > 1).distinct().toList();
        List<JsonNode> from = followed.isEmpty()
                ? List.of()
                : objects.get().stream().map(TrackedObject::object).toList();
        PropertyPath.Referenced found = reads.referenced(schema, followed, from, unsaved);
        return (reference, id) -> forComparison(found.find(reference, id));
    }

    /** Flows in the first format don't treat an unset boolean as false. Removing the nulls does that, as a missing property is never false. */
    private JsonNode forComparison(JsonNode object) {
        return format == RunFormat.V1 && object.isObject() ? Json.copy(object).removeNulls() : object;
    }

    /** A loop that finds each object by its id or another key would otherwise take quadratic time. */
    private List<TrackedObject> candidates(Filter filter) {
        return (filter instanceof Filter.All all ? all.parts().stream() : Stream.<Filter>empty())
                .flatMap(part -> part instanceof Filter.Test test && test.isLookUp() ? Stream.of(test) : Stream.empty())
                .min(Comparator.comparingLong(
                        test -> contents.countHaving(test.property().toString(), test.values())))
                .map(test -> contents.having(test.property().toString(), test.values()))
                .orElseGet(this::all);
    }

    public void add(List<TrackedObject> objects) {
        long added =
                objects.stream().filter(tracked -> find(tracked.id()).isEmpty()).count();
        requireRoom(contents.size() + added);
        put(objects);
    }

    void put(List<TrackedObject> objects) {
        changes.accept(new Delta.Hold(objects));
    }

    public void replace(List<TrackedObject> objects) {
        requireRoom(objects.size());
        changes.accept(new Delta.Clear());
        put(objects);
    }

    /**
     * Like {@link #replace}, with what a called action has returned under that name. The edits of an object that was passed from here
     * are merged into the original's, so that its list of edits doesn't grow with each call in a loop.
     */
    public void replaceWithReturned(Arguments returned, String name) {
        Set<String> elsewhere = returned.objects().entrySet().stream()
                .filter(other -> !other.getKey().equals(name))
                .flatMap(other -> other.getValue().stream().map(TrackedObject::id))
                .collect(Collectors.toSet());
        replace(requireNonNull(returned.objects().get(name)).stream()
                .map(tracked -> find(tracked.id())
                        .filter(_ -> format != RunFormat.V1 && !elsewhere.contains(tracked.id()))
                        .map(original -> stillPending(tracked).replacing(stillPending(original)))
                        .orElse(tracked))
                .toList());
    }

    /** Adds what was read from the database and keeps pending changes. Gives the objects as they now are. */
    public List<TrackedObject> merge(List<JsonNode> found) {
        List<TrackedObject> merged = found.stream()
                .map(stored -> find(ObjectClass.idOf(stored))
                        .map(tracked -> tracked.refreshed(stored))
                        .orElse(TrackedObject.stored(stored)))
                .toList();
        add(merged);
        return merged;
    }

    /** @param values already accepted by the class */
    public void update(List<TrackedObject> objects, JsonNode values) {
        update(objects, NewValues.setting(values), null);
    }

    /** @param author null for a node */
    public void update(List<TrackedObject> objects, NewValues values, @Nullable ChangeAuthor author) {
        if (dataClass.isFile() && format != RunFormat.V1)
            objects.forEach(file -> WrittenFiles.requireNoNewSheet(file.object(), values.set()));
        Memory.take((long) objects.size()
                * EDIT_BYTES
                * (values.set().size() + values.added().size()));
        changes.accept(new Delta.Patch(
                ids(objects), values.set(), values.added().isEmpty() ? null : values.added(), step, author));
    }

    /** A file of this data source with other bytes, which the caller has yet to add. */
    public TrackedObject withContent(
            TrackedObject tracked, FileContent file, DataWriter database, ChangeAuthor author) {
        return tracked.withContent(file, database.stage(file), step, author);
    }

    public void remove(List<TrackedObject> objects) {
        changes.accept(new Delta.Drop(ids(objects)));
    }

    void markSaved(List<TrackedObject> objects, JsonNode values, List<Delta.Saved.Shared> shared) {
        if (!objects.isEmpty()) changes.accept(new Delta.Saved(ids(objects), values, shared));
    }

    void markUpserted(List<String> ids) {
        if (!ids.isEmpty() && format != RunFormat.V1) changes.accept(new Delta.Upserted(ids));
    }

    void markRenamed(Map<String, String> ids) {
        if (!ids.isEmpty()) changes.accept(new Delta.Renamed(ids));
    }

    private void requireRoom(long objects) {
        if (objects > MAX_OBJECTS) {
            throw Failure.limit(
                    "A data source can hold at most %s, and %s would have more. Read in pages, with limit and offset."
                            .formatted(Texts.count(MAX_OBJECTS, "object"), name));
        }
    }

    private static List<String> ids(List<TrackedObject> objects) {
        return objects.stream().map(TrackedObject::id).toList();
    }
}
