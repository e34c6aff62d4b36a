package dev.sluice.server;

import dev.sluice.value.Failure;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What is known of the disk that the database is on. PostgreSQL doesn't say how much is free, so that is known only of the embedded one. */
public final class DatabaseDisk {
    private static final String DISK_FULL = "53100";

    /** PostgreSQL stops when it can't make the next file of its log, which has this size. */
    private static final long LOG_FILE = 16 << 20;

    public record Space(long total, long free) {}

    private final @Nullable Path folder;
    private volatile boolean hasRefused;

    /** @param folder that of the embedded database */
    DatabaseDisk(@Nullable Path folder) {
        this.folder = folder;
    }

    public static Failure full() {
        return new Failure(
                Failure.UNAVAILABLE,
                "The database's disk is full, so nothing can be saved. Once an admin has made room, the server goes on by itself.");
    }

    public static boolean isWhy(Throwable thrown) {
        return thrown instanceof org.jooq.exception.DataAccessException failed && DISK_FULL.equals(failed.sqlState());
    }

    void note(SQLException failure) {
        if (!DISK_FULL.equals(failure.getSQLState())) return;
        if (!hasRefused) LoggerFactory.getLogger(DatabaseDisk.class).error("The database's disk is full.");
        hasRefused = true;
    }

    public Optional<Space> space() {
        return Optional.ofNullable(folder)
                .map(Path::toFile)
                .map(there -> new Space(there.getTotalSpace(), there.getUsableSpace()))
                .filter(space -> space.total() > 0);
    }

    public boolean isFull() {
        return hasRefused || space().filter(space -> space.free() < LOG_FILE).isPresent();
    }

    /** After a refusal, finds out whether there is room again by using some. */
    public void tryAgain(DSLContext sql) {
        if (!hasRefused) return;
        try {
            sql.transaction(trial -> trial.dsl()
                    .execute(
                            "create temporary table room on commit drop as select repeat('x', 1000) from generate_series(1, %d)"
                                    .formatted(LOG_FILE / 1_000)));
            hasRefused = false;
        } catch (org.jooq.exception.DataAccessException e) {
            if (!isWhy(e)) throw e;
        }
    }
}
