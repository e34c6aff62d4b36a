package dev.sluice.connect;

import static dev.sluice.connect.OAuthDiscovery.withoutSlash;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import dev.sluice.access.Secrets;
import dev.sluice.access.UsableResources;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeWriter;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The OAuth authorization server of one MCP server, discovered and used as MCP's authorization specification says. */
final class McpOAuth extends OAuthService {
    private final McpServer server;
    private final Network network;
    private final Secrets secrets;
    private final StoredConnections stored;
    private final Cache<List<Object>, OAuthClient> registered;

    /** @param registered the clients that have been registered lately, so that each person who connects doesn't register another */
    McpOAuth(
            McpServer server,
            Network network,
            Secrets secrets,
            StoredConnections stored,
            Cache<List<Object>, OAuthClient> registered) {
        this.server = server;
        this.network = network;
        this.secrets = secrets;
        this.stored = stored;
        this.registered = registered;
    }

    @Override
    public String name() {
        return server.name();
    }

    @Override
    String subject() {
        return "The MCP server " + name();
    }

    @Override
    public String connectPath() {
        return "connect/" + UriUtils.encodePathSegment(name(), UTF_8);
    }

    @Override
    String tokensName() {
        return name();
    }

    @Override
    boolean isCurrent() {
        return Json.same(
                ShapeWriter.write(server),
                Json.of(stored.of(UsableResources.MCP).get(name())));
    }

    @Override
    boolean hasAccounts() {
        return server.usesOAuth();
    }

    @Override
    Authorization authorization(String callback) throws InterruptedException {
        OAuthDiscovery found = discover();
        List<Object> key = List.of(server, found.endpoint("token"), found.resource(), found.scopes(), callback);
        OAuthClient client = registered.getIfPresent(key);
        if (client == null) {
            client = client(found, callback);
            registered.put(key, client);
        }
        return new Authorization(found.endpoint("authorization"), client, found.access(client), found::mayHaveSent);
    }

    private McpServer.Credentials.OAuth settings() {
        return (McpServer.Credentials.OAuth) server.credentials();
    }

    private OAuthDiscovery discover() throws InterruptedException {
        URI resource = server.address();
        String challenge = send(
                        "POST",
                        resource,
                        Map.of(
                                "Content-Type",
                                new HttpValue.Plain("application/json"),
                                "Accept",
                                new HttpValue.Plain(McpTransport.ACCEPTED)),
                        "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"ping\"}")
                .challenge();
        Optional<JsonNode> described = first(
                "authorization_servers",
                Stream.concat(
                        parameter(challenge, "resource_metadata").map(HttpRequest::url).stream(),
                        Stream.of(
                                wellKnown(resource, "oauth-protected-resource"),
                                resource.resolve("/.well-known/oauth-protected-resource"))));
        // Before the revision 2025-06-18, a server was its own provider.
        String issuer = described
                .map(json -> json.at("/authorization_servers/0").stringValue(""))
                .orElse(resource.resolve("/").toString());
        URI at = HttpRequest.url(issuer);
        JsonNode metadata = first(
                        "token_endpoint",
                        Stream.of(
                                wellKnown(at, "oauth-authorization-server"),
                                wellKnown(at, "openid-configuration"),
                                HttpRequest.url(withoutSlash(issuer) + "/.well-known/openid-configuration")))
                .orElseThrow(() -> failure("names no OAuth provider that describes itself"));
        List<String> asked = parameter(challenge, "scope")
                .map(scope -> List.of(scope.split(" +")))
                .orElse(described.stream()
                        .flatMap(json -> json.path("scopes_supported").valueStream())
                        .map(Json::spliced)
                        .toList());
        String named = described
                .flatMap(json -> json.path("resource").stringValueOpt())
                .orElse(resource.toString());
        // Otherwise a server could have people sign in for another one, and be sent the tokens for that.
        if (!(withoutSlash(resource.toString().replaceFirst("\\?.*", "")) + "/")
                .startsWith(withoutSlash(named.replaceFirst("\\?.*", "")) + "/"))
            throw failure("describes another address than its own");
        if (resource.getScheme().equalsIgnoreCase("https")
                && Stream.of("authorization", "token", "registration")
                        .anyMatch(name -> metadata.path(name + "_endpoint")
                                .stringValue("")
                                .matches("(?i)http:.*"))) throw failure("has a provider without TLS");
        var found = new OAuthDiscovery(
                metadata,
                named,
                settings().scopes().isEmpty() ? asked : settings().scopes());
        if (!found.isOf(issuer)) throw failure("names a provider that calls itself something else");
        if (!found.takesPkce()) throw failure("has a provider whose PKCE methods leave out S256");
        return found;
    }

    private static URI wellKnown(URI of, String name) {
        return of.resolve("/.well-known/" + name + withoutSlash(of.getRawPath()));
    }

    private static Optional<String> parameter(String challenge, String name) {
        return Pattern.compile("\\b" + name + "=\"([^\"]+)\"")
                .matcher(challenge)
                .results()
                .findFirst()
                .map(found -> found.group(1));
    }

    private Optional<JsonNode> first(String needed, Stream<URI> places) throws InterruptedException {
        for (URI place : places.distinct().toList()) {
            OAuthAnswer answer = send("GET", place, Map.of(), null);
            if (answer.status() == 200 && answer.body().has(needed)) return Optional.of(answer.body());
        }
        return Optional.empty();
    }

    /** The client that the admin configured, or else a newly registered one (RFC 7591). */
    private OAuthClient client(OAuthDiscovery found, String callback) throws InterruptedException {
        List<String> methods = found.list("token_endpoint_auth_methods_supported");
        boolean posts = !methods.isEmpty() && !methods.contains("client_secret_basic");
        String resource = found.isEntra() ? "" : found.resource();
        List<String> scopes = new ArrayList<>(found.scopes());
        if (settings().clientId() != null)
            return new OAuthClient(
                    found.endpoint("token"),
                    resource,
                    String.join(" ", scopes),
                    settings().clientId(),
                    "",
                    posts);
        if (!found.metadata().has("registration_endpoint"))
            throw failure("has a provider that takes no new clients, so an admin has to give it a clientId");
        String method = methods.contains("none") ? "none" : posts ? "client_secret_post" : "client_secret_basic";
        JsonNode made = register(found, method, callback, scopes);
        // A provider may grant less than it was asked for, and then refuses a sign-in that asks for more.
        if (made.path("scope").isString()) {
            List<String> allowed = List.of(made.path("scope").stringValue().split(" +"));
            // With none of the needed scopes left, a sign-in would get the provider's default, which nobody chose.
            boolean allowsSome = found.needed().stream()
                    .anyMatch(scope -> !scope.equals(OAuthDiscovery.OFFLINE) && allowed.contains(scope));
            scopes.removeIf(scope ->
                    !allowed.contains(scope) && (allowsSome || !found.needed().contains(scope)));
        }
        String granted = made.path("token_endpoint_auth_method").stringValue(method);
        return new OAuthClient(
                found.endpoint("token"),
                resource,
                String.join(" ", scopes),
                made.path("client_id").stringValue(),
                made.path("client_secret").stringValue(""),
                granted.equals("none") ? posts : granted.equals("client_secret_post"));
    }

    private JsonNode register(OAuthDiscovery found, String method, String callback, List<String> scopes)
            throws InterruptedException {
        ObjectNode wanted = Json.object()
                .put("client_name", "Sluice")
                .put("token_endpoint_auth_method", method)
                .set("redirect_uris", Json.of(List.of(callback)))
                .set("grant_types", Json.of(List.of("authorization_code", "refresh_token")))
                .set("response_types", Json.of(List.of("code")));
        if (!scopes.isEmpty()) wanted.put("scope", String.join(" ", scopes));
        OAuthAnswer made = send(
                "POST",
                found.endpoint("registration"),
                Map.of("Content-Type", new HttpValue.Plain("application/json")),
                Json.text(wanted));
        if (made.body().path("client_id").isString()) return made.body();
        // Some providers choose a client's scopes themselves, and forbid it to name any.
        if (!scopes.isEmpty() && (made.status() == 400 || made.status() == 403))
            return register(found, method, callback, List.of());
        throw failure("has a provider that refused to register Sluice: " + made.description());
    }

    @Override
    Optional<OAuthTokens> exchange(OAuthClient client, Map<String, String> grant) throws InterruptedException {
        Map<String, String> form = new HashMap<>(grant);
        form.put("client_id", client.id());
        if (client.resource().isEmpty()) form.put("scope", client.scope());
        else form.put("resource", client.resource());
        String secret = settings().clientSecret() == null
                ? client.secret()
                : secrets.revealFor(Secrets.TEAM, settings().clientSecret().name(), client.tokenEndpoint());
        OAuthAnswer answer = send(OAuthAnswer.tokenRequest(client, secret, form));
        // An admin can fix a client that they configured. One that Sluice registered is replaced by connecting again.
        if (answer.endsAccount()
                || (answer.error().equals("invalid_client") && settings().clientId() == null)) return Optional.empty();
        if (!answer.hasToken()) throw answer.noToken(this);
        return Optional.of(answer.tokens(client, grant.getOrDefault("refresh_token", "")));
    }

    private OAuthAnswer send(String method, URI url, Map<String, HttpValue> headers, @Nullable String body)
            throws InterruptedException {
        return send(OAuthAnswer.request(method, url, headers, body));
    }

    /** The MCP server's own address is trusted, as an admin set it. Any other comes from that server, and is checked like a flow's URL. */
    private OAuthAnswer send(HttpRequest request) throws InterruptedException {
        URI url = request.url();
        try {
            return url.getRawAuthority().equals(server.address().getRawAuthority())
                    ? network.sendTrusted(request, OAuthAnswer::read)
                    : network.send(
                            request,
                            next -> {
                                if (request.body().isPresent() && !next.equals(url))
                                    throw failure("has a provider that redirects a POST");
                            },
                            OAuthAnswer::read);
        } catch (IOException e) {
            throw unreachable(url, e);
        }
    }
}
