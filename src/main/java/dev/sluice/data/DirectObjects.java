package dev.sluice.data;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.LongWork;
import dev.sluice.server.ObjectLocks;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.memory.Memory;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One class's objects, as one caller reaches them from outside any flow. */
public final class DirectObjects {

    private final DataGate gate;
    private final SqlSession pool;
    private final Schema schema;
    private final Supplier<Grants> grants;
    private final DataClass dataClass;
    private final Optional<ZoneId> zone;

    DirectObjects(
            DataGate gate,
            SqlSession pool,
            Schema schema,
            Supplier<Grants> grants,
            DataClass dataClass,
            Optional<ZoneId> zone) {
        this.gate = gate;
        this.pool = pool;
        this.schema = schema;
        this.zone = zone;
        this.grants = grants;
        this.dataClass = dataClass;
    }

    /** The caller's, or the installation's, if either has been chosen. */
    public Optional<ZoneId> zone() {
        return zone;
    }

    public DataClass dataClass() {
        return dataClass;
    }

    /** Without a sort the cursor names the last object, so a page costs the same however far in it is. */
    public Page<JsonNode> list(Criteria criteria, @Nullable String after, int limit) {
        if (!criteria.sort().isEmpty() || !criteria.fullText().isEmpty() || !store().hasKey(dataClass)) {
            int offset = Page.position(after);
            return Page.of(range(criteria, offset, limit + 1), limit, _ -> String.valueOf(offset + limit));
        }
        List<JsonNode> found = access().find(
                        query(criteria, 0, limit + 1, after == null ? null : ObjectCursor.read(dataClass, after)));
        return Page.of(found, limit, ObjectCursor::after);
    }

    public List<JsonNode> range(Criteria criteria, int offset, int limit) {
        return access().find(query(criteria, offset, limit, null));
    }

    /** See {@link BulkReader}. */
    public void forEachPage(Criteria criteria, BiConsumer<List<JsonNode>, ValueReader> reader) {
        access().forEachPage(query(criteria, 0, 0, null), reader);
    }

    /** The class that a reference points into, if it is one and the caller has a grant to read that. */
    public Optional<DataClass> readableTarget(Typed property) {
        return schema.find(property.objectClass()).filter(grants.get()::mayRead);
    }

    public long count(Criteria criteria) {
        return access().count(query(criteria, 0, 0, null));
    }

    private Query query(Criteria criteria, int offset, int limit, @Nullable JsonNode after) {
        FilterReader reader =
                FilterReader.of(schema.filterable(dataClass.definition())).in(zone.orElse(TimeZones.UTC));
        Filter filter = reader.filter(criteria.filter(), "/filter");
        Filter searching = dataClass.searching(filter, criteria.fullText(), Filter.Words.Match.STARTS_OF_WORDS);
        List<Sort.By> order = reader.sort(criteria.sort(), "/sort").keys().stream()
                .map(key -> new Sort.By(toLabel(key.property()), key.descending()))
                .toList();
        return new Query(dataClass, searching, new Sort(order), offset, limit, after);
    }

    /** People see a reference as its object's label, so that is what it sorts by. */
    private PropertyPath toLabel(PropertyPath path) {
        return readableTarget(path.last())
                .map(target -> path.then(labelOf(target)))
                .orElse(path);
    }

    public JsonNode get(String id) {
        return find(id(id)).orElseThrow(() -> missing(id));
    }

    public FileContent content(String id) {
        if (!dataClass.isFile())
            throw new Failure(
                    Failure.NOT_FOUND, dataClass.name() + " is no file class, so its objects have no content.");
        return access().unloaded(dataClass, get(id), null);
    }

    /** Throws what a read would: the criteria are wrong, or need a class that the caller has no grant for. */
    public void check(Criteria criteria) {
        var _ = access().find(query(criteria, 0, 0, null));
    }

    /** Whether the caller has any grant for that, whatever objects it covers. */
    public boolean may(Grant.Operation operation) {
        return grants.get().may(dataClass, operation)
                && (operation == Grant.Operation.READ || whyReadOnly().isEmpty());
    }

    /** Why nobody can change its objects, if nobody can. */
    public Optional<String> whyReadOnly() {
        return store().whyReadOnly(dataClass);
    }

    /** The columns that its ids are made of, in a connected database. Without any, its objects can't be found by their ids. */
    public List<String> keyColumns() {
        return store().keyColumns(dataClass);
    }

    /** Those of a class's own properties that any of the caller's grants for that list. */
    public List<Property> properties(DataClass of, Grant.Operation operation) {
        Grants current = grants.get();
        return of.definition().properties().stream()
                .filter(property -> current.may(of, operation, property))
                .toList();
    }

    /** What the caller knows an object of that class by. */
    public Property labelOf(DataClass of) {
        return of.definition().labelAmong(properties(of, Grant.Operation.READ));
    }

    /** Whether a grant for that covers this object as it is stored. */
    public boolean may(Grant.Operation operation, String id) {
        Filter allowed =
                Filter.Test.in(ObjectClass.ID, List.of(id)).and(grants.get().allowing(dataClass, operation));
        return store().count(Query.of(dataClass, allowed, 0), DataStore.ReadFilters.NONE) > 0;
    }

    public void requireMayCreate() {
        grants.get().requireMayCreate(dataClass);
        store().requireWritable(dataClass);
    }

    public Write.Create creation(JsonNode values, ValueType.Spelling spelling) {
        Instant now = Ids.now();
        return new Write.Create(dataClass, dataClass.newObject(values, spelling, Ids.at(now), now, caller()), null);
    }

    public JsonNode create(JsonNode values, ValueType.Spelling spelling) {
        return save(_ -> creation(values, spelling)).after();
    }

    public DirectFiles files() {
        if (!dataClass.isFile())
            throw Failure.validation(dataClass.name() + " is no file class. Send an object as JSON.");
        return new DirectFiles(this);
    }

    /** @param read values as the caller last saw them, none of which may have changed since */
    public JsonNode update(String id, JsonNode values, JsonNode read) {
        Change change = save(_ -> new Write.Update(
                dataClass, id(id), NewValues.accept(dataClass, values, ValueType.Spelling.EXACT), read, null));
        // The caller may be allowed to update the object and not to read it.
        return find(change.id()).isPresent() ? change.after() : Json.object().put("id", change.id());
    }

    /** @param read as for an update */
    public Change delete(String id, JsonNode read) {
        return save(_ -> new Write.Delete(dataClass, id(id), read));
    }

    /**
     * Deletes every match or none, and gives their number.
     *
     * @param expected the number that someone has agreed to, if they have
     */
    public long deleteAll(Criteria criteria, @Nullable Long expected) {
        store().requireWritable(dataClass);
        if (!may(Grant.Operation.DELETE))
            throw Failure.permission("You may not delete a %s.".formatted(dataClass.name()));
        Query query = query(criteria, 0, 0, null);
        try (var _ = count(criteria) > Page.MAX_SIZE ? LongWork.IMPORT.awaitTurnIn(dataClass.database()) : null) {
            return inOneTransaction(bulk -> {
                long deleted = bulk.delete(query);
                if (expected != null && deleted != expected)
                    throw Failure.conflict(
                            "The number of objects that match is now %,d, not %,d.".formatted(deleted, expected));
                return deleted;
            });
        }
    }

    /** If the work fails, all that it has saved is undone. */
    public <T> T inOneTransaction(Function<BulkAccess, T> work) {
        return gate.inTransaction(dataClass, grants.get(), access -> work.apply(new BulkAccess(access)));
    }

    DataReader reader() {
        return access();
    }

    User caller() {
        return grants.get().user();
    }

    Change save(Function<DataWriter, Write> write) {
        return Memory.kept(ObjectLocks.inTurn(() -> gate.inTransaction(
                dataClass,
                grants.get(),
                writes -> writes.save(List.of(write.apply(writes)), Ids.now())
                        .getFirst()
                        .shown())));
    }

    private Optional<JsonNode> find(String id) {
        return access().find(Query.byIds(dataClass, List.of(id))).stream().findFirst();
    }

    Passages passages() {
        if (!dataClass.isFile()) throw Failure.validation("%s is no file class.".formatted(dataClass.name()));
        return access().passages(dataClass, Filter.everything());
    }

    private DataStore store() {
        return gate.store(dataClass.database(), pool, schema);
    }

    private DataAccess access() {
        return gate.access(store(), pool, grants.get(), null);
    }

    private String id(String text) {
        return dataClass.idIn(Json.of(text)).orElseThrow(() -> missing(text));
    }

    private Failure missing(String id) {
        return Failure.notFound(dataClass.name() + " with the id", id);
    }
}
