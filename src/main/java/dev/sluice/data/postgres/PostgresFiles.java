package dev.sluice.data.postgres;

import static dev.sluice.server.jooq.Tables.CONVERSATIONS;
import static dev.sluice.server.jooq.Tables.FILES;

import dev.sluice.data.DataStore;
import dev.sluice.data.FileStore;
import dev.sluice.data.Passages;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.FileRows;
import dev.sluice.server.SqlSession;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Bytes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Files' bytes, in the files table. */
public record PostgresFiles(DSLContext sql, Schema schema) implements FileStore {
    @Override
    public UUID stage(Bytes bytes, @Nullable UUID run) {
        UUID id = UUID.randomUUID();
        FileRows.put(sql, id, run, null, bytes);
        return id;
    }

    public static void give(SqlSession session, List<UUID> staged, UUID run) {
        session.sql()
                .update(FILES)
                .set(FILES.RUN_ID, run)
                .where(FILES.ID.in(staged))
                .execute();
    }

    public static Bytes staged(SqlSession session, UUID id) {
        return StoredBytes.find(session.sql(), FILES.ID.eq(id)).orElseThrow(FileStore::gone);
    }

    public static void discard(SqlSession session, List<UUID> staged) {
        session.sql()
                .deleteFrom(FILES)
                .where(FILES.ID.in(staged), FILES.OBJECT_ID.isNull())
                .execute();
    }

    @Override
    public void attach(DataClass dataClass, String objectId, UUID staged) {
        var update = sql.update(FILES)
                .set(FILES.OBJECT_ID, UUID.fromString(objectId))
                .set(FILES.KEPT, false)
                .set(FILES.CLASS_ID, dataClass.id())
                .where(FILES.ID.eq(staged));
        if (ConstraintErrors.explained(schema, update::execute) == 0) throw FileStore.gone();
    }

    @Override
    public Bytes readStaged(UUID id) {
        return read(FILES.ID.eq(id));
    }

    @Override
    public Bytes readAttachment(UUID id, UUID owner) {
        return read(FILES.ID
                .eq(id)
                .and(FILES.CONVERSATION_ID.in(
                        DSL.select(CONVERSATIONS.ID).from(CONVERSATIONS).where(CONVERSATIONS.OWNER.eq(owner)))));
    }

    @Override
    public Bytes read(String objectId) {
        return read(FILES.OBJECT_ID.eq(UUID.fromString(objectId)));
    }

    private Bytes read(org.jooq.Condition which) {
        return StoredBytes.find(sql, which).orElseThrow(FileStore::gone);
    }

    @Override
    public Map<String, UUID> contentIds(List<String> objectIds) {
        if (objectIds.isEmpty()) return Map.of();
        return sql.select(FILES.OBJECT_ID, FILES.ID)
                .from(FILES)
                .where(FILES.OBJECT_ID.eq(
                        DSL.any(objectIds.stream().map(UUID::fromString).toArray(UUID[]::new))))
                .fetchMap(row -> row.value1().toString(), row -> row.value2());
    }

    @Override
    public Map<String, UUID> detach(List<String> objectIds, @Nullable UUID run) {
        Map<String, UUID> ids = contentIds(objectIds);
        if (ids.isEmpty()) return ids;
        var these = FILES.ID.eq(DSL.any(ids.values().toArray(UUID[]::new)));
        var statement = run == null
                ? sql.deleteFrom(FILES).where(these)
                : sql.update(FILES)
                        .setNull(FILES.OBJECT_ID)
                        .set(FILES.KEPT, true)
                        .set(FILES.RUN_ID, run)
                        .where(these);
        ConstraintErrors.explained(schema, statement::execute);
        return ids;
    }

    @Override
    public void keep(List<UUID> staged, UUID run) {
        if (!staged.isEmpty())
            sql.update(FILES)
                    .set(FILES.KEPT, true)
                    .set(FILES.RUN_ID, run)
                    .where(FILES.ID.in(staged), FILES.OBJECT_ID.isNull())
                    .execute();
    }

    /**
     * A run can pass a file to runs that it starts, so the file stays until all of those have ended. A kept one stays as long as its run, and
     * so does one that a caller can get again by repeating an idempotency key, or from a form's result.
     */
    public static void sweep(SqlSession session, Instant before) {
        session.sql().execute("""
                delete from files f where object_id is null and conversation_id is null and created_at < {0} and not (kept and exists (select from runs where id = f.run_id)) and not exists (
                    with recursive family as (select id, ended_at from runs where id = f.run_id
                                              union select r.id, r.ended_at from runs r join family on r.parent = family.id)
                    select from family where ended_at is null) and not exists (
                    select from runs r join idempotency_keys k on k.run_id = r.id
                    where r.id = f.run_id and position(convert_to(f.id::text, 'UTF8') in coalesce(r.response, '') || r.summary) > 0)""", DSL.val(before));
    }

    @Override
    public Passages passages(DataClass dataClass, Filter filter, DataStore.ReadFilters readable) {
        return new PostgresPassages(sql, dataClass, new ObjectSql(dataClass, schema, readable), filter);
    }
}
