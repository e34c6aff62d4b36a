package dev.sluice.uses;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.ApiKeys;
import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.access.Secrets;
import dev.sluice.access.Shareable;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.channel.ChatChannels;
import dev.sluice.connect.Accounts;
import dev.sluice.connect.Connections;
import dev.sluice.connect.McpServer;
import dev.sluice.connect.McpServers;
import dev.sluice.connect.OAuthService;
import dev.sluice.connect.WebSearch;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.external.ExternalDatabases;
import dev.sluice.flow.setting.AccountRef;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.setting.SearchesWeb;
import dev.sluice.flow.setting.SecretFinder;
import dev.sluice.flow.setting.SigningSecrets;
import dev.sluice.flow.setting.UsesMcp;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.model.Model;
import dev.sluice.policy.Allowances;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import dev.sluice.value.shape.UnknownKind;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;
import org.springframework.web.util.UriUtils;

/** Names what would stop working without a resource. It only informs: whether that may be removed is for its own service to say. */
@Service
public class Uses {
    private static final String CONNECTIONS = "settings?tab=connections";

    private final Catalog catalog;
    private final Drafts drafts;
    private final Users users;
    private final ApiKeys keys;
    private final Secrets secrets;
    private final McpServers servers;
    private final Connections connections;
    private final Accounts accounts;
    private final WebSearch search;
    private final Allowances allowances;
    private final ExternalDatabases databases;
    private final ChatChannels channels;

    Uses(
            Catalog catalog,
            Drafts drafts,
            Users users,
            ApiKeys keys,
            Secrets secrets,
            McpServers servers,
            Connections connections,
            Accounts accounts,
            WebSearch search,
            Allowances allowances,
            ExternalDatabases databases,
            ChatChannels channels) {
        this.channels = channels;
        this.catalog = catalog;
        this.drafts = drafts;
        this.users = users;
        this.keys = keys;
        this.secrets = secrets;
        this.servers = servers;
        this.connections = connections;
        this.accounts = accounts;
        this.search = search;
        this.allowances = allowances;
        this.databases = databases;
    }

    /** For admins, except that anyone may ask about a secret of their own, and is told of the flows that they may open. */
    public List<Use> of(User caller, Resource resource) {
        if (!(resource instanceof Resource.Secret secret && secret.personal()))
            caller.requireAdmin("see what uses this");
        List<StoredFlow> stored = drafts.list(caller);
        var flows = new FlowUses(stored, catalog.snapshot());
        Stream<Use> all = switch (resource) {
            case Resource.Secret(String name, boolean personal) -> ofSecret(caller, name, personal, flows);
            case Resource.Account(String name) -> ofAccount(caller, users.named(caller, name), stored, flows);
            case Resource.Server(String name) -> ofServer(caller, servers.asFarAsReadable(name), flows);
            case Resource.ApiConnection(String name) -> ofConnection(caller, connections.get(caller, name), flows);
            case Resource.ConnectedModel(String name) -> ofModel(caller, name, flows);
            case Resource.ConnectedDatabase(String name) ->
                ofDatabase(databases.get(caller, name).name(), flows);
            case Resource.EnvValue(String name) -> ModelUses.ofValue(name, catalog.snapshot(), flows);
            case Resource.Installation(String name) -> flows.where(usingServer(name));
            case Resource.SearchProvider _ -> flows.where(SearchesWeb.class::isInstance);
        };
        return all.sorted(Comparator.comparing(Use::kind).thenComparing(Use::name, String.CASE_INSENSITIVE_ORDER))
                .toList();
    }

    private Stream<Use> ofSecret(User caller, String name, boolean personal, FlowUses flows) {
        if (Named.find(secrets.list(caller, personal), name).isEmpty()) throw Failure.notFound("secret", name);
        Stream<Use> direct = flows.where(part -> switch (part) {
            case SecretRef secret -> !personal && secret.name().equals(name);
            case HttpFields fields ->
                new SecretFinder(fields.json(), true).names(personal).contains(name);
            case SecretFinder.Sender sender ->
                sender.secrets()
                        .filter(sent -> sent.names(personal).contains(name))
                        .isPresent();
            // Without its plug-in, any text in it may be a secret's name.
            case UnknownKind unknown -> !personal && Json.text(unknown.json()).contains(Json.text(name));
            default -> !personal && SigningSecrets.of(part).anyMatch(name::equals);
        });
        if (personal) return direct;

        Predicate<Object> sendsIt =
                settings -> Shapes.all(SecretRef.class, settings).anyMatch(new SecretRef(name)::equals);
        Stream<Use> byModels = catalog.snapshot().models().values().stream()
                .filter(model -> name.equals(model.apiKeySecret())
                        || model.headers().secrets().containsValue(name))
                .flatMap(model -> sending(
                        Use.Kind.MODEL,
                        model.name(),
                        "the model " + model.name(),
                        "settings?tab=models",
                        flows.where(ModelUses.using(model))));
        Stream<Use> byServers = byServers(caller, new SecretRef(name)::equals, flows);
        Stream<Use> bySearch = search.provider().filter(sendsIt).stream()
                .flatMap(_ -> sending(
                        Use.Kind.SERVER,
                        "Web search",
                        "web search",
                        CONNECTIONS,
                        flows.where(SearchesWeb.class::isInstance)));
        return Stream.of(direct, byModels, byServers, bySearch).flatMap(some -> some);
    }

    /** A model or a server that sends a secret, and the flows that would fail with it. */
    private static Stream<Use> sending(Use.Kind kind, String name, String inWords, String link, Stream<Use> itsUses) {
        return Stream.concat(
                Stream.of(new Use(kind, name, "Sends it with its requests", link)),
                itsUses.map(use -> use.through(inWords)));
    }

    private Stream<Use> ofAccount(User caller, User account, List<StoredFlow> stored, FlowUses flows) {
        Stream<Use> acting = flows.where(part -> switch (part) {
            case RunAs runAs -> runAs.name().equalsIgnoreCase(account.name());
            case AccountRef lent -> lent.name().equalsIgnoreCase("@" + account.name());
            default -> false;
        });
        Stream<Use> ownFlows = stored.stream()
                .filter(flow -> flow.isOwnedBy(account))
                .map(flow -> new Use(
                        flow.version() == null ? Use.Kind.DRAFT : Use.Kind.FLOW,
                        flow.name(),
                        ownership(flow, account),
                        FlowUses.linkTo(flow.name())));
        Stream<Use> ownClasses = catalog.snapshot().schema().classes().stream()
                .filter(dataClass -> dataClass.isOwnedBy(account))
                .map(dataClass -> useBy(dataClass, ownership(dataClass, account)));
        Instant now = Instant.now();
        Stream<Use> liveKeys = keys.list(caller, account.name()).stream()
                .filter(key -> key.expiresAt() == null || key.expiresAt().isAfter(now))
                .map(key -> new Use(
                        Use.Kind.KEY,
                        (key.name() + " sl_…" + key.ending()).strip(),
                        "Calls the API as " + account.name(),
                        "settings?tab=users"));
        Stream<Use> bots = channels.list(caller).stream()
                .filter(channel -> account.name().equals(channel.runAs()))
                .map(channel -> new Use(
                        Use.Kind.ENDPOINT,
                        channel.bot(),
                        "Its guests in %s act as %s".formatted(channel.service().label(), account.name()),
                        "settings?tab=apps"));
        return Stream.of(acting, bots, ownFlows, ownClasses, liveKeys).flatMap(some -> some);
    }

    private String ownership(Shareable thing, User account) {
        boolean hasOther = thing.owners().stream()
                .anyMatch(
                        owner -> !owner.equals(account.id()) && users.get(owner).active());
        return "%s is %s".formatted(account.name(), hasOther ? "one of its owners" : "its only owner");
    }

    private Stream<Use> ofServer(User caller, McpServer server, FlowUses flows) {
        return Stream.concat(flows.where(usingServer(server.name())), accountsAt(caller, servers.oauth(server)));
    }

    private Stream<Use> ofConnection(User caller, Connections.Listed connection, FlowUses flows) {
        Predicate<Object> names = new ConnectionRef(connection.name())::equals;
        return Stream.of(
                        flows.where(names),
                        byServers(caller, names, flows),
                        connection.connectUrl() == null
                                ? Stream.<Use>empty()
                                : accountsAt(caller, connections.oauth(connection.name())))
                .flatMap(some -> some);
    }

    /** The MCP servers that have such a setting, and the flows that would fail with them. */
    private Stream<Use> byServers(User caller, Predicate<Object> setting, FlowUses flows) {
        return servers.list(caller).stream()
                .map(listed -> servers.asFarAsReadable(listed.name()))
                .filter(server -> Shapes.all(Record.class, server).anyMatch(setting))
                .flatMap(server -> sending(
                        Use.Kind.SERVER,
                        server.name(),
                        "the MCP server " + server.name(),
                        CONNECTIONS,
                        flows.where(usingServer(server.name()))));
    }

    private Stream<Use> accountsAt(User caller, OAuthService service) {
        return accounts.owners(caller, service).stream()
                .map(owner -> new Use(
                        Use.Kind.ACCOUNT,
                        owner.equals(Secrets.TEAM)
                                ? "The team"
                                : users.get(owner).name(),
                        "Has connected an account there",
                        CONNECTIONS));
    }

    private Stream<Use> ofModel(User caller, String name, FlowUses flows) {
        Model model = catalog.snapshot().models().get(name);
        if (model == null) throw Failure.notFound("model", name);
        return Stream.concat(
                flows.where(ModelUses.using(model)),
                allowances.list(caller).stream()
                        .filter(listed -> requireNonNullElse(listed.allowance().models(), List.of())
                                .contains(name))
                        .map(listed -> new Use(
                                Use.Kind.ALLOWANCE,
                                listed.name(),
                                "Lets this %s use it".formatted(listed.of()),
                                "settings?tab=allowances")));
    }

    private Stream<Use> ofDatabase(String name, FlowUses flows) {
        List<DataClass> classes = catalog.snapshot().schema().classes().stream()
                .filter(dataClass -> dataClass.database().equals(Optional.of(name)))
                .toList();
        Set<String> names = Set.copyOf(Named.names(classes));
        return Stream.concat(
                classes.stream()
                        .map(dataClass -> useBy(
                                dataClass,
                                "On its table " + dataClass.definition().table())),
                flows.where(part -> part instanceof ClassRef used && names.contains(used.name())));
    }

    private static Use useBy(DataClass dataClass, String detail) {
        return new Use(
                Use.Kind.CLASS,
                dataClass.name(),
                detail,
                "data?class=" + UriUtils.encodeQueryParam(dataClass.name(), UTF_8));
    }

    private static Predicate<Object> usingServer(String name) {
        return part -> part instanceof UsesMcp user && user.connected().contains(name);
    }
}
