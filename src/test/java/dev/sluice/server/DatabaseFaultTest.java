package dev.sluice.server;

import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.catalog.Catalog;
import dev.sluice.data.postgres.Tables;
import dev.sluice.testing.App;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseFaultTest {
    @Test
    void aFullDiskIsNamedByTheRequestAndByHealthUntilThereIsRoom() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        Database database = App.bean(Database.class);
        // What PostgreSQL raises when it can't extend a file.
        database.sql().execute("""
                create function disk_full() returns trigger language plpgsql as $$ begin raise disk_full; end $$;
                create trigger disk_full before insert on %s execute function disk_full()""".formatted(
                        Tables.name(App.bean(Catalog.class).snapshot().schema().get(things))));
        try {
            // The server may find room again between the two.
            Awaitility.await().untilAsserted(() -> {
                assertThat(ADMIN.post("classes/" + things + "/objects", "{}").refused(503))
                        .startsWith("The database's disk is full");
                assertThat(ADMIN.get("/actuator/health").refused(503)).startsWith("The database's disk is full");
            });
            ADMIN.get("classes/" + things + "/objects").ok();
        } finally {
            database.sql().execute("drop function disk_full cascade");
        }
        Awaitility.await().until(() -> ADMIN.get("/actuator/health").status() == 200);
    }

    @ParameterizedTest
    @CsvSource({
        "13, UTF8, true, 'is PostgreSQL 13, and Sluice needs 14 or later'",
        "18, UTF8, false, lacks ICU's collation"
    })
    void aDatabaseThatWontDoIsRefusedWithTheCause(int version, String encoding, boolean hasIcu, String cause) {
        assertThatThrownBy(() -> DatabaseRequirements.check(version, encoding, hasIcu))
                .hasMessageContaining(cause);
    }

    @Test
    void thatIsCheckedBeforeAnythingIsWritten() throws SQLException {
        Database shared = App.bean(Database.class);
        shared.sql().execute("create database latin encoding 'LATIN1' template template0");
        String url = shared.url().replaceFirst("/\\w+\\?", "/latin?");
        assertThatThrownBy(() -> new Database(Settings.from(Map.of("SLUICE_DATABASE_URL", url))))
                .hasMessageContaining("has the encoding LATIN1, and Sluice needs UTF8");
        try (var latin = java.sql.DriverManager.getConnection(url)) {
            assertThat(DSL.using(latin).fetch("select from pg_tables where schemaname = 'public'"))
                    .isEmpty();
        }
    }

    @Test
    void aDataFolderOfAnotherMajorVersionIsRefusedWithTheSteps(@TempDir Path folder) throws IOException {
        assertThat(App.DATA.resolve("postgres/PG_VERSION")).hasContent(String.valueOf(DatabaseRequirements.EMBEDDED));
        Path version = Files.writeString(
                Files.createDirectory(folder.resolve("postgres")).resolve("PG_VERSION"), "17\n");
        assertThatThrownBy(() -> new Database(Settings.from(Map.of("SLUICE_DATA_DIR", folder.toString()))))
                .hasMessageContainingAll(
                        "PostgreSQL 17, and this Sluice has PostgreSQL 18", "sluice backup", "sluice restore");
        assertThat(version).hasContent("17");
    }

    @Test
    void aBackupDeletesWhatKilledOnesLeftAndNothingElse(@TempDir Path folder) throws IOException, SQLException {
        Path abandoned = Files.writeString(folder.resolve("sluice123.partial"), "PK");
        Path other = Files.writeString(folder.resolve("film.partial"), "");
        Path underWay = folder.resolve("sluice456.partial");
        try (var writing = FileChannel.open(underWay, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            writing.lock();
            // It fails after that, which spares this test a backup of all the others' data.
            assertThatThrownBy(() -> Backup.write(
                            Settings.from(Map.of(
                                    "SLUICE_DATABASE_URL",
                                    App.bean(Database.class).url().replaceFirst("/\\w+\\?", "/none?"))),
                            folder.resolve("a.zip")))
                    .hasMessageContaining("Can't connect");
        }
        assertThat(abandoned).doesNotExist();
        try (Stream<Path> left = Files.list(folder)) {
            assertThat(left).containsExactlyInAnyOrder(other, underWay);
        }
    }
}
