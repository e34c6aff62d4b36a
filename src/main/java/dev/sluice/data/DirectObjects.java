package dev.sluice.data;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.LongWork;
import dev.sluice.server.ObjectLocks;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.FilterReader;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One class's objects, as one caller reaches them from outside any flow. */
public final class DirectObjects {
    /** @param fullText empty for no search */
    public record Criteria(JsonNode filter, JsonNode sort, String fullText) {
        public static final Criteria ALL = new Criteria(Json.array(), Json.array(), "");
    }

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

    /** In creation order the cursor names the last object, so a page costs the same however far in it is. */
    public Page<JsonNode> list(Criteria criteria, @Nullable String after, int limit) {
        if (!criteria.sort().isEmpty() || !criteria.fullText().isEmpty()) {
            int offset = Page.position(after);
            return Page.of(range(criteria, offset, limit + 1), limit, _ -> String.valueOf(offset + limit));
        }
        List<JsonNode> found = access(pool).find(query(criteria, 0, limit + 1, after == null ? null : cursor(after)));
        return Page.of(found, limit, last -> last.path("createdAt").stringValue() + "_" + ObjectClass.idOf(last));
    }

    private JsonNode cursor(String after) {
        String[] parts = after.split("_", -1);
        try {
            if (parts.length != 2) throw Page.badCursor();
            return Json.object()
                    .set("createdAt", ObjectClass.CREATED_AT.accept(Json.of(parts[0]), ValueType.Spelling.EXACT))
                    .put("id", id(parts[1]));
        } catch (Failure _) {
            throw Page.badCursor();
        }
    }

    public List<JsonNode> range(Criteria criteria, int offset, int limit) {
        return access(pool).find(query(criteria, offset, limit, null));
    }

    /** All of them as they were at one moment, in creation order. The class can't be changed meanwhile, so the reader must not wait for anyone. */
    public void forEach(Consumer<JsonNode> reader) {
        Grants current = grants.get();
        Stream<DataClass> behindGrant = current.allowing(dataClass, Grant.Operation.READ)
                .paths()
                .flatMap(path -> path.references().reversed().stream())
                .map(schema::target);
        List<DataClass> classes =
                Stream.concat(Stream.of(dataClass), behindGrant).toList();
        gate.store(pool, schema).inSnapshot(classes, snapshot -> {
            DataReader reads = gate.access(snapshot, pool, current, null);
            JsonNode after = null;
            for (int size = Page.MAX_SIZE; ; ) {
                try (var _ = Memory.scope()) {
                    List<JsonNode> page = pageIfItFits(reads, size, after);
                    if (page == null) size = Math.max(1, size / 10);
                    else if (page.isEmpty()) return;
                    else {
                        page.forEach(reader);
                        after = Json.copy(page.getLast()).retain("id", "createdAt");
                        size = Math.min(Page.MAX_SIZE, 2 * size);
                    }
                }
            }
        });
    }

    /** Null if a smaller one may. */
    private @Nullable List<JsonNode> pageIfItFits(DataReader reads, int size, @Nullable JsonNode after) {
        try {
            List<JsonNode> page = reads.find(query(Criteria.ALL, 0, size, after));
            // Its reader needs some too.
            Memory.require(4 << 20);
            return page;
        } catch (MemoryRefusal refusal) {
            if (size == 1) throw refusal;
            return null;
        } catch (Failure failure) {
            if (size == 1 || !failure.code().equals(Failure.LIMIT)) throw failure;
            return null;
        }
    }

    public long count(Criteria criteria) {
        return access(pool).count(query(criteria, 0, 0, null));
    }

    private Query query(Criteria criteria, int offset, int limit, @Nullable JsonNode after) {
        FilterReader reader =
                FilterReader.of(schema.filterable(dataClass.definition())).in(zone.orElse(TimeZones.UTC));
        Filter filter = reader.filter(criteria.filter(), "/filter");
        Filter searching = dataClass.searching(filter, criteria.fullText());
        return new Query(dataClass, searching, reader.sort(criteria.sort(), "/sort"), offset, limit, after);
    }

    public JsonNode get(String id) {
        return find(id(id)).orElseThrow(() -> missing(id));
    }

    public FileContent content(String id) {
        if (!dataClass.isFile())
            throw new Failure(
                    Failure.NOT_FOUND, dataClass.name() + " is no file class, so its objects have no content.");
        return access(pool).unloaded(dataClass, get(id), null);
    }

    /** Throws what a read with this filter would, where the caller has no grant for a class that it needs. */
    public void requireMayRead(JsonNode filter) {
        var _ = access(pool).find(query(new Criteria(filter, Json.array(), ""), 0, 0, null));
    }

    public boolean mayRead() {
        return grants.get().mayRead(dataClass);
    }

    public void requireMayCreate() {
        grants.get().requireMayCreate(dataClass);
    }

    public Write.Create creation(JsonNode values, ValueType.Spelling spelling) {
        Instant now = Ids.now();
        User user = grants.get().user();
        return new Write.Create(dataClass, dataClass.newObject(values, spelling, Ids.at(now), now, user), null);
    }

    public JsonNode create(JsonNode values, ValueType.Spelling spelling) {
        return save(_ -> creation(values, spelling)).after();
    }

    public JsonNode upload(FileContent file, JsonNode values) {
        if (!dataClass.isFile())
            throw Failure.validation(dataClass.name() + " is no file class. Send an object as JSON.");
        Instant now = Ids.now();
        User user = grants.get().user();
        JsonNode object = dataClass.newFile(file.facts(), values, ValueType.Spelling.TEXT_TOO, Ids.at(now), now, user);
        try (var _ = LongWork.awaitTurnToStore(file.content().size())) {
            return save(writes -> new Write.Create(dataClass, object, writes.stage(file)))
                    .after();
        }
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

    /** The work is given a way to save. A save that fails is undone alone; if the work fails, all are. */
    public <T> T inOneTransaction(Function<Consumer<List<Write>>, T> work) {
        Grants current = grants.get();
        return pool.inTransaction(session -> work.apply(writes -> gate.store(session, schema)
                .inTransaction(
                        nested -> gate.access(nested, session, current, null).save(writes, Ids.now()))));
    }

    private Change save(Function<DataWriter, Write> write) {
        return Memory.kept(ObjectLocks.inTurn(() -> pool.inTransaction(session -> {
            DataWriter writes = access(session);
            return writes.save(List.of(write.apply(writes)), Ids.now()).getFirst();
        })));
    }

    private Optional<JsonNode> find(String id) {
        return access(pool).find(Query.byIds(dataClass, List.of(id))).stream().findFirst();
    }

    Passages passages() {
        if (!dataClass.isFile()) throw Failure.validation("%s is no file class.".formatted(dataClass.name()));
        return access(pool).passages(dataClass, Filter.everything());
    }

    private DataAccess access(SqlSession session) {
        return gate.access(session, grants.get(), null);
    }

    private String id(String text) {
        return gate.store(pool, schema).parseId(text).orElseThrow(() -> missing(text));
    }

    private Failure missing(String id) {
        return Failure.notFound(dataClass.name() + " with the id", id);
    }
}
