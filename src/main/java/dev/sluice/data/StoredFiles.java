package dev.sluice.data;

import static dev.sluice.store.jooq.Tables.FILES;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * Files' bytes. They are stored as soon as they are made, so that no journal has to hold them, but belong to no object
 * until that is saved.
 */
record StoredFiles(DSLContext sql) {
    UUID stage(byte[] bytes) {
        UUID id = UUID.randomUUID();
        sql.insertInto(FILES, FILES.ID, FILES.CONTENT).values(id, bytes).execute();
        return id;
    }

    void attach(ClassTable table, String objectId, UUID staged) {
        UUID object = UUID.fromString(objectId);
        sql.deleteFrom(FILES)
                .where(FILES.OBJECT_ID.eq(object), FILES.ID.ne(staged))
                .execute();
        if (sql.update(FILES)
                        .set(FILES.OBJECT_ID, object)
                        .set(FILES.CLASS_ID, table.id())
                        .where(FILES.ID.eq(staged))
                        .execute()
                == 0) throw gone();
    }

    byte[] staged(UUID id) {
        return read(FILES.ID.eq(id));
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

    void delete(List<String> objectIds) {
        sql.deleteFrom(FILES)
                .where(FILES.OBJECT_ID.eq(
                        DSL.any(objectIds.stream().map(UUID::fromString).toArray(UUID[]::new))))
                .execute();
    }

    /** Deletes what was made before then and never saved. */
    void sweep(Instant before) {
        sql.deleteFrom(FILES)
                .where(FILES.OBJECT_ID.isNull(), FILES.CREATED_AT.lt(before.atOffset(ZoneOffset.UTC)))
                .execute();
    }

    static Failure gone() {
        return Failure.conflict("The file has been deleted or replaced.");
    }
}
