package dev.sluice.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/** What Sluice needs of its PostgreSQL. It is checked before anything is written, as a lack would otherwise show as some later query's fault. */
final class DatabaseRequirements {
    /** The first with idle_session_timeout, which frees the runs of a frozen server. */
    private static final int OLDEST = 14;

    /** That of the binaries in the jar. */
    static final int EMBEDDED = 18;

    private DatabaseRequirements() {}

    static void check(Connection connection) {
        var found = DSL.using(connection, SQLDialect.POSTGRES).fetchSingle("""
                select current_setting('server_version_num')::integer / 10000, current_setting('server_encoding'),
                       exists (select from pg_collation where collname = 'und-x-icu')""");
        check(found.get(0, Integer.class), found.get(1, String.class), found.get(2, Boolean.class));
    }

    static void check(int version, String encoding, boolean hasIcu) {
        Settings.require(
                version >= OLDEST,
                "The database (SLUICE_DATABASE_URL) is PostgreSQL %d, and Sluice needs %d or later. Upgrade it, or leave the setting out to use the embedded one."
                        .formatted(version, OLDEST));
        Settings.require(
                encoding.equals("UTF8"),
                "The database (SLUICE_DATABASE_URL) has the encoding %s, and Sluice needs UTF8. Make one with: create database sluice encoding 'UTF8' template template0"
                        .formatted(encoding));
        Settings.require(
                hasIcu,
                "The database (SLUICE_DATABASE_URL) lacks ICU's collation und-x-icu, which Sluice needs in order to compare and search text. "
                        + "Use a PostgreSQL that was built with ICU. If this one was, run as a superuser: select pg_import_system_collations('pg_catalog')");
    }

    /** PostgreSQL opens only the files of its own major version. */
    static void checkFolder(Path data) throws IOException {
        Path file = data.resolve("PG_VERSION");
        if (!Files.exists(file)) return;
        String version = Files.readString(file).strip();
        Settings.require(
                version.equals(String.valueOf(EMBEDDED)),
                "%s holds a database of PostgreSQL %s, and this Sluice has PostgreSQL %d. Nothing has been changed. To move the data: "
                                .formatted(data, version, EMBEDDED)
                        + "1. With the Sluice that made this folder, run: sluice backup sluice.zip  "
                        + "2. Set SLUICE_DATA_DIR to a new folder.  "
                        + "3. With this Sluice, run: sluice restore sluice.zip");
    }
}
