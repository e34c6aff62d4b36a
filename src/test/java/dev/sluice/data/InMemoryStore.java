package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dhatim.fastexcel.reader.Row;
import org.graalvm.polyglot.Value;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** A second store, to show that the interface is enough. It serves one thread, so it needs no locks. */
final class InMemoryStore implements DataStore {
    private final Schema schema;
    private Map<String, Map<String, JsonNode>> objectsByClass = new HashMap<>();

    InMemoryStore(Schema schema) {
        this.schema = schema;
    }

    private Map<String, JsonNode> objects(DataClass dataClass) {
        return objectsByClass.computeIfAbsent(dataClass.id(), _ -> new TreeMap<>());
    }

    private PropertyPath.Referenced referenced(ReadFilters readable) {
        return (reference, id) -> Optional.ofNullable(
                        objects(schema.target(reference)).get(id))
                .filter(object -> matches(object, readable.of(schema.target(reference))))
                .orElse(MissingNode.getInstance());
    }

    private boolean matches(JsonNode object, Filter filter) {
        return filter.matches(object, referenced(ReadFilters.NONE));
    }

    private Stream<JsonNode> matching(Query query, ReadFilters readable) {
        return objects(query.from()).values().stream()
                .filter(object -> matches(object, readable.of(query.from()))
                        && query.filter().matches(object, referenced(readable)));
    }

    @Override
    public Optional<String> parseId(String text) {
        return ValueType.id(text).map(UUID::toString);
    }

    @Override
    public Optional<FileStore> files() {
        return Optional.empty();
    }

    @Override
    public List<JsonNode> find(Query query, ReadFilters readable) {
        Comparator<JsonNode> byCreation = Sort.NONE.comparator(referenced(readable));
        return matching(query, readable)
                .filter(object -> query.after() == null || byCreation.compare(object, query.after()) > 0)
                .sorted(query.sort().comparator(referenced(readable)))
                .skip(query.offset())
                .limit(query.limit())
                .toList();
    }

    @Override
    public Stream<Value> values(Query query, Property property, ReadFilters readable) {
        return matching(query, readable)
                .sorted(query.sort().comparator(referenced(readable)))
                .map(object -> new Value(object.path("id").stringValue(), object.path(property.name())));
    }

    @Override
    public long count(Query query, ReadFilters readable) {
        return matching(query, readable).count();
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate, ReadFilters readable) {
        PropertyPath.Referenced referenced = referenced(readable);
        PropertyPath of = Objects.requireNonNullElse(aggregate.property(), PropertyPath.of(ObjectClass.ID));
        PropertyPath by = aggregate.groupBy();
        Map<JsonNode, List<JsonNode>> groups = new LinkedHashMap<>();
        if (by == null) groups.put(Json.NULL, new ArrayList<>());
        Sort order = by == null ? Sort.NONE : new Sort(List.of(new Sort.By(by, false)));
        for (JsonNode object :
                matching(query, readable).sorted(order.comparator(referenced)).toList()) {
            JsonNode key =
                    by == null ? Json.NULL : by.comparedIn(object, referenced).missingAs(Json.NULL);
            List<JsonNode> values = groups.computeIfAbsent(key, _ -> new ArrayList<>());
            JsonNode value = of.valueIn(object, referenced);
            if (!Json.isAbsent(value)) values.add(value);
        }
        return groups.entrySet().stream()
                .map(group -> new Aggregate.Group(
                        group.getKey(), figure(aggregate.function(), of.last().valueType(), group.getValue())))
                .toList();
    }

    @Override
    public SqlSource sqlSource(ReadFilters readable) {
        throw new UnsupportedOperationException();
    }

    private static JsonNode figure(Aggregate.Function function, ValueType type, List<JsonNode> values) {
        return switch (function) {
            case COUNT -> Json.of(values.size());
            case SUM -> values.stream().reduce(Json.of(0), NewValues::sum);
            case AVG ->
                values.isEmpty()
                        ? Json.NULL
                        : Json.of(figure(Aggregate.Function.SUM, type, values)
                                .decimalValue()
                                .divide(BigDecimal.valueOf(values.size()), MathContext.DECIMAL64));
            case MIN -> values.stream().min(type::compare).orElse(Json.NULL);
            case MAX -> values.stream().max(type::compare).orElse(Json.NULL);
        };
    }

    @Override
    public List<Row> select(DataClass dataClass, Filter filter, List<Filter> tests, Lock lock) {
        return matching(Query.of(dataClass, filter, 0), ReadFilters.NONE)
                .map(object -> new Row(
                        object,
                        tests.stream().map(test -> matches(object, test)).toList()))
                .toList();
    }

    @Override
    public Set<String> lockAgainstDelete(DataClass dataClass, Filter filter) {
        return select(dataClass, filter, List.of(), Lock.NONE).stream()
                .map(Row::id)
                .collect(Collectors.toSet());
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {}

    @Override
    public void deferConstraints() {}

    @Override
    public void checkConstraints() {
        for (DataClass dataClass : schema.classes())
            for (Property property : dataClass.definition().properties()) {
                Set<JsonNode> seen = new HashSet<>();
                for (JsonNode object : objects(dataClass).values()) {
                    JsonNode value = object.path(property.name());
                    if (property.unique() && !value.isNull() && !seen.add(Filter.Test.plain(value)))
                        throw DataStore.duplicate(dataClass, property);
                }
            }
    }

    @Override
    public void insert(DataClass dataClass, List<JsonNode> objects) {
        for (JsonNode object : objects)
            if (objects(dataClass).putIfAbsent(object.path("id").stringValue(), object) != null)
                throw Failure.conflict("This object has already been saved.");
    }

    @Override
    public void update(DataClass dataClass, List<JsonNode> values) {
        for (JsonNode one : values)
            objects(dataClass)
                    .computeIfPresent(
                            one.path("id").stringValue(),
                            (_, stored) -> stored.asObject().deepCopy().setAll(one.asObject()));
    }

    @Override
    public void delete(DataClass dataClass, List<String> ids) {
        ids.forEach(objects(dataClass)::remove);
    }

    private InMemoryStore copy() {
        var copy = new InMemoryStore(schema);
        objectsByClass.forEach((id, objects) -> copy.objectsByClass.put(id, new TreeMap<>(objects)));
        return copy;
    }

    @Override
    public <T> T inTransaction(Function<DataStore, T> work) {
        InMemoryStore transaction = copy();
        T result = work.apply(transaction);
        objectsByClass = transaction.objectsByClass;
        return result;
    }

    @Override
    public <T> T rolledBack(Function<DataStore, T> work) {
        return work.apply(copy());
    }

    @Override
    public void inSnapshot(List<DataClass> classes, Consumer<DataStore> reader) {
        reader.accept(copy());
    }
}
