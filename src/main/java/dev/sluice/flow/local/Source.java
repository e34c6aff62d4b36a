package dev.sluice.flow.local;

import dev.sluice.data.Reads;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.filter.Vocabulary;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A data source as a step sees it. Like the step's other changes, those made here take effect when the step ends. */
public final class Source {
    public static final int MAX_OBJECTS = 250_000;

    private final String name;
    private final Schema schema;
    private final ClassTable table;
    private final Contents contents;
    private final Consumer<Delta> changes;
    private final Set<String> savedInThisRun;
    private final Function<String, Optional<JsonNode>> unsaved;

    /** @param unsaved finds a new object by its id in any data source in scope */
    public Source(
            DataSource declared,
            Schema schema,
            Contents contents,
            Consumer<Delta> changes,
            Set<String> savedInThisRun,
            Function<String, Optional<JsonNode>> unsaved) {
        this.unsaved = unsaved;
        this.name = declared.name();
        this.schema = schema;
        this.table = schema.get(declared.objectClass().name());
        this.contents = contents;
        this.changes = changes;
        this.savedInThisRun = savedInThisRun;
    }

    public ClassTable table() {
        return table;
    }

    public Vocabulary vocabulary() {
        return schema.vocabulary(table.definition());
    }

    public List<Held> all() {
        return contents.all();
    }

    public List<Held> pending() {
        return contents.pending();
    }

    public Optional<Held> find(String id) {
        return contents.find(id);
    }

    /** Whether the database has it. A copy in another data source may have been saved. */
    public boolean isStored(Held held) {
        return !held.unsaved() || savedInThisRun.contains(held.id());
    }

    /** Those of its objects that match. The database is asked only about objects that the filter reaches by reference. */
    public List<Held> matching(Filter filter, Reads reads) {
        PropertyPath.Referenced referenced =
                referenced(filter.tests().map(Filter.Test::property), () -> candidates(filter), reads);
        // Looked up again, as another branch may have gone on while the database answered.
        return candidates(filter).stream()
                .filter(held -> filter.matches(held.object(), referenced))
                .toList();
    }

    public List<Held> among(List<Held> objects, Filter filter, Reads reads) {
        PropertyPath.Referenced referenced =
                referenced(filter.tests().map(Filter.Test::property), () -> objects, reads);
        return objects.stream()
                .filter(held -> filter.matches(held.object(), referenced))
                .toList();
    }

    public List<Held> sorted(List<Held> objects, Sort sort, Reads reads) {
        Comparator<JsonNode> order =
                sort.comparator(referenced(sort.keys().stream().map(Sort.By::property), () -> objects, reads));
        return objects.stream()
                .sorted(Comparator.comparing(Held::object, order))
                .toList();
    }

    private PropertyPath.Referenced referenced(Stream<PropertyPath> paths, Supplier<List<Held>> objects, Reads reads) {
        List<PropertyPath> hops =
                paths.filter(path -> path.steps().size() > 1).distinct().toList();
        return reads.referenced(
                schema,
                hops,
                hops.isEmpty()
                        ? List.of()
                        : objects.get().stream().map(Held::object).toList(),
                unsaved);
    }

    /** A loop that finds each object by its id or another key would otherwise take quadratic time. */
    private List<Held> candidates(Filter filter) {
        return (filter instanceof Filter.All all ? all.parts().stream() : Stream.<Filter>empty())
                .flatMap(part -> part instanceof Filter.Test test && test.isLookUp() ? Stream.of(test) : Stream.empty())
                .min(Comparator.comparingLong(
                        test -> contents.countHaving(test.property().toString(), test.values())))
                .map(test -> contents.having(test.property().toString(), test.values()))
                .orElseGet(this::all);
    }

    public void add(List<Held> objects) {
        requireRoom(contents.size()
                + objects.stream().filter(held -> find(held.id()).isEmpty()).count());
        hold(objects);
    }

    void hold(List<Held> objects) {
        changes.accept(new Delta.Hold(objects));
    }

    public void replace(List<Held> objects) {
        requireRoom(objects.size());
        changes.accept(new Delta.Clear());
        hold(objects);
    }

    /** Adds what was read from the database and keeps pending changes. Gives the objects as they now are. */
    public List<Held> merge(List<JsonNode> found) {
        List<Held> merged = found.stream()
                .map(stored -> find(stored.path("id").stringValue())
                        .map(held -> held.over(stored))
                        .orElse(Held.stored(stored)))
                .toList();
        add(merged);
        return merged;
    }

    /** @param values already accepted by the class */
    public void update(List<Held> objects, JsonNode values) {
        changes.accept(new Delta.Patch(ids(objects), values));
    }

    public void remove(List<Held> objects) {
        changes.accept(new Delta.Drop(ids(objects)));
    }

    void markSaved(List<Held> objects, JsonNode stamps) {
        if (!objects.isEmpty()) changes.accept(new Delta.Saved(ids(objects), stamps));
    }

    private void requireRoom(long objects) {
        if (objects > MAX_OBJECTS) {
            throw Failure.limit(
                    "A data source can hold at most %s, and %s would have more. Read in pages, with limit and offset."
                            .formatted(Texts.count(MAX_OBJECTS, "object"), name));
        }
    }

    private static List<String> ids(List<Held> objects) {
        return objects.stream().map(Held::id).toList();
    }
}
