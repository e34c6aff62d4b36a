package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.CONNECTIONS;

import dev.sluice.server.Database;
import dev.sluice.value.Named;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The secrets, service accounts, connections, MCP servers and databases that flows and classes can name. Each list is read when it is first asked for. */
public final class UsableResources {
    /** The kind of connection that an MCP server is. */
    public static final String MCP = "mcp";

    public static final String DATABASE = "database";

    /** The kind that another Sluice is. Flows use one as they do an MCP server. */
    public static final String INSTALLATION = "installation";

    /** The kind of those that are called connections in flows, and that sign in at an API. */
    public static final String API = "api";

    private final DSLContext sql;

    /** Their definitions, by kind and name. */
    private final Map<String, Map<String, JsonNode>> connections = new HashMap<>();

    private @Nullable List<Secrets.Listed> secrets;
    private @Nullable List<User> accounts;

    private UsableResources(DSLContext sql) {
        this.sql = sql;
    }

    public static UsableResources in(DSLContext sql) {
        return new UsableResources(sql);
    }

    public List<Secrets.Listed> secrets() {
        if (secrets == null) secrets = Secrets.of(sql, Secrets.TEAM);
        return secrets;
    }

    public List<User> accounts() {
        if (accounts == null) accounts = Users.serviceAccounts(sql);
        return accounts;
    }

    public List<String> secretsFor(User author) {
        return Named.names(secrets().stream()
                .filter(secret -> author.isAmong(secret.sharedWith()))
                .toList());
    }

    public List<String> accountsFor(User author) {
        return Named.names(accounts().stream()
                .filter(account -> author.isAmong(account.sharedWith()))
                .toList());
    }

    public List<String> mcpServersFor(User author) {
        return Stream.of(MCP, INSTALLATION)
                .flatMap(kind -> connectionsFor(author, kind).stream())
                .toList();
    }

    public List<String> apiConnectionsFor(User author) {
        return connectionsFor(author, API);
    }

    public List<String> databasesFor(User author) {
        return connectionsFor(author, DATABASE);
    }

    public List<String> mailAccountsFor(User author) {
        return connectionsFor(author, API, definition -> definition.has("mail"));
    }

    /** @param app null for those that any request can use */
    public List<String> webConnectionsFor(User author, @Nullable String app) {
        return connectionsFor(
                author,
                API,
                definition -> app == null
                        ? !definition.has("mail")
                        : definition.path("app").stringValue("").equals(app));
    }

    /** Whether people sign in at that connection, so that it matters whose account a flow uses. */
    public boolean hasAccounts(User author, String connection) {
        return connectionsFor(
                        author,
                        API,
                        definition -> definition.path("grant").stringValue("").equals("authorization_code"))
                .contains(connection);
    }

    private List<String> connectionsFor(User author, String kind) {
        return connectionsFor(author, kind, _ -> true);
    }

    private List<String> connectionsFor(User author, String kind, Predicate<JsonNode> fits) {
        return connections
                .computeIfAbsent(
                        kind,
                        _ -> sql.selectFrom(CONNECTIONS)
                                .where(CONNECTIONS.KIND.eq(kind))
                                .orderBy(CONNECTIONS.NAME)
                                .fetchMap(CONNECTIONS.NAME, row -> Database.json(row.getDefinition())))
                .entrySet()
                .stream()
                .filter(one -> fits.test(one.getValue())
                        && author.isAmong(one.getValue()
                                .path("sharedWith")
                                .valueStream()
                                .flatMap(role -> role.stringValueOpt().stream())
                                .toList()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether the author may make a flow use that account at an MCP server or a connection. Only its owner or an admin may pin a personal account (@name). */
    public static boolean mayPin(User author, String account) {
        return !account.startsWith("@") || author.isAmong(List.of(account));
    }
}
