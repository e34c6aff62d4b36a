package dev.sluice.knowledge;

import static dev.sluice.server.jooq.Tables.MEMORIES;
import static dev.sluice.server.jooq.Tables.MEMORY_REDACTIONS;
import static dev.sluice.server.jooq.Tables.MEMORY_VERSIONS;
import static dev.sluice.server.jooq.Tables.USERS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.classes.BuiltInClasses;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.Database;
import dev.sluice.server.SqlSession;
import dev.sluice.server.jooq.tables.records.MemoryVersionsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The values that each memory has had, to restore or to redact. */
@Service
public class MemoryVersions implements ChangeListener {
    private static final int MAX_VERSIONS = 50;
    private static final String REDACTED = "[redacted]";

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

    private final Database database;
    private final Memories memories;

    MemoryVersions(Database database, Memories memories) {
        this.database = database;
        this.memories = memories;
    }

    @Override
    public void changed(SqlSession session, Schema schema, List<Change> changes, @Nullable Cause cause) {
        DSLContext transaction = session.sql();
        for (Change change : changes) {
            if (!change.objectClass().equals(BuiltInClasses.MEMORY.name())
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

    /** The latest first. */
    public List<Version> of(User caller, UUID id) {
        memories.get(caller, id);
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
    public Memories.Memory restore(User caller, UUID id, UUID version) {
        return memories.change(caller, id, valueOf(caller, id, version));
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
     * For a change that puts back an earlier value from a run's journal. A redacted value is not kept in any form that it could be recognised by, so
     * after a redaction only a value that a version still has comes back.
     *
     * @param known when the journal's value was still sure to be unredacted
     */
    public static Change withoutRedacted(DSLContext transaction, Change change, Instant known) {
        if (!change.objectClass().equals(BuiltInClasses.MEMORY.name())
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

    /** Keeps a redaction and an undo from running at the same time. */
    private static void lock(DSLContext transaction, UUID id) {
        transaction
                .selectOne()
                .from(MEMORIES)
                .where(MEMORIES.ID.eq(id))
                .forUpdate()
                .execute();
    }

    private String valueOf(User caller, UUID id, UUID version) {
        Version found = of(caller, id).stream()
                .filter(one -> one.id().equals(version))
                .findFirst()
                .orElseThrow(() -> Failure.notFound("version", version));
        if (found.value() == null) throw Failure.conflict("This version has been redacted.");
        return found.value();
    }
}
