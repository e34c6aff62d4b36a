package dev.sluice.recall;

import static dev.sluice.store.jooq.Tables.MEMORIES;
import static dev.sluice.store.jooq.Tables.MEMORY_REDACTIONS;
import static dev.sluice.store.jooq.Tables.MEMORY_VERSIONS;
import static dev.sluice.store.jooq.Tables.USERS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.BuiltIn;
import dev.sluice.data.classes.Columns;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.recall.Namespace;
import dev.sluice.store.Chores;
import dev.sluice.store.Database;
import dev.sluice.store.jooq.tables.records.MemoriesRecord;
import dev.sluice.store.jooq.tables.records.MemoryVersionsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Memory as people see to it: builders the shared entries, which any of their flows could reach, and everyone their own. */
@Service
public class Memories implements ChangeListener {
    private static final int MAX_VERSIONS = 50;
    private static final String REDACTED = "[redacted]";

    public record Memory(
            UUID id,
            String namespace,
            boolean personal,
            String key,
            String value,
            @Nullable Instant expires,
            Instant updatedAt) {}

    /**
     * @param value null once it has been redacted
     * @param run the one that wrote it
     */
    public record Version(
            UUID id,
            @Nullable String value,
            String by,
            Instant at,
            @Nullable UUID run) {}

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

    Memories(Database database, DataGate data, Catalog catalog, Chores chores) {
        this.database = database;
        this.data = data;
        this.catalog = catalog;
        chores.every(Duration.ofDays(1), "delete expired memories", this::sweep);
    }

    public void sweep() {
        database.sql()
                .deleteFrom(MEMORIES)
                .where(MEMORIES.EXPIRES.le(DSL.currentOffsetDateTime()))
                .execute();
    }

    @Override
    public void changed(DSLContext transaction, Schema schema, List<Change> changes, @Nullable Cause cause) {
        for (Change change : changes) {
            if (!change.objectClass().equals(BuiltIn.MEMORY.name())
                    || change.after().isNull()
                    || !change.changed().contains("value")) continue;
            UUID memory = UUID.fromString(change.id());
            Instant now = Ids.now();
            transaction.executeInsert(new MemoryVersionsRecord(
                    Ids.at(now),
                    memory,
                    change.after().path("value").stringValue(),
                    change.after().path("updatedBy").stringValue(),
                    now.atOffset(ZoneOffset.UTC),
                    cause == null ? null : cause.run()));
            transaction
                    .deleteFrom(MEMORY_VERSIONS)
                    .where(MEMORY_VERSIONS.ID.in(DSL.select(MEMORY_VERSIONS.ID)
                            .from(MEMORY_VERSIONS)
                            .where(MEMORY_VERSIONS.MEMORY_ID.eq(memory))
                            .orderBy(MEMORY_VERSIONS.WRITTEN_AT.desc())
                            .offset(MAX_VERSIONS)))
                    .execute();
        }
    }

    private static Condition seenBy(User caller) {
        return MEMORIES.OWNER
                .in(
                        caller.builds()
                                ? List.of("", caller.id().toString())
                                : List.of(caller.id().toString()))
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
        return Page.of(
                database.sql()
                        .selectFrom(MEMORIES)
                        .where(
                                seenBy(caller),
                                namespace.isEmpty()
                                        ? DSL.noCondition()
                                        : MEMORIES.NAMESPACE.eq(Namespace.requireName(namespace)),
                                DSL.condition(
                                        "strpos({0}, {1}) > 0",
                                        Columns.folded(DSL.concat(MEMORIES.KEY, DSL.inline(" "), MEMORIES.VALUE)),
                                        Columns.folded(DSL.val(Texts.storable(search)))))
                        .orderBy(MEMORIES.UPDATEDAT.desc(), MEMORIES.ID)
                        .offset(offset)
                        .limit(limit + 1)
                        .fetch(Memories::read),
                limit,
                _ -> String.valueOf(offset + limit));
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

    public Memory get(User caller, UUID id) {
        return database.sql()
                .fetchOptional(MEMORIES, MEMORIES.ID.eq(id), seenBy(caller))
                .map(Memories::read)
                .orElseThrow(() -> Failure.notFound("memory", id));
    }

    public Memory put(User caller, NewMemory given) {
        Instant expires = given.ttlSeconds() == null ? null : Instant.now().plusSeconds(given.ttlSeconds());
        return write(
                caller,
                Namespace.requireName(given.namespace()),
                given.personal(),
                given.key(),
                given.value(),
                expires);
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
        Namespace namespace = personal ? Namespace.personal(name, caller, caller) : Namespace.shared(name);
        return database.transaction(sql -> {
            UUID id = namespace.write(
                    key,
                    value,
                    expires,
                    Ids.now(),
                    caller,
                    data.insideFlow(caller, catalog.library().schema(), sql, null));
            return read(sql.fetchSingle(MEMORIES, MEMORIES.ID.eq(id)));
        });
    }

    /** The latest first. */
    public List<Version> versions(User caller, UUID id) {
        get(caller, id);
        return database.sql()
                .select(MEMORY_VERSIONS, USERS.NAME)
                .from(MEMORY_VERSIONS)
                .leftJoin(USERS)
                .on(USERS.ID.cast(String.class).eq(MEMORY_VERSIONS.WRITTEN_BY))
                .where(MEMORY_VERSIONS.MEMORY_ID.eq(id))
                .orderBy(MEMORY_VERSIONS.WRITTEN_AT.desc())
                .fetch(row -> new Version(
                        row.value1().getId(),
                        row.value1().getValue(),
                        requireNonNullElse(row.value2(), "a guest"),
                        row.value1().getWrittenAt().toInstant(),
                        row.value1().getRunId()));
    }

    /** As a new version. */
    public Memory restore(User caller, UUID id, UUID version) {
        return change(caller, id, valueOf(caller, id, version));
    }

    /** Removes that value for good, from every version that has it. */
    public void redact(User caller, UUID id, UUID version) {
        String value = valueOf(caller, id, version);
        caller.requireMayAct("redact a memory");
        database.transaction(sql -> {
            lock(sql, id);
            sql.insertInto(MEMORY_REDACTIONS)
                    .values(id, Ids.now().atOffset(ZoneOffset.UTC))
                    .onConflict(MEMORY_REDACTIONS.MEMORY_ID)
                    .doUpdate()
                    .setNonKeyToExcluded()
                    .execute();
            sql.update(MEMORIES)
                    .set(MEMORIES.VALUE, REDACTED)
                    .where(MEMORIES.ID.eq(id), MEMORIES.VALUE.eq(value))
                    .execute();
            sql.update(MEMORY_VERSIONS)
                    .setNull(MEMORY_VERSIONS.VALUE)
                    .where(MEMORY_VERSIONS.MEMORY_ID.eq(id), MEMORY_VERSIONS.VALUE.eq(value))
                    .execute();
            return Audit.add(sql, caller.name(), Audit.Action.MEMORY_REDACTED, id, "");
        });
    }

    /**
     * For a change that puts back an earlier value from a run's journal. Nothing is kept of a redacted value to tell it by, so
     * after a redaction only a value that a version still has comes back.
     *
     * @param known when the journal's value was still sure to be unredacted
     */
    public static Change withoutRedacted(DSLContext transaction, Change change, Instant known) {
        if (!change.objectClass().equals(BuiltIn.MEMORY.name())
                || change.after().isNull()) return change;
        UUID id = UUID.fromString(change.id());
        lock(transaction, id);
        if (!transaction.fetchExists(
                        MEMORY_REDACTIONS,
                        MEMORY_REDACTIONS.MEMORY_ID.eq(id),
                        MEMORY_REDACTIONS.REDACTED_AT.ge(known.atOffset(ZoneOffset.UTC)))
                || transaction.fetchExists(
                        MEMORY_VERSIONS,
                        MEMORY_VERSIONS.MEMORY_ID.eq(id),
                        MEMORY_VERSIONS.VALUE.eq(change.after().path("value").stringValue()))) return change;
        JsonNode after = change.after().asObject().deepCopy().put("value", REDACTED);
        return new Change(change.objectClass(), change.id(), change.op(), change.before(), after);
    }

    /** So that a redaction and an undo take turns. */
    private static void lock(DSLContext transaction, UUID id) {
        transaction
                .selectOne()
                .from(MEMORIES)
                .where(MEMORIES.ID.eq(id))
                .forUpdate()
                .execute();
    }

    private String valueOf(User caller, UUID id, UUID version) {
        Version found = versions(caller, id).stream()
                .filter(one -> one.id().equals(version))
                .findFirst()
                .orElseThrow(() -> Failure.notFound("version", version));
        if (found.value() == null) throw Failure.conflict("This version has been redacted.");
        return found.value();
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
