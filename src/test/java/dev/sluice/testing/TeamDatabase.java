package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;

import dev.sluice.data.sql.Dialect;
import dev.sluice.server.Database;
import dev.sluice.value.Json;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A team's own database on a real server, connected to the application under its {@link #name}. Its accounts are {@code writer} and
 * {@code reader}, neither of which may make a table.
 *
 * @param ownersUrl for JDBC
 */
public record TeamDatabase(String name, boolean isPostgres, int port, String ownersUrl) {
    public static final String PASSWORD = "s3cret/of the:team";

    private static final Map<Boolean, TeamDatabase> SHARED = new HashMap<>();

    /** The one that tests share, each with tables of its own. */
    public static synchronized TeamDatabase shared(boolean isPostgres) {
        return SHARED.computeIfAbsent(isPostgres, TeamDatabase::fresh);
    }

    /** An empty one. */
    public static synchronized TeamDatabase fresh(boolean isPostgres) {
        String name = Documents.unique("team").toLowerCase(Locale.ROOT);
        TeamDatabase made = isPostgres ? inPostgres(name) : inMariaDb(name);
        made.connect(name, "writer", made.port, "{writable: true}").ok();
        return made;
    }

    /** Beside the application's own database, on the same server. */
    private static TeamDatabase inPostgres(String name) {
        String own = App.bean(Database.class).url();
        for (String account : List.of("reader", "writer"))
            if (run(own, "select 1 from pg_roles where rolname = '%s'".formatted(account))
                    .isEmpty()) run(own, "create role %s login password '%s'".formatted(account, PASSWORD));
        run(own, "create database " + name);
        run(own, "alter database %s set synchronous_commit = off".formatted(name));
        var made = new TeamDatabase(
                name, true, URI.create(own.substring(5)).getPort(), own.replace("/postgres?", "/" + name + "?"));
        made.sql("""
                alter default privileges grant select on tables to reader; alter default privileges grant select, insert, update, delete on tables to writer;
                alter default privileges grant usage on sequences to writer; alter default privileges grant usage on schemas to reader, writer""");
        return made;
    }

    private static TeamDatabase inMariaDb(String name) {
        run(MariaDb.url(MariaDb.PORT, ""), """
                create database %1$s character set utf8mb4;
                create user if not exists reader identified by '%2$s'; create user if not exists writer identified by '%2$s';
                grant select on %1$s.* to reader; grant select, insert, update, delete on %1$s.* to writer""".formatted(name, PASSWORD));
        return new TeamDatabase(name, false, MariaDb.PORT, MariaDb.url(MariaDb.PORT, name));
    }

    public String url(int at) {
        return "%s://127.0.0.1:%d/%s".formatted(isPostgres ? "postgresql" : "mysql", at, name);
    }

    /** Connects it under that name too, or anew. */
    public Client.Answer connect(String as, String account, int at, String settings) {
        ObjectNode all = Json.object().put("url", url(at)).put("user", account).put("password", PASSWORD);
        return App.ADMIN.send(
                "PUT", "databases/" + as, all.setAll(json(settings).asObject()));
    }

    /**
     * Runs statements as the database's owner, and gives the rows of the first, with | between their values. In them, {@code $key} stands for a
     * primary key that the database counts up, and {@code $time} for a time without a zone.
     */
    @SuppressWarnings("AnnotateFormatMethod") // most callers pass statements that were put together
    public List<String> sql(String statements, Object... values) {
        return run(
                ownersUrl,
                (values.length == 0 ? statements : statements.formatted(values))
                        .replace(
                                "$key",
                                isPostgres
                                        ? "integer generated always as identity primary key"
                                        : "integer auto_increment primary key")
                        .replace("$time", isPostgres ? "timestamp" : "datetime(6)"));
    }

    private static List<String> run(String url, String statements) {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            List<String> rows = new ArrayList<>();
            if (!statement.execute(statements)) return rows;
            for (ResultSet found = statement.getResultSet(); found.next(); ) {
                var row = new StringJoiner("|");
                for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) row.add(found.getString(i));
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    /** Makes a table for a class's properties, and gives the class's {@code table}. The tables of the classes that it refers to have their names. */
    public JsonNode tableFor(String table, JsonNode properties) {
        Dialect dialect = isPostgres ? Dialect.POSTGRESQL : Dialect.MARIADB;
        List<String> columns = new ArrayList<>(List.of("id $key"));
        for (JsonNode property : properties) {
            String column = dialect.quoted(property.path("name").stringValue());
            columns.add(
                    column + " " + typeOf(property) + (property.path("required").asBoolean(false) ? " not null" : "")
                            + (property.path("unique").asBoolean(false) ? " unique" : ""));
            if (property.has("class"))
                columns.add("foreign key (%s) references %s (id)"
                        .formatted(column, dialect.quoted(property.get("class").stringValue())));
        }
        sql("create table %s (%s)", dialect.quoted(table), String.join(", ", columns));
        return Json.object().put("database", name).put("name", table);
    }

    private String typeOf(JsonNode property) {
        return switch (property.path("type").stringValue()) {
            case "string", "enum" -> "varchar(200)";
            case "integer" -> "bigint";
            case "reference" -> "integer";
            case "decimal" ->
                property.has("scale")
                        ? "numeric(30, %s)".formatted(property.get("scale"))
                        : isPostgres ? "numeric" : "numeric(50, 20)";
            case "datetime" -> isPostgres ? "timestamptz" : "datetime(6)";
            default -> property.path("type").stringValue();
        };
    }

    /** The classes that it proposes for these tables, by their tables' names. */
    public static Map<String, ObjectNode> proposed(String database, String... tables) {
        Map<String, ObjectNode> classes = new LinkedHashMap<>();
        App.ADMIN
                .post("databases/" + database + "/classes", Json.object().set("tables", Json.of(tables)))
                .ok()
                .path("classes")
                .forEach(made -> classes.put(made.at("/table/name").stringValue(), made.asObject()));
        return classes;
    }

    /** Applies them as they are proposed, and gives their names. */
    public static List<String> classes(String database, String... tables) {
        JsonNode classes = Json.of(proposed(database, tables).values());
        App.ADMIN
                .post("apply", Json.object().put("format", 1).set("classes", classes))
                .ok();
        return Documents.each(classes, "name");
    }
}
