package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.MCP_TOOL_LISTS;
import static dev.sluice.server.jooq.Tables.USERS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpTarget;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.setting.ListsMcpTools;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.FlowsRecord;
import dev.sluice.server.jooq.tables.records.McpToolListsRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.springframework.stereotype.Service;

/**
 * Which of an MCP server's tools a flow's agents get where the flow lists none: those that the server had when they were first
 * listed. The list belongs to the flow and not to a version, so publishing again doesn't widen it. Only an editor does.
 */
@Service
public class McpToolLists {
    private static final int MAX_NAMES = 5_000;
    private static final Duration WAIT_AT_PUBLISHING = Duration.ofSeconds(3);

    /** @param withheld the others that the server has been seen to have */
    public record Listed(String server, List<String> allowed, List<String> withheld) {}

    public record Choice(
            @Help("A connected server's name, or the url that the flow gives.")
            String server,

            @Help("All of its tools that the agents get.") List<String> allowed) {}

    private final Database database;
    private final Catalog catalog;
    private final Drafts drafts;
    private final McpClient mcp;
    private final Notifications notifications;

    McpToolLists(Database database, Catalog catalog, Drafts drafts, McpClient mcp, Notifications notifications) {
        this.database = database;
        this.catalog = catalog;
        this.drafts = drafts;
        this.mcp = mcp;
        this.notifications = notifications;
    }

    /** The flow's list, which these become if it has none yet. Its owners are told of each that is withheld, once. */
    public List<String> allowed(UUID flow, McpTarget server, List<String> present) {
        Optional<Listed> known = database.sql()
                .fetchOptional(MCP_TOOL_LISTS, row(flow, keyOf(server)))
                .map(McpToolLists::read);
        if (known.isPresent() && unseen(known.get(), present).isEmpty())
            return known.get().allowed();

        return database.transaction(sql -> {
            FlowsRecord owner =
                    sql.selectFrom(FLOWS).where(FLOWS.ID.eq(flow)).forKeyShare().fetchOne();
            if (owner == null)
                throw Failure.configuration("The flow has been deleted, and with it the list of its MCP tools.");
            sql.insertInto(MCP_TOOL_LISTS)
                    .set(new McpToolListsRecord(flow, keyOf(server), Database.json(present), Database.json(List.of())))
                    .onConflictDoNothing()
                    .execute();
            Listed list = locked(sql, flow, keyOf(server)).orElseThrow();
            List<String> added = unseen(list, present);
            if (added.isEmpty()) return list.allowed();

            write(sql, flow, list, list.allowed(), added);
            notifications.add(
                    sql,
                    Users.people(sql, USERS.ID.in(owner.getOwners())),
                    "The MCP server %s has new tools".formatted(server.name()),
                    "The agents of %s don't get them until you tick them, under MCP tools in the flow's menu: %s."
                            .formatted(owner.getName(), String.join(", ", added)),
                    "flows/" + owner.getName());
            return list.allowed();
        });
    }

    /** Asks the servers of a flow that has just been published, where it has no list yet. One that doesn't answer is left to the first run. */
    public void recordFirstLists(User author, String name) {
        CatalogSnapshot.FlowVersion live = catalog.snapshot().flows().get(name);
        if (live == null) return;
        Instant deadline = Instant.now().plus(WAIT_AT_PUBLISHING);
        List<Thread> asking = Shapes.all(ListsMcpTools.class, live.flow())
                .flatMap(tool -> tool.unlisted(author, catalog.snapshot().env()).stream())
                .distinct()
                .filter(server -> !database.sql().fetchExists(MCP_TOOL_LISTS, row(live.flowId(), keyOf(server))))
                .map(server -> Thread.startVirtualThread(() -> ask(author, live.flowId(), server)))
                .toList();
        try {
            for (Thread one : asking) one.join(Duration.between(Instant.now(), deadline));
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void ask(User author, UUID flow, McpTarget server) {
        try {
            allowed(flow, server, Named.names(mcp.show(author, server)));
        } catch (Failure | InterruptedException _) {
            // The first run lists them, and reports what is wrong.
        }
    }

    public List<Listed> of(User caller, String flow) {
        return database.sql()
                .selectFrom(MCP_TOOL_LISTS)
                .where(MCP_TOOL_LISTS.FLOW_ID.eq(drafts.get(caller, flow).id()))
                .orderBy(MCP_TOOL_LISTS.SERVER)
                .fetch(McpToolLists::read);
    }

    /** The choice applies at once, to the live version too, so the caller must be allowed to save that version. */
    public Listed choose(User caller, String flow, Choice choice) {
        StoredFlow stored = drafts.editable(caller, flow);
        drafts.requireAllowed(
                caller,
                Optional.ofNullable(catalog.snapshot().flows().get(flow))
                        .map(CatalogSnapshot.FlowVersion::flow)
                        .orElseGet(stored::readDraft));
        if (choice.allowed().size() > MAX_NAMES)
            throw Failure.limit("A list can have at most %s.".formatted(Texts.count(MAX_NAMES, "tool")));
        return database.transaction(sql -> {
            Listed list = locked(sql, stored.id(), choice.server().replace('\0', ' '))
                    .orElseThrow(() -> Failure.notFound("list of tools for the MCP server", choice.server()));
            List<String> allowed = choice.allowed().stream().distinct().toList();
            Audit.add(sql, caller.name(), Audit.Action.TOOLS_ALLOWED, flow, Audit.listing("MCP tools", allowed));
            return write(sql, stored.id(), list, allowed, list.allowed());
        });
    }

    private static Listed write(DSLContext sql, UUID flow, Listed list, List<String> allowed, List<String> seen) {
        Set<String> given = Set.copyOf(allowed);
        List<String> withheld = Stream.concat(seen.stream(), list.withheld().stream())
                .filter(tool -> !given.contains(tool))
                .distinct()
                .limit(MAX_NAMES)
                .toList();
        sql.update(MCP_TOOL_LISTS)
                .set(MCP_TOOL_LISTS.ALLOWED, Database.json(allowed))
                .set(MCP_TOOL_LISTS.WITHHELD, Database.json(withheld))
                .where(row(flow, list.server()))
                .execute();
        return new Listed(list.server(), allowed, withheld);
    }

    private static List<String> unseen(Listed list, List<String> present) {
        Set<String> seen = new HashSet<>(list.allowed());
        seen.addAll(list.withheld());
        return present.stream().filter(tool -> !seen.contains(tool)).toList();
    }

    private static Optional<Listed> locked(DSLContext sql, UUID flow, String server) {
        return sql.selectFrom(MCP_TOOL_LISTS)
                .where(row(flow, server))
                .forUpdate()
                .fetchOptional(McpToolLists::read);
    }

    private static Listed read(McpToolListsRecord row) {
        Function<JSON, List<String>> names =
                stored -> Database.json(stored).valueStream().map(Json::spliced).toList();
        return new Listed(row.getServer(), names.apply(row.getAllowed()), names.apply(row.getWithheld()));
    }

    private static Condition row(UUID flow, String server) {
        return MCP_TOOL_LISTS.FLOW_ID.eq(flow).and(MCP_TOOL_LISTS.SERVER.eq(server));
    }

    /** The name that a flow gives to an address is only a prefix, and may change. */
    private static String keyOf(McpTarget server) {
        return server instanceof McpTarget.ByUrl at ? at.url().toString() : server.name();
    }
}
