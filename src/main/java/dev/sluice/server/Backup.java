package dev.sluice.server;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/**
 * All that is stored at one moment, as a zip of a manifest and each table's rows in PostgreSQL's COPY text. The embedded
 * PostgreSQL has no pg_dump, and a copy of its files would open only on the same version and platform.
 */
public final class Backup {
    static final int FORMAT = 1;
    static final String MANIFEST = "manifest.json";
    private static final String PARTIAL = ".partial";

    /** Sluice's own tables and those of the classes, without Flyway's history. */
    private static final String TABLES = """
            from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where n.nspname in (current_schema(), 'objects') and c.relkind = 'r' and c.relname <> 'flyway_schema_history'""";

    private static final String NAME =
            "case n.nspname when 'objects' then 'objects.' else '' end || quote_ident(c.relname)";

    /**
     * This is a stored format: add to it, and change nothing.
     *
     * @param migration the database's latest migration. A restore makes Sluice's own tables by migrating up to it
     * @param before the statements that make the classes' tables
     * @param after the statements that make their constraints and indexes
     */
    public record Manifest(
            int format,
            Instant madeAt,
            String migration,
            boolean hasSecretKey,
            List<String> before,
            List<Table> tables,
            List<String> after) {
        public long rows() {
            return tables.stream().mapToLong(Table::rows).sum();
        }
    }

    /** @param name as SQL spells it */
    public record Table(String name, String entry, long rows) {}

    private Backup() {}

    public static Manifest write(Settings settings, Path file) throws IOException, SQLException {
        if (Files.exists(file))
            throw Failure.conflict("%s is there already. Give the name of a new file.".formatted(file));
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) throw Failure.validation("There is no folder %s.".formatted(folder));
        if (settings.databaseUrl() == null && !Files.exists(settings.dataDir().resolve("postgres")))
            throw Failure.configuration("There is no database in %s. Set SLUICE_DATA_DIR as it is for the server."
                    .formatted(settings.dataDir()));
        deleteAbandoned(folder);
        // A temporary file is readable only by its owner, and gets the real name only once it is complete.
        Path partial = Files.createTempFile(folder, "sluice", PARTIAL);
        partial.toFile().deleteOnExit();
        try {
            Manifest manifest;
            try (var written = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                // The system frees it however this process ends, which is how a later backup tells that it has.
                written.lock();
                try (var database = CommandConnection.open(settings);
                        var zip = new ZipOutputStream(new BufferedOutputStream(
                                CloseShieldOutputStream.wrap(Channels.newOutputStream(written))))) {
                    zip.setLevel(java.util.zip.Deflater.BEST_SPEED);
                    manifest = write(database, settings, zip);
                }
                written.force(true);
                Files.move(partial, file);
            }
            return manifest;
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** What backups that were killed have left in the folder. */
    private static void deleteAbandoned(Path folder) throws IOException {
        try (var found = Files.newDirectoryStream(folder, "sluice[0-9]*" + PARTIAL)) {
            for (Path partial : found) {
                try (var channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                    if (channel.tryLock() != null) Files.delete(partial);
                } catch (IOException | java.nio.channels.OverlappingFileLockException _) {
                    // it is another user's, or still being written
                }
            }
        }
    }

    private static Manifest write(CommandConnection database, Settings settings, ZipOutputStream zip)
            throws IOException, SQLException {
        if (database.texts("select to_regclass('flyway_schema_history')::text").getFirst() == null)
            throw Failure.configuration("Sluice has never used this database, so there is nothing to back up.");
        // No class may change between the moment of the snapshot and the locks on its tables.
        database.execute(List.of(
                "select pg_advisory_lock(%d)".formatted(Database.CATALOG_LOCK),
                "begin isolation level repeatable read, read only"));
        List<String> names = database.texts("select %s %s order by 1".formatted(NAME, TABLES));
        database.execute(List.of(
                "lock table %s in access share mode".formatted(String.join(", ", names)),
                "select pg_advisory_unlock(%d)".formatted(Database.CATALOG_LOCK)));
        Instant madeAt = Instant.now();
        List<Table> tables = new ArrayList<>();
        for (String name : names) {
            String entry = "tables/" + name.replace("\"", "");
            zip.putNextEntry(new ZipEntry(entry));
            tables.add(new Table(name, entry, database.copying().copyOut("copy %s to stdout".formatted(name), zip)));
        }
        Path key = settings.dataDir().resolve(Settings.SECRET_KEY_FILE);
        boolean hasKey = settings.secretKey() == null && Files.exists(key);
        if (hasKey) {
            zip.putNextEntry(new ZipEntry(Settings.SECRET_KEY_FILE));
            Files.copy(key, zip);
        }
        var manifest = new Manifest(
                FORMAT,
                madeAt,
                database.texts(
                                "select version from flyway_schema_history where version is not null order by installed_rank desc limit 1")
                        .getFirst(),
                hasKey,
                classTables(database),
                tables,
                constraintsAndIndexes(database));
        zip.putNextEntry(new ZipEntry(MANIFEST));
        zip.write(Json.bytes(manifest));
        return manifest;
    }

    private static List<String> classTables(CommandConnection database) {
        return database.texts("""
                select format('create table %s (%s)', c.oid::regclass, string_agg(
                    format('%I %s', attname, format_type(atttypid, atttypmod))
                    || case when attcollation <> typcollation then ' collate ' || attcollation::regcollation else '' end
                    || case when attgenerated = 's' then format(' generated always as (%s) stored', pg_get_expr(adbin, adrelid))
                            else coalesce(' default ' || pg_get_expr(adbin, adrelid), '') end
                    || case when attnotnull then ' not null' else '' end, ', ' order by attnum))
                from pg_class c
                join pg_attribute on attrelid = c.oid and attnum > 0 and not attisdropped
                join pg_type t on t.oid = atttypid
                left join pg_attrdef on adrelid = c.oid and adnum = attnum
                where c.relnamespace = 'objects'::regnamespace and c.relkind = 'r' group by c.oid""");
    }

    /** References come last, as they need the keys that they refer to. */
    private static List<String> constraintsAndIndexes(CommandConnection database) {
        return database.texts("""
                select statement from (
                    select format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) statement,
                           contype = 'f' is_reference
                    from pg_constraint where connamespace = 'objects'::regnamespace and contype in ('p', 'u', 'c', 'f')
                    union all
                    select pg_get_indexdef(c.oid), false
                    from pg_class c where c.relnamespace = 'objects'::regnamespace and c.relkind = 'i'
                        and not exists (select from pg_constraint where conindid = c.oid)) found
                order by is_reference""");
    }
}
