package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;

import com.sun.net.httpserver.HttpExchange;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.connect.McpAccounts;
import dev.sluice.connect.McpServers;
import dev.sluice.trigger.hook.HookRequest;
import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An MCP server behind an OAuth provider that registers clients, demands PKCE, and takes each refresh token once. */
public final class FakeOAuth {
    public final FakeMcp mcp = new FakeMcp();
    public final Set<String> accessTokens = ConcurrentHashMap.newKeySet();
    public final Set<String> refreshTokens = ConcurrentHashMap.newKeySet();
    public final AtomicInteger refreshes = new AtomicInteger();
    private final Map<String, JsonNode> codes = new ConcurrentHashMap<>();
    private final FakeServer server = new FakeServer(this::answer);

    public String url() {
        return server.url() + "/mcp";
    }

    private void answer(FakeServer.Received request, HttpExchange exchange) throws IOException {
        String here = server.url();
        String[] target = request.target().split("\\?", 2);
        switch (target[0]) {
            case "/resource" ->
                send(
                        exchange,
                        200,
                        json(
                                "{resource: '%s', authorization_servers: ['%s'], scopes_supported: ['orders']}",
                                url(), here));
            case "/.well-known/openid-configuration" -> send(exchange, 200, json("""
                    {issuer: '%1$s', authorization_endpoint: '%1$s/authorize', token_endpoint: '%1$s/token', registration_endpoint: '%1$s/register',
                     code_challenge_methods_supported: ['S256'], token_endpoint_auth_methods_supported: ['none']}""", here));
            case "/register" -> send(exchange, 201, json("{client_id: 'client'}"));
            case "/authorize" -> {
                JsonNode asked = HookRequest.fields(target[1]);
                String code = unique("code");
                codes.put(code, asked);
                FakeServer.send(
                        exchange,
                        200,
                        "text/html",
                        "<a href='%s?code=%s&state=%s'>Allow %s</a>"
                                .formatted(
                                        asked.path("redirect_uri").stringValue(),
                                        code,
                                        asked.path("state").stringValue(),
                                        asked.path("scope").stringValue()));
            }
            case "/token" -> token(HookRequest.fields(request.body()), exchange);
            default -> {
                if (accessTokens.contains(String.valueOf(request.headers().getFirst("Authorization"))
                        .replace("Bearer ", ""))) mcp.answer(request, exchange);
                else {
                    exchange.getResponseHeaders()
                            .set("WWW-Authenticate", "Bearer resource_metadata=\"%s/resource\"".formatted(here));
                    exchange.sendResponseHeaders(401, -1);
                }
            }
        }
    }

    private void token(JsonNode form, HttpExchange exchange) throws IOException {
        JsonNode asked = codes.remove(form.path("code").stringValue(""));
        String challenge = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(DigestUtils.sha256(form.path("code_verifier").stringValue("")));
        boolean isGood = asked == null
                ? refreshTokens.remove(form.path("refresh_token").stringValue("")) && refreshes.incrementAndGet() > 0
                : asked.path("code_challenge").stringValue().equals(challenge)
                        && asked.path("redirect_uri").equals(form.path("redirect_uri"));
        if (!isGood || !form.path("resource").stringValue("").equals(url())) {
            send(exchange, 400, json("{error: 'invalid_grant'}"));
            return;
        }
        String access = unique("access-token-");
        String refresh = unique("refresh-token-");
        accessTokens.add(access);
        refreshTokens.add(refresh);
        send(
                exchange,
                200,
                json(
                        "{access_token: '%s', refresh_token: '%s', token_type: 'Bearer', expires_in: 3600}",
                        access, refresh));
    }

    private static void send(HttpExchange exchange, int status, JsonNode body) throws IOException {
        FakeServer.send(exchange, status, "application/json", body.toString());
    }

    /** Goes through the sign-in without a browser. */
    public void signIn(Client user, String name, boolean forTeam) throws InterruptedException {
        User caller = App.bean(Users.class).find(user.name()).orElseThrow();
        McpAccounts accounts = App.bean(McpAccounts.class);
        McpAccounts.Pending pending =
                accounts.begin(caller, App.bean(McpServers.class).get(name), forTeam, App.ADDRESS);
        ObjectNode asked = HookRequest.fields(URI.create(pending.url()).getRawQuery());
        codes.put("code", asked.put("code", "code"));
        accounts.finish(caller, pending, key -> asked.path(key).stringValue(""));
    }
}
