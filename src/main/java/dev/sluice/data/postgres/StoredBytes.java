package dev.sluice.data.postgres;

import static dev.sluice.server.jooq.Tables.FILES;

import dev.sluice.data.FileStore;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** A file's bytes in the database, read a piece at a time. No connection is held between two pieces. */
public record StoredBytes(DSLContext sql, UUID id, long size) implements Bytes {
    private static final int PIECE = 512 << 10;

    public static Optional<Bytes> find(DSLContext sql, org.jooq.Condition which) {
        return sql.select(FILES.ID, DSL.field("octet_length({0})", Long.class, FILES.CONTENT))
                .from(FILES)
                .where(which)
                .fetchOptional(row -> new StoredBytes(sql, row.value1(), row.value2()));
    }

    @Override
    public InputStream open() {
        // A piece arrives as hex.
        long buffer = 3 * Math.min(size, PIECE);
        Memory.take(buffer);
        return new InputStream() {
            private InputStream current = nullInputStream();
            private long fetched;

            @Override
            public int read() throws IOException {
                return next().read();
            }

            @Override
            public int read(byte[] into, int from, int length) throws IOException {
                return next().read(into, from, length);
            }

            private InputStream next() throws IOException {
                if (current.available() == 0 && fetched < size) {
                    current = new ByteArrayInputStream(piece(fetched));
                    fetched += PIECE;
                }
                return current;
            }

            @Override
            public void close() {
                Memory.give(buffer);
            }
        };
    }

    private byte[] piece(long from) {
        return sql.select(DSL.field(
                        "substring({0} from {1} for {2})",
                        byte[].class, FILES.CONTENT, DSL.val((int) from + 1), DSL.val(PIECE)))
                .from(FILES)
                .where(FILES.ID.eq(id))
                .fetchOptional(row -> row.value1())
                .orElseThrow(FileStore::gone);
    }
}
