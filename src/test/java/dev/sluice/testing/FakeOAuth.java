package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;

import com.sun.net.httpserver.HttpExchange;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.connect.Accounts;
import dev.sluice.connect.McpServers;
import dev.sluice.connect.PendingSignIn;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An MCP server behind an OAuth provider that demands PKCE, and refuses what the real one of its kind refuses. */
public final class FakeOAuth {
    /** The client that an admin has made, at a provider that registers none. */
    public static final String CLIENT_ID = "made-by-hand";

    public enum Like {
        /** MCP's Python SDK: a client may ask only for the scopes that it registered with. */
        PYTHON_SDK("orders", "orders refunds offline_access"),
        /** A refresh token takes offline_access and a prompt for consent. A new client may name no scopes. */
        OPENID("orders", "openid orders offline_access"),
        /** A refresh token takes access_type=offline, and after the first time a prompt. It is never replaced. */
        GOOGLE("https://www.googleapis.com/auth/calendar", "openid email profile"),
        /** For many tenants, whose admins consent for their users. It takes no resource, and wants the scope each time. */
        ENTRA("api://shop/orders", "openid profile email offline_access"),
        COGNITO("shop/orders", "openid email phone profile");

        private final String needed;
        private final String listed;

        Like(String needed, String listed) {
            this.needed = needed;
            this.listed = listed;
        }

        private List<String> listed() {
            return Texts.words(listed);
        }

        public boolean registers() {
            return this == PYTHON_SDK || this == OPENID;
        }
    }

    public final FakeMcp mcp = new FakeMcp();
    public final Set<String> accessTokens = ConcurrentHashMap.newKeySet();
    public final Set<String> refreshTokens = ConcurrentHashMap.newKeySet();
    public final AtomicInteger refreshes = new AtomicInteger();

    /** The scopes that the MCP server names. */
    public final List<String> needed = new ArrayList<>();

    /** The scopes that a new client doesn't get, though it asks for them. */
    public final Set<String> withheld = ConcurrentHashMap.newKeySet();

    /** The provider's description of itself. */
    public final ObjectNode metadata;

    private final Like like;
    private final Map<String, List<String>> clients = new ConcurrentHashMap<>();
    private final Map<String, JsonNode> codes = new ConcurrentHashMap<>();
    private final AtomicBoolean hasConsented = new AtomicBoolean();
    private final FakeServer server = new FakeServer(this::answer);

    public FakeOAuth() {
        this(Like.PYTHON_SDK);
    }

    public FakeOAuth(Like like) {
        this.like = like;
        needed.add(like.needed);
        String here = server.url();
        metadata = json(
                        "{issuer: '%s', authorization_endpoint: '%2$s/authorize', token_endpoint: '%2$s/token'}",
                        like == Like.ENTRA ? here + "/{tenantid}/v2.0" : here,
                        like == Like.ENTRA ? here + "/organizations/oauth2/v2.0" : here)
                .asObject()
                .set("scopes_supported", Json.of(like.listed()));
        if (like != Like.ENTRA && like != Like.COGNITO)
            metadata.putArray("code_challenge_methods_supported").add("S256");
        if (like.registers())
            metadata.put("registration_endpoint", here + "/register")
                    .putArray("token_endpoint_auth_methods_supported")
                    .add("none");
        else clients.put(CLIENT_ID, List.of());
    }

    public String url() {
        return server.url() + "/mcp";
    }

    private String issuer() {
        return server.url() + (like == Like.ENTRA ? "/organizations/v2.0" : like == Like.GOOGLE ? "/" : "");
    }

    private void answer(FakeServer.Received request, HttpExchange exchange) throws IOException {
        String[] target = request.target().split("\\?", 2);
        switch (target[0].replaceFirst("^/organizations(/oauth2)?/v2.0", "")) {
            case "/resource" ->
                send(
                        exchange,
                        200,
                        json("{resource: '%s', authorization_servers: ['%s']}", url(), issuer())
                                .asObject()
                                .set("scopes_supported", Json.of(needed)));
            case "/.well-known/openid-configuration" -> send(exchange, 200, metadata);
            case "/register" -> register(words(request.json(), "scope"), exchange);
            case "/authorize" -> {
                JsonNode asked = HookRequest.fields(target[1]);
                FakeServer.send(
                        exchange,
                        200,
                        "text/html",
                        "<a href='%s?%s'>Allow %s</a>"
                                .formatted(text(asked, "redirect_uri"), authorize(asked), text(asked, "scope")));
            }
            case "/token" -> token(HookRequest.fields(request.body()), exchange);
            default -> {
                if (accessTokens.contains(String.valueOf(request.headers().getFirst("Authorization"))
                        .replace("Bearer ", ""))) mcp.answer(request, exchange);
                else {
                    exchange.getResponseHeaders()
                            .set(
                                    "WWW-Authenticate",
                                    "Bearer resource_metadata=\"%s/resource\"".formatted(server.url()));
                    exchange.sendResponseHeaders(401, -1);
                }
            }
        }
    }

    private void register(List<String> asked, HttpExchange exchange) throws IOException {
        List<String> scopes =
                asked.stream().filter(scope -> !withheld.contains(scope)).toList();
        if (like == Like.OPENID ? !scopes.isEmpty() : !like.listed().containsAll(scopes)) {
            send(exchange, like == Like.OPENID ? 403 : 400, json("{error: 'invalid_client_metadata'}"));
            return;
        }
        String id = unique("client");
        clients.put(id, like == Like.OPENID ? like.listed() : scopes);
        ObjectNode made = Json.object().put("client_id", id);
        send(exchange, 201, scopes.isEmpty() ? made : made.put("scope", String.join(" ", scopes)));
    }

    /** The query that the browser is sent back with. */
    private String authorize(JsonNode asked) {
        String refusal = refusal(asked);
        String state = "&state=" + text(asked, "state");
        if (!refusal.isEmpty()) return "error=invalid_request&error_description=" + Client.encoded(refusal) + state;
        String code = unique("code");
        codes.put(code, asked);
        return "code=" + code + state + (like == Like.ENTRA ? "&iss=%s/a-tenant/v2.0".formatted(server.url()) : "");
    }

    private String refusal(JsonNode asked) {
        List<String> allowed = clients.get(text(asked, "client_id"));
        if (allowed == null) return "No such client";
        if (!text(asked, "code_challenge_method").equals("S256")) return "No PKCE";
        List<String> scopes = words(asked, "scope");
        if (!needed.stream().allMatch(scope -> scopes.contains(scope) || withheld.contains(scope)))
            return "The server would refuse this token";
        for (String scope : scopes) {
            boolean isKnown = like.registers()
                    ? allowed.contains(scope)
                    : like.listed().contains(scope) || needed.contains(scope) || scope.equals(url() + "/.default");
            if (!isKnown) return "The client may not ask for " + scope;
        }
        if (like != Like.ENTRA) return text(asked, "resource").equals(url()) ? "" : "No such resource";
        if (asked.has("resource")) return "AADSTS9010010";
        if (scopes.stream().noneMatch(scope -> scope.contains("/"))) return "No scope names an API";
        return text(asked, "prompt").equals("consent") ? "An admin must approve" : "";
    }

    private boolean givesRefreshToken(JsonNode asked) {
        boolean isOffline = words(asked, "scope").contains("offline_access");
        boolean prompts = text(asked, "prompt").equals("consent");
        return switch (like) {
            case PYTHON_SDK, COGNITO -> true;
            case OPENID -> isOffline && prompts;
            case GOOGLE -> text(asked, "access_type").equals("offline") && (!hasConsented.getAndSet(true) || prompts);
            case ENTRA -> isOffline;
        };
    }

    private void token(JsonNode form, HttpExchange exchange) throws IOException {
        JsonNode asked = codes.remove(text(form, "code"));
        String challenge =
                Base64.getUrlEncoder().withoutPadding().encodeToString(DigestUtils.sha256(text(form, "code_verifier")));
        boolean keepsToken = like == Like.GOOGLE || like == Like.COGNITO;
        String old = text(form, "refresh_token");
        boolean isGood = asked == null
                ? (keepsToken ? refreshTokens.contains(old) : refreshTokens.remove(old))
                        && refreshes.incrementAndGet() > 0
                : text(asked, "code_challenge").equals(challenge)
                        && asked.path("client_id").equals(form.path("client_id"))
                        && asked.path("redirect_uri").equals(form.path("redirect_uri"));
        boolean namesTarget = like == Like.ENTRA
                ? !form.has("resource") && text(form, "scope").contains("/")
                : text(form, "resource").equals(url()) && !form.has("scope");
        if (!isGood || !namesTarget) {
            send(exchange, 400, json("{error: 'invalid_grant'}"));
            return;
        }
        ObjectNode tokens = json("{token_type: 'Bearer', expires_in: 3600}")
                .asObject()
                .put("access_token", added("access-token-", accessTokens));
        if (asked == null ? !keepsToken : givesRefreshToken(asked))
            tokens.put("refresh_token", added("refresh-token-", refreshTokens));
        send(exchange, 200, tokens);
    }

    private static String added(String kind, Set<String> tokens) {
        String token = unique(kind);
        tokens.add(token);
        return token;
    }

    private static String text(JsonNode fields, String name) {
        return fields.path(name).stringValue("");
    }

    private static List<String> words(JsonNode fields, String name) {
        return fields.has(name) ? List.of(text(fields, name).split(" ", -1)) : List.of();
    }

    private static void send(HttpExchange exchange, int status, JsonNode body) throws IOException {
        FakeServer.send(exchange, status, "application/json", body.toString());
    }

    /** Goes through the sign-in without a browser, and gives what it asked for. */
    public JsonNode signIn(Client user, String name, boolean forTeam) throws InterruptedException {
        User caller = App.bean(Users.class).find(user.name()).orElseThrow();
        Accounts accounts = App.bean(Accounts.class);
        McpServers servers = App.bean(McpServers.class);
        PendingSignIn pending = accounts.begin(caller, servers.oauth(servers.get(name)), forTeam, App.ADDRESS);
        JsonNode asked = HookRequest.fields(URI.create(pending.url()).getRawQuery());
        JsonNode answer = HookRequest.fields(authorize(asked));
        accounts.finish(caller, pending, key -> text(answer, key));
        return asked;
    }
}
