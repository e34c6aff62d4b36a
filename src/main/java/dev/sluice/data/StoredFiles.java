package dev.sluice.data;

import static dev.sluice.store.jooq.Tables.CONVERSATIONS;
import static dev.sluice.store.jooq.Tables.FILES;

import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Files' bytes. They are stored as soon as they are made, so that no journal has to hold them, but belong to no object
 * until that is saved.
 */
record StoredFiles(DSLContext sql) {
    UUID stage(byte[] bytes, @Nullable UUID run) {
        UUID id = UUID.randomUUID();
        sql.insertInto(FILES, FILES.ID, FILES.CONTENT, FILES.RUN_ID)
                .values(id, bytes, run)
                .execute();
        return id;
    }

    void give(List<UUID> staged, UUID run) {
        sql.update(FILES).set(FILES.RUN_ID, run).where(FILES.ID.in(staged)).execute();
    }

    void discard(List<UUID> staged) {
        sql.deleteFrom(FILES)
                .where(FILES.ID.in(staged), FILES.OBJECT_ID.isNull())
                .execute();
    }

    void attach(DataClass dataClass, String objectId, UUID staged) {
        if (sql.update(FILES)
                        .set(FILES.OBJECT_ID, UUID.fromString(objectId))
                        .set(FILES.KEPT, false)
                        .set(FILES.CLASS_ID, dataClass.id())
                        .where(FILES.ID.eq(staged))
                        .execute()
                == 0) throw gone();
    }

    byte[] staged(UUID id) {
        return read(FILES.ID.eq(id));
    }

    /** A flow can write any id into a message, so it must be of one of the caller's own conversations. */
    byte[] attached(UUID id, UUID owner) {
        return read(FILES.ID
                .eq(id)
                .and(FILES.CONVERSATION_ID.in(
                        DSL.select(CONVERSATIONS.ID).from(CONVERSATIONS).where(CONVERSATIONS.OWNER.eq(owner)))));
    }

    byte[] of(String objectId) {
        return read(FILES.OBJECT_ID.eq(UUID.fromString(objectId)));
    }

    private byte[] read(org.jooq.Condition which) {
        return sql.select(FILES.CONTENT)
                .from(FILES)
                .where(which)
                .fetchOptional(FILES.CONTENT)
                .orElseThrow(StoredFiles::gone);
    }

    /** By the id of each of these objects, that of its bytes. */
    Map<String, UUID> idsOf(List<String> objectIds) {
        if (objectIds.isEmpty()) return Map.of();
        return sql.select(FILES.OBJECT_ID, FILES.ID)
                .from(FILES)
                .where(FILES.OBJECT_ID.eq(
                        DSL.any(objectIds.stream().map(UUID::fromString).toArray(UUID[]::new))))
                .fetchMap(row -> row.value1().toString(), row -> row.value2());
    }

    /** Takes these objects' bytes from them, and gives their ids. Without a run to keep them for, they are deleted. */
    Map<String, UUID> release(List<String> objectIds, @Nullable UUID run) {
        Map<String, UUID> ids = idsOf(objectIds);
        if (ids.isEmpty()) return ids;
        var these = FILES.ID.eq(DSL.any(ids.values().toArray(UUID[]::new)));
        if (run == null) sql.deleteFrom(FILES).where(these).execute();
        else
            sql.update(FILES)
                    .setNull(FILES.OBJECT_ID)
                    .set(FILES.KEPT, true)
                    .set(FILES.RUN_ID, run)
                    .where(these)
                    .execute();
        return ids;
    }

    /** Staged bytes that a rehearsal's commit will need. */
    void keep(List<UUID> staged, UUID run) {
        if (!staged.isEmpty())
            sql.update(FILES)
                    .set(FILES.KEPT, true)
                    .set(FILES.RUN_ID, run)
                    .where(FILES.ID.in(staged), FILES.OBJECT_ID.isNull())
                    .execute();
    }

    /** A run can hand a file to one that it starts, so the file stays while any of that family is under way. A kept one stays as long as its run. */
    void sweep(Instant before) {
        sql.execute("""
                delete from files f where object_id is null and conversation_id is null and created_at < {0} and not (kept and exists (select from runs where id = f.run_id)) and not exists (
                    with recursive family as (select id, ended_at from runs where id = f.run_id
                                              union select r.id, r.ended_at from runs r join family on r.parent = family.id)
                    select from family where ended_at is null)""", DSL.val(before));
    }

    static Failure gone() {
        return Failure.conflict("The file has been deleted or replaced.");
    }
}
