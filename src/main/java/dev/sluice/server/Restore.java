package dev.sluice.server;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.flywaydb.core.Flyway;
import tools.jackson.databind.JsonNode;

/** Fills an empty database from a {@link Backup}. It never replaces anything, and a failure leaves the database empty. */
public final class Restore {
    private Restore() {}

    public static Backup.Manifest from(Settings settings, Path file) throws IOException, SQLException {
        if (!Files.isRegularFile(file)) throw Failure.validation("There is no file %s.".formatted(file));
        try (ZipFile zip = open(file)) {
            Backup.Manifest manifest = manifest(zip, file);
            try (var database = CommandConnection.open(settings)) {
                DatabaseRequirements.check(database.connection());
                if (!database.texts("select tablename from pg_tables where schemaname in (current_schema(), 'objects')")
                        .isEmpty()) throw inUse(settings);
                if (manifest.hasSecretKey()) keepKey(settings, read(zip, Settings.SECRET_KEY_FILE));
                fill(database, zip, manifest);
            }
            return manifest;
        }
    }

    private static Failure inUse(Settings settings) {
        return Failure.conflict(
                settings.databaseUrl() != null
                        ? "The database of SLUICE_DATABASE_URL has tables in it. Restore into a new one."
                        : "%s has a database already. Set SLUICE_DATA_DIR to a new folder, or stop the server and move that one away."
                                .formatted(settings.dataDir()));
    }

    private static ZipFile open(Path file) throws IOException {
        try {
            return new ZipFile(file.toFile());
        } catch (java.util.zip.ZipException _) {
            throw notABackup(file);
        }
    }

    private static Failure notABackup(Path file) {
        return Failure.validation("%s is not a whole backup of Sluice.".formatted(file));
    }

    private static Backup.Manifest manifest(ZipFile zip, Path file) throws IOException {
        if (zip.getEntry(Backup.MANIFEST) == null) throw notABackup(file);
        JsonNode json = Json.parse(read(zip, Backup.MANIFEST));
        if (!json.path("format").isInt() || !json.has("tables")) throw notABackup(file);
        if (json.path("format").intValue() > Backup.FORMAT) throw tooNew();
        return Json.MAPPER.treeToValue(json, Backup.Manifest.class);
    }

    private static Failure tooNew() {
        return Failure.validation("A later version of Sluice made this backup. Restore it with that version.");
    }

    private static byte[] read(ZipFile zip, String name) throws IOException {
        var bytes = new ByteArrayOutputStream();
        checked(zip, name, entry -> entry.transferTo(bytes));
        return bytes.toByteArray();
    }

    /** ZipFile doesn't compare checksums by itself, and a row with a flipped bit could well load. */
    private static <E extends Exception> void checked(ZipFile zip, String name, Reader<E> reader)
            throws IOException, E {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) throw new IOException("the backup has no " + name);
        try (var content = new java.util.zip.CheckedInputStream(zip.getInputStream(entry), new java.util.zip.CRC32())) {
            reader.read(content);
            if (content.getChecksum().getValue() != entry.getCrc())
                throw new IOException("%s is damaged in the backup".formatted(name));
        }
    }

    @FunctionalInterface
    private interface Reader<E extends Exception> {
        void read(InputStream content) throws IOException, E;
    }

    private static void keepKey(Settings settings, byte[] key) throws IOException {
        Path file = settings.dataDir().resolve(Settings.SECRET_KEY_FILE);
        if (Files.exists(file) && !Arrays.equals(Files.readAllBytes(file), key))
            throw Failure.conflict(
                    "%s is another key than the backup's. Move it away, or set SLUICE_DATA_DIR to a new folder."
                            .formatted(file));
        Files.write(
                settings.generated(Settings.SECRET_KEY_FILE),
                key,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.SYNC);
    }

    /** Restores the schema as it was at the backup. The next start migrates it further, like any database of an earlier version. */
    private static void fill(CommandConnection database, ZipFile zip, Backup.Manifest manifest)
            throws IOException, SQLException {
        var configured =
                Flyway.configure().dataSource(database.url(), null, null).cleanDisabled(false);
        if (Stream.of(configured.load().info().all())
                .noneMatch(known -> manifest.migration().equals(String.valueOf(known.getVersion())))) throw tooNew();
        Flyway flyway = configured.target(manifest.migration()).load();
        boolean filled = false;
        try {
            flyway.migrate();
            database.connection().setAutoCommit(false);
            load(database, zip, manifest);
            database.connection().commit();
            filled = true;
        } finally {
            if (!database.connection().getAutoCommit()) database.connection().rollback();
            database.connection().setAutoCommit(true);
            database.execute(List.of(filled ? "analyze" : "drop schema if exists objects cascade"));
            if (!filled) flyway.clean();
        }
    }

    private static void load(CommandConnection database, ZipFile zip, Backup.Manifest manifest)
            throws IOException, SQLException {
        // Drop the foreign keys for now, so that the tables can be filled in any order.
        String references = "from pg_constraint where contype = 'f' and connamespace = current_schema()::regnamespace";
        List<String> again = database.texts(
                "select format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) "
                        + references);
        database.execute(database.texts(
                "select format('alter table %s drop constraint %I', conrelid::regclass, conname) " + references));
        database.execute(manifest.before());
        for (Backup.Table table : manifest.tables()) {
            database.execute(List.of("truncate " + table.name()));
            checked(
                    zip,
                    table.entry(),
                    rows -> database.copying().copyIn("copy %s from stdin".formatted(table.name()), rows));
        }
        database.execute(manifest.after());
        database.execute(again);
        database.execute(database.texts("""
                select format('select setval(pg_get_serial_sequence(%L, %L), max(%I)) from %I', table_name, column_name, column_name, table_name)
                from information_schema.columns where table_schema = current_schema() and is_identity = 'YES'"""));
    }
}
