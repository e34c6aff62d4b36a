package dev.sluice.server;

import dev.sluice.value.memory.Bytes;
import java.io.InputStream;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Streams bytes into the files table. */
public final class FileRows {
    private FileRows() {}

    /** Stores a file that no object has, in the place of any with that id. */
    public static void put(DSLContext sql, UUID id, @Nullable UUID run, @Nullable UUID conversation, Bytes bytes) {
        // Without jOOQ, which binds only what is in memory. The driver passes a stream of known length straight on.
        sql.connection(connection -> {
            try (var insert = connection.prepareStatement("""
                    insert into files (id, run_id, conversation_id, content) values (?, ?, ?, ?)
                    on conflict (id) do update set content = excluded.content""");
                    InputStream content = bytes.open()) {
                insert.setObject(1, id);
                insert.setObject(2, run);
                insert.setObject(3, conversation);
                insert.setBinaryStream(4, content, bytes.size());
                insert.executeUpdate();
            }
        });
    }

    /** Keeps the files that a run has not saved, for as long as the log of that other one, or its own. */
    public static void keepUnsaved(DSLContext sql, UUID of, UUID with) {
        sql.execute(
                "update files set kept = true, run_id = {1} where run_id = {0} and object_id is null and conversation_id is null",
                DSL.val(of), DSL.val(with));
    }
}
