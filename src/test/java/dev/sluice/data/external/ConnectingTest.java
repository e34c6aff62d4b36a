package dev.sluice.data.external;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.DatabaseLink;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Failure;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Connecting a team's database, who may use it, and what happens when it is away or slow. */
class ConnectingTest {
    private static final String ONE = "[{name: 'n', type: 'integer'}]";

    private static String classIn(TeamDatabase database, String connection) {
        String table = unique("Row");
        database.tableFor(table, json(ONE));
        database.sql("insert into %s (n) values (1)", database.isPostgres() ? '"' + table + '"' : table);
        return TeamDatabase.classes(connection, table).getFirst();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://ann:p%40ss@db.example/shop?sslmode=require | postgresql://db.example:5432/shop?sslmode=require | ann | p@ss
            jdbc:postgresql://[::1]:6543/my%20shop?user=ann&password=a+b&currentSchema=x | postgresql://[::1]:6543/my%20shop?schema=x | ann | a+b
            mysql://ann:p@s/s@my_host/shop?ssl-mode=VERIFY_IDENTITY | mysql://my_host:3306/shop?sslmode=verify-full | ann | p@s/s
            MariaDB://db.example:3307/shop?useSSL=false | mysql://db.example:3307/shop?sslmode=disable | |
            """)
    void aConnectionStringIsReadAsPeoplePasteIt(String given, String kept, String user, String password) {
        DatabaseAddress address = DatabaseAddress.parse(given);
        assertThat(Arrays.asList(address.toString(), address.user(), address.password()))
                .containsExactly(kept, user, password);
        assertThat(DatabaseAddress.parse(kept).toString()).isEqualTo(kept);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://h/d?socketFactory=x",
                "postgresql://h/d?sslrootcert=/x",
                "mysql://h/d?allowLocalInfile=true",
                "mysql://h/d?sslmode=maybe",
                "mysql://address=(localSocket=/x)/d",
                "sqlite:///d",
                "postgresql://ann:hunter2@h",
                "postgresql://h:99999/d"
            })
    void anyOtherIsRefusedWithoutBeingQuoted(String url) {
        assertThatThrownBy(() -> DatabaseAddress.parse(url))
                .isInstanceOf(Failure.class)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @EnumSource(mode = EXCLUDE, names = "OWN")
    void aWrongPasswordIsNotSavedAndARightOneIsNeverShown(Store store) {
        TeamDatabase database = store.database();
        String name = unique("erp");
        assertThat(database.connect(name, "reader", database.port(), "{password: 'wrong'}")
                        .refused(422))
                .contains("password is wrong");
        assertThat(database.connect(
                                name,
                                "reader",
                                database.port(),
                                "{url: '%sx'}".formatted(database.url(database.port())))
                        .refused(422))
                .contains("has no database");
        ADMIN.get("databases/" + name).is(404);
        assertThat(database.connect(name, "reader", database.port(), "{}")
                        .ok()
                        .path("server")
                        .stringValue())
                .matches("(PostgreSQL|MariaDB|MySQL) \\d+\\.\\d+");
        assertThat(ADMIN.get("databases").text()
                        + ADMIN.get("audit").text()
                        + ADMIN.get("secrets").text()
                        + ADMIN.get("export").text())
                .doesNotContain("s3cret");

        database.connect(name, "reader", database.port(), "{password: null, timeoutSeconds: 9}")
                .ok();
        assertThat(database.connect(name, "writer", database.port(), "{password: null}")
                        .refused(422))
                .contains("password");
        assertThat(ADMIN.post("classes/" + classIn(database, name) + "/objects", "{n: 2}")
                        .refused(403))
                .contains("for reading only");
        database.connect(name, "reader", database.port(), "{writable: true}").ok();
        assertThat(ADMIN.post("classes/" + classIn(database, name) + "/objects", "{n: 2}")
                        .refused(403))
                .contains("doesn't let the account");
    }

    @Test
    void onlyThoseItIsSharedWithChooseItsTablesAndColumns() {
        TeamDatabase database = Store.POSTGRESQL.database();
        String name = unique("erp");
        String role = unique("analyst");
        database.connect(name, "reader", database.port(), "{sharedWith: ['%s']}".formatted(role))
                .ok();
        String table = unique("Pay");
        database.tableFor(table, json("[{name: 'n', type: 'integer'}, {name: 'salary', type: 'integer'}]"));
        ObjectNode made = json(
                        "{name: '%1$s', editors: ['builder'], table: {database: '%2$s', name: '%1$s'}, properties: %3$s}",
                        table, name, ONE)
                .asObject();
        Client other = App.user("builder");

        other.get("databases/" + name + "/tables").is(404);
        assertThat(other.apply("classes", made).refused(403)).contains("with whom the database " + name + " is shared");
        App.user("builder", role).apply("classes", made).ok();
        other.apply("classes", made.put("description", "Fine.")).ok();
        made.withArray("/properties").add(json("{name: 'x', type: 'integer', column: 'salary'}"));
        other.apply("classes", made).is(403);
    }

    @Test
    void aClassKeepsToOneDatabase() {
        String own = App.objectClass("{properties: " + ONE + "}");
        String theirs = Store.POSTGRESQL.objectClass("{properties: " + ONE + "}");
        assertThat(ADMIN.apply(
                                "classes",
                                json(
                                        "{name: '%s', properties: [{name: 'r', type: 'reference', class: '%s'}]}",
                                        unique("Note"), theirs))
                        .refused(422))
                .contains("is in another database");
        assertThat(ADMIN.apply("classes", json("{name: '%s'}", theirs)).refused(409))
                .contains("can't move into or out of");
        assertThat(App.refusal(
                        "{dataSources: [{name: 'a', class: '%s'}, {name: 'b', class: '%s'}], nodes: [{id: 'p', type: 'persistObjects', dataSources: ['a', 'b']}]}",
                        own, theirs))
                .anyMatch(problem -> problem.contains("can't span two databases"));
        String later = unique("Later");
        assertThat(ADMIN.apply("classes", json("{name: '%s', table: {database: 'nowhere', name: 't'}}", later))
                        .text())
                .contains("has not been connected yet");
        assertThat(ADMIN.get("classes/" + later + "/objects").refused(422)).contains("nowhere is not connected");
    }

    @ParameterizedTest
    @EnumSource(mode = EXCLUDE, names = "OWN")
    void aLostDatabaseIsNamedAndUsedAgainOnceItIsBack(Store store) {
        try (var link = new DatabaseLink(store.database())) {
            String objects = "classes/" + classIn(store.database(), link.name()) + "/objects";
            ADMIN.get(objects).ok();
            link.setDown(false);
            ADMIN.get(objects).ok();
            link.setDown(true);
            assertThat(ADMIN.get(objects).refused(502)).contains("The database " + link.name() + " can't be reached");
            link.setDown(false);
            ADMIN.post(objects, "{n: 2}").is(201);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EXCLUDE, names = "OWN")
    void savesThatWaitForASlowDatabaseHoldUpNothingElseAndEndAtItsTimeLimit(Store store) throws SQLException {
        TeamDatabase database = store.database();
        String name = unique("slow");
        database.connect(name, "writer", database.port(), "{writable: true, connections: 20}")
                .ok();
        String objectClass = classIn(database, name);
        String table = database.isPostgres() ? '"' + objectClass + '"' : objectClass;
        TestFlow flow = App.flow("""
                {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'},
                 {id: 'u', type: 'updateObjects', dataSource: 's', values: {n: {add: 1}}}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}""", objectClass);
        TestFlow unrelated = App.flow("{nodes: [{id: 'l', type: 'log', message: 'Hi'}]}");
        List<JsonNode> waiting;
        try (Connection other = DriverManager.getConnection(database.ownersUrl())) {
            other.setAutoCommit(false);
            other.createStatement().execute("update %s set n = 100".formatted(table));
            // More than Sluice has connections to its own database.
            waiting = Stream.generate(flow::start).limit(18).toList();
            String blocked = database.isPostgres()
                    ? "select 1 from pg_stat_activity where wait_event_type = 'Lock' and query like '%" + objectClass
                            + "%'"
                    : "select 1 from information_schema.processlist where user = 'writer' and info like '%"
                            + objectClass + "%for update'";
            Awaitility.await()
                    .atMost(Duration.ofSeconds(25))
                    .until(() -> database.sql(blocked).size() == 18);
            assertThat(unrelated.run().path("status").stringValue()).isEqualTo("succeeded");
            assertThat(database.sql(blocked)).hasSize(18);

            database.connect(name, "writer", database.port(), "{writable: true, timeoutSeconds: 1}")
                    .ok();
            assertThat(flow.error())
                    .startsWith("limit: The database " + name + " took more than its time limit of 1 s");
            other.commit();
        }
        waiting.forEach(run -> ADMIN.until("succeeded", run));
        assertThat(database.sql("select n from " + table)).containsExactly("118");
    }
}
