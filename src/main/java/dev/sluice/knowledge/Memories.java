package dev.sluice.knowledge;

import static dev.sluice.server.jooq.Tables.MEMORIES;

import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataWriter;
import dev.sluice.data.knowledge.MemoryNamespace;
import dev.sluice.data.postgres.Tables;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.SqlSession;
import dev.sluice.server.jooq.tables.records.MemoriesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Lets people manage memory: everyone their own entries, and builders also the shared ones, which any of their flows could reach. */
@Service
public class Memories {
    public record Memory(
            UUID id,
            String namespace,
            boolean personal,
            String key,
            String value,
            @Nullable Instant expires,
            Instant updatedAt) {}

    public record NewMemory(
            String namespace,
            @Help("Makes it the caller's own.") boolean personal,
            String key,
            String value,

            @Help("Left out, it never expires.") @Range(min = 1) @Nullable
            Integer ttlSeconds) {}

    private final Database database;
    private final DataGate data;
    private final Catalog catalog;

    Memories(Database database, DataGate data, Catalog catalog, PeriodicTasks periodicTasks) {
        this.database = database;
        this.data = data;
        this.catalog = catalog;
        periodicTasks.every(Duration.ofDays(1), "delete expired memories", this::sweep);
    }

    public void sweep() {
        database.sql()
                .deleteFrom(MEMORIES)
                .where(MEMORIES.EXPIRES.le(DSL.currentOffsetDateTime()))
                .execute();
    }

    private static Condition seenBy(User caller) {
        String id = caller.id().toString();
        return MEMORIES.OWNER
                .in(caller.builds() ? List.of("", id) : List.of(id))
                .and(MEMORIES.EXPIRES.isNull().or(MEMORIES.EXPIRES.gt(DSL.currentOffsetDateTime())));
    }

    public List<String> namespaces(User caller) {
        return database.sql()
                .selectDistinct(MEMORIES.NAMESPACE)
                .from(MEMORIES)
                .where(seenBy(caller))
                .orderBy(MEMORIES.NAMESPACE)
                .fetch(MEMORIES.NAMESPACE);
    }

    /**
     * The latest first.
     *
     * @param namespace empty for all
     * @param search part of the key or the value
     */
    public Page<Memory> list(User caller, String namespace, String search, @Nullable String after, int limit) {
        int offset = Page.position(after);
        Condition inNamespace =
                namespace.isEmpty() ? DSL.noCondition() : MEMORIES.NAMESPACE.eq(MemoryNamespace.requireName(namespace));
        var text = Tables.folded(DSL.concat(MEMORIES.KEY, DSL.inline(" "), MEMORIES.VALUE));
        Condition found = DSL.condition("strpos({0}, {1}) > 0", text, Tables.folded(DSL.val(Texts.storable(search))));
        List<Memory> page = database.sql()
                .selectFrom(MEMORIES)
                .where(seenBy(caller), inNamespace, found)
                .orderBy(MEMORIES.UPDATEDAT.desc(), MEMORIES.ID)
                .offset(offset)
                .limit(limit + 1)
                .fetch(Memories::read);
        return Page.of(page, limit, _ -> String.valueOf(offset + limit));
    }

    private static Memory read(MemoriesRecord row) {
        return new Memory(
                row.getId(),
                row.getNamespace(),
                !row.getOwner().isEmpty(),
                row.getKey(),
                row.getValue(),
                row.getExpires() == null ? null : row.getExpires().toInstant(),
                row.getUpdatedat().toInstant());
    }

    private Optional<Memory> find(User caller, UUID id) {
        return database.sql()
                .fetchOptional(MEMORIES, MEMORIES.ID.eq(id), seenBy(caller))
                .map(Memories::read);
    }

    public Memory get(User caller, UUID id) {
        return find(caller, id).orElseThrow(() -> Failure.notFound("memory", id));
    }

    /** The entry that {@link #put} would replace. */
    public Optional<Memory> replacedBy(User caller, NewMemory given) {
        UUID id = namespace(caller, given.namespace(), given.personal()).idOf(given.key());
        return find(caller, id);
    }

    private static MemoryNamespace namespace(User caller, String name, boolean personal) {
        return personal ? MemoryNamespace.personal(name, caller, caller) : MemoryNamespace.shared(name);
    }

    public Memory put(User caller, NewMemory given) {
        Instant expires = given.ttlSeconds() == null ? null : Instant.now().plusSeconds(given.ttlSeconds());
        String namespace = MemoryNamespace.requireName(given.namespace());
        return write(caller, namespace, given.personal(), given.key(), given.value(), expires);
    }

    /** It expires when it would have. */
    public Memory change(User caller, UUID id, String value) {
        Memory was = get(caller, id);
        return write(caller, was.namespace(), was.personal(), was.key(), value, was.expires());
    }

    private Memory write(
            User caller, String name, boolean personal, String key, String value, @Nullable Instant expires) {
        caller.requireMayAct("change a memory");
        if (!personal && !caller.builds()) throw Failure.permission("Only a builder may change shared memory.");
        MemoryNamespace namespace = namespace(caller, name, personal);
        return database.transaction(sql -> {
            DataWriter writes = data.insideFlow(caller, catalog.snapshot().schema(), new SqlSession(sql), null);
            UUID id = namespace.write(key, value, expires, Ids.now(), caller, writes);
            return read(sql.fetchSingle(MEMORIES, MEMORIES.ID.eq(id)));
        });
    }

    /** With its versions. */
    public void delete(User caller, UUID id) {
        get(caller, id);
        caller.requireMayAct("delete a memory");
        database.sql().deleteFrom(MEMORIES).where(MEMORIES.ID.eq(id)).execute();
    }

    /** A user's personal memory, and that of all the guests of a service account. */
    public static void erase(DSLContext transaction, User account) {
        transaction
                .deleteFrom(MEMORIES)
                .where(MEMORIES.ACCOUNT.eq(account.id().toString()))
                .execute();
    }

    /** The personal memory of these guests. */
    public static void erase(DSLContext transaction, Collection<UUID> owners) {
        transaction
                .deleteFrom(MEMORIES)
                .where(MEMORIES.OWNER.eq(
                        DSL.any(owners.stream().map(UUID::toString).toArray(String[]::new))))
                .execute();
    }
}
