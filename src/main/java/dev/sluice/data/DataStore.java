package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.filter.Filter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One database's objects, opened on one transaction or on none. A store evaluates filters as {@link Filter#matches} does, and
 * enforces {@code unique}. It knows nothing of callers: grants, conflicts, reference checks and change records are decided above it.
 */
public interface DataStore {
    /**
     * For each class, the objects that exist for a query, whether it returns them or reaches them by a reference. These filters
     * themselves follow references to any object.
     */
    @FunctionalInterface
    interface ReadFilters {
        ReadFilters NONE = _ -> Filter.everything();

        Filter of(DataClass dataClass);

        /** Where an object fails a property's filter, it lacks that property, which counts as unset in filters, sorts and figures. */
        default PropertyGrants properties(DataClass dataClass) {
            return PropertyGrants.ALL;
        }
    }

    /** What the transaction is about to do with the objects that it selects. A lock lasts until it ends. */
    enum Lock {
        NONE,
        /** Others may still add references to them. */
        FOR_UPDATE,
        FOR_DELETE
    }

    /** @param passes whether it matches each of the tests, in their order */
    record Row(JsonNode object, List<Boolean> passes) {
        public String id() {
            return ObjectClass.idOf(object);
        }
    }

    /** One property of one object. */
    record Value(String id, JsonNode value) {}

    /** What a store throws where two objects have the same value of a unique property. */
    static Failure duplicate(DataClass dataClass, Property property) {
        String message = "Another %s already has this %s.".formatted(dataClass.name(), property.name());
        return new Failure(
                Failure.CONFLICT, List.of(new Problem(Json.pointer("", property.name()), message, Problem.Code.TAKEN)));
    }

    /** The same whether the object doesn't exist or the caller may not read it. */
    static Failure missingTarget(Property reference, String id) {
        return Failure.validationAt(
                Json.pointer("", reference.name()),
                reference.gdpr() != null && reference.isExternal()
                        ? "There is no such %s.".formatted(reference.objectClass())
                        : "There is no %s with the id %s.".formatted(reference.objectClass(), id));
    }

    /** Why objects of this class can't be changed, if they can't. */
    default Optional<String> whyReadOnly(DataClass dataClass) {
        return Optional.empty();
    }

    default void requireWritable(DataClass dataClass) {
        whyReadOnly(dataClass).ifPresent(why -> {
            throw Failure.permission(why);
        });
    }

    /** Whether an object can be found by its id. One without a key has an id only to tell it from the others in a list. */
    default boolean hasKey(DataClass dataClass) {
        return true;
    }

    /** The columns that its ids are made of, in a connected database. */
    default List<String> keyColumns(DataClass dataClass) {
        return List.of();
    }

    /** The id that a new object will have, as far as its values tell. */
    default String expectedId(DataClass dataClass, JsonNode object) {
        return ObjectClass.idOf(object);
    }

    /** Empty for a store that can't hold file classes. */
    Optional<FileStore> files();

    List<JsonNode> find(Query query, ReadFilters readable);

    /** One short property of every match, in the query's order and without its limit. It is read as it is used, so it needs a transaction, and must be closed. */
    Stream<Value> values(Query query, Property property, ReadFilters readable);

    /** Like {@link #values} for whole objects. Empty where it is cheaper to look them up by their ids. */
    default Optional<Stream<JsonNode>> objects(Query query, ReadFilters readable) {
        return Optional.empty();
    }

    long count(Query query, ReadFilters readable);

    /** In the order of their keys, with the unset key last. It may stop after one more than {@link Aggregate#MAX_GROUPS}. */
    List<Aggregate.Group> aggregate(Query query, Aggregate aggregate, ReadFilters readable);

    SqlSource sqlSource(ReadFilters readable);

    /** Locks are taken in the order of the ids, and the tests see each object as it is once it is locked. */
    List<Row> select(DataClass dataClass, Filter filter, List<Filter> tests, Lock lock);

    /** Gives the ids of the matching objects, which nobody else can delete until the transaction ends. */
    Set<String> lockAgainstDelete(DataClass dataClass, Filter filter);

    /** See {@link DataWriter#lockValuesOf}. */
    void lockValuesOf(DataClass dataClass, Property property);

    /** Lets writes break {@code unique} and references until {@link #checkConstraints}. False if it can't, and their order matters. */
    boolean deferConstraints();

    void checkConstraints();

    /**
     * Gives their ids, which a store may choose itself.
     *
     * @param restores they have been stored before, and get back their ids and all their values
     */
    List<String> insert(DataClass dataClass, List<JsonNode> objects, boolean restores);

    /** @param values for each object, its id and the properties to set */
    void update(DataClass dataClass, List<JsonNode> values);

    void delete(DataClass dataClass, List<String> ids);

    /** If the work throws, its writes are undone. An enclosing transaction can go on. */
    <T> T inTransaction(Function<DataStore, T> work);

    /** Undoes the work's writes whatever happens, and nobody else ever sees them. */
    <T> T rolledBack(Function<DataStore, T> work);

    /** The reader sees these classes as they were at one moment. Not for use inside a transaction. */
    void inSnapshot(List<DataClass> classes, Consumer<DataStore> reader);
}
