package dev.sluice.server;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.SluiceCommand;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.TestFlow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class BackupTest {
    private final Path folder = OtherServer.newFolder();
    private final Path file = folder.resolve("backup.zip");
    private final Map<String, String> elsewhere = Map.of("SLUICE_DATA_DIR", folder.toString());

    @org.junit.jupiter.api.AfterEach
    void deleteFolder() {
        org.springframework.util.FileSystemUtils.deleteRecursively(folder.toFile());
    }

    /** Its exit code and what it printed. */
    private static String sluice(Map<String, String> settings, String command, Object file) {
        var printed = new ByteArrayOutputStream();

        return SluiceCommand.run(
                        List.of(command, file.toString()),
                        App.environment(settings),
                        InputStream.nullInputStream(),
                        printed,
                        printed)
                + " " + printed.toString(UTF_8);
    }

    private static List<String> definitions(Map<String, String> settings) throws IOException, SQLException {
        try (var session = CommandConnection.open(Settings.from(App.environment(settings)))) {
            return session.texts("""
                select indexdef from pg_indexes where schemaname in ('public', 'objects') union all
                select conrelid::regclass || pg_get_constraintdef(oid) from pg_constraint where connamespace::regnamespace::text in ('public', 'objects') union all
                select concat_ws(' ', table_name, column_name, udt_name, is_nullable, collation_name, column_default, generation_expression)
                from information_schema.columns where table_schema in ('public', 'objects') order by 1""");
        }
    }

    @Test
    void allThatIsStoredComesBackInAnotherFolderWhileTheServerGoesOn() throws IOException, SQLException {
        String files = App.objectClass("{file: true}");
        JsonNode scan =
                ADMIN.upload(files, "scan.pdf", new byte[] {0, '\\', '\n', -1}).ok();
        String notes = App.objectClass(
                "{properties: [{name: 'text', type: 'string', searchable: true, unique: true}, {name: 'sum', type: 'decimal', indexed: true}, {name: 'scan', type: 'reference', class: '%s'}]}"
                        .formatted(files),
                "{text: 'Blåbær\\tjam\\n', sum: 0.10, scan: %s}".formatted(scan.path("id")));
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'opens-the-shop'}").ok();
        var shop = new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "application/json", "{}"));
        TestFlow flow = App.flow(
                "{nodes: [{id: 'a', type: 'http', url: '%s', headers: {Key: {secret: '%s'}}}, {id: 'nap', type: 'sleep', seconds: 3600}]}",
                shop.url(), secret);
        JsonNode waiting = flow.run();
        Client user = App.user("builder");
        TestFlow ticking = App.triggered(App.account(), "{type: 'schedule', cron: '* * * * * *'}", "{}");

        assertThat(sluice(Map.of(), "backup", file)).startsWith("0 Wrote ").contains("keep it private");
        ticking.make("paused").ok();
        Instant backedUp = Instant.now();
        assertThat(sluice(Map.of(), "backup", file)).startsWith("1 ").contains("there already");
        assertThat(sluice(Map.of(), "restore", file)).startsWith("1 ").contains("has a database already");
        assertThat(sluice(elsewhere, "restore", damaged())).startsWith("1 The restore failed");
        assertThat(sluice(elsewhere, "restore", file)).startsWith("0 Restored ");

        Map<String, String> asCopy = new HashMap<>(elsewhere);
        asCopy.putAll(
                Map.of("SLUICE_AUTOMATIONS", "off", "SLUICE_OUTGOING_MAIL", "off", "SLUICE_INSTALLATION_NAME", "Copy"));
        try (OtherServer restored = OtherServer.with(asCopy)) {
            Client there = restored.admin();
            String run = "runs/" + waiting.path("id").stringValue();
            for (String path : List.of(
                    "export",
                    "users?limit=1000",
                    run,
                    run + "/events",
                    "classes/" + notes + "/objects?fullText=jam",
                    "classes/%s/objects/%s/content"
                            .formatted(files, scan.path("id").stringValue()))) {
                assertThat(there.get(path).response().body())
                        .as(path)
                        .isEqualTo(ADMIN.get(path).response().body());
            }
            assertThat(definitions(elsewhere)).isEqualTo(definitions(Map.of()));
            user.at(there.address())
                    .apply("classes", json("{name: '%s'}", unique("Later")))
                    .ok();
            there.post(flow.runs(), "{}").is(202);
            assertThat(shop.received().stream().map(request -> request.headers().getFirst("Key")))
                    .containsExactly("opens-the-shop", "opens-the-shop");
            there.post(run + "/cancel", null).ok();
            there.until("cancelled", waiting);
            assertThat(there.get("settings").ok().asObject().retain("name", "automations", "outgoingMail"))
                    .isEqualTo(json("{name: 'Copy', automations: false, outgoingMail: false}"));
            assertThat(there.send("PATCH", "settings", "{automations: true}").refused(409))
                    .contains("SLUICE_AUTOMATIONS");
            assertThat(there.items("runs?flow=" + ticking.name()))
                    .noneMatch(tick ->
                            Instant.parse(tick.path("startedAt").stringValue()).isAfter(backedUp));
        }
    }

    /** A copy whose first table no longer has the checksum that the zip's directory gives for it. */
    private Path damaged() throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int name = new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf("tables/api_keys");
        bytes[name - 30] ^= 1;
        return Files.write(folder.resolve("damaged.zip"), bytes);
    }

    @Test
    void whatCannotBeDoneSaysWhyAndMakesNoDatabase() throws IOException {
        assertThat(sluice(elsewhere, "backup", file)).startsWith("1 There is no database in");
        assertThat(sluice(elsewhere, "restore", file)).startsWith("1 There is no file");
        assertThat(sluice(elsewhere, "restore", Files.writeString(file, "text")))
                .contains("is not a whole backup");
        assertThat(sluice(elsewhere, "bakup", file)).startsWith("2 ").contains("sluice backup");
        assertThat(folder.resolve("postgres")).doesNotExist();
    }
}
