package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.connect.Accounts;
import dev.sluice.connect.Connections;
import dev.sluice.connect.PendingSignIn;
import dev.sluice.trigger.hook.HookRequest;
import dev.sluice.value.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An OAuth provider that only describes itself in its manual, as those of most APIs do. */
public final class FakeTokens {
    public static final String SECRET = "the client's secret";

    public final Set<String> valid = ConcurrentHashMap.newKeySet();
    public final AtomicInteger expiresIn = new AtomicInteger(3_600);

    /** Whether it takes a client's secret only in the form. */
    public final AtomicBoolean wantsForm = new AtomicBoolean();

    public final AtomicBoolean givesRefreshTokens = new AtomicBoolean(true);

    private final Set<String> grants = ConcurrentHashMap.newKeySet();
    private final FakeServer server = new FakeServer(this::answer);

    /** Sets up a connection to it, and gives its name. */
    public String connect(String settings) {
        String name = unique("crm");
        App.ADMIN.send("PUT", "connections/" + name, settings(settings)).ok();
        return name;
    }

    public ObjectNode settings(String others) {
        return json(
                        "{type: 'oauth2', grant: 'client_credentials', tokenUrl: '%s/token', clientId: 'id', hosts: ['127.0.0.1']}",
                        url())
                .asObject()
                .put("clientSecret", SECRET)
                .setAll(json(others).asObject());
    }

    /** The settings with which people sign in. */
    public String forPeople() {
        return "{grant: 'authorization_code', authorizationUrl: '%s/authorize', scopes: ['read', 'write']}"
                .formatted(url());
    }

    public String url() {
        return server.url();
    }

    /** The form of each request for a token. */
    public List<JsonNode> requests() {
        return server.received().stream()
                .filter(request -> request.target().equals("/token"))
                .<JsonNode>map(request -> HookRequest.fields(request.body()))
                .toList();
    }

    /** An API that answers 401 unless it is sent a valid token. */
    public FakeServer guarding(FakeServer.Handler api) {
        return new FakeServer((request, exchange) -> {
            if (valid.contains(
                    String.valueOf(request.headers().getFirst("Authorization")).replace("Bearer ", "")))
                api.answer(request, exchange);
            else FakeServer.send(exchange, 401, "application/json", "{}");
        });
    }

    /** Goes through the sign-in without a browser, and gives what it asked for. */
    public JsonNode signIn(Client user, String connection, boolean forTeam) throws InterruptedException {
        User caller = App.bean(Users.class).find(user.name()).orElseThrow();
        Accounts accounts = App.bean(Accounts.class);
        PendingSignIn pending =
                accounts.begin(caller, App.bean(Connections.class).oauth(connection), forTeam, App.ADDRESS);
        JsonNode asked = HookRequest.fields(URI.create(pending.url()).getRawQuery());
        Map<String, String> answer =
                Map.of("code", granted(), "state", asked.path("state").stringValue());
        accounts.finish(caller, pending, key -> answer.getOrDefault(key, ""));
        return asked;
    }

    /** Ends every account. */
    public void withdraw() {
        valid.clear();
        grants.clear();
    }

    private String granted() {
        String grant = unique("grant-");
        grants.add(grant);
        return grant;
    }

    private void answer(FakeServer.Received request, HttpExchange exchange) throws IOException {
        if (request.target().startsWith("/authorize?")) {
            JsonNode asked = HookRequest.fields(request.target().split("\\?", 2)[1]);
            FakeServer.send(
                    exchange,
                    200,
                    "text/html",
                    "<a href='%s?code=%s&state=%s'>Allow</a>"
                            .formatted(
                                    asked.path("redirect_uri").stringValue(),
                                    granted(),
                                    asked.path("state").stringValue()));
            return;
        }
        JsonNode form = HookRequest.fields(request.body());
        String basic = "Basic "
                + Base64.getEncoder().encodeToString(("id:" + URLEncoder.encode(SECRET, UTF_8)).getBytes(UTF_8));
        boolean isKnown = form.has("assertion")
                || (wantsForm.get()
                        ? form.path("client_secret").stringValue("").equals(SECRET)
                        : basic.equals(request.headers().getFirst("Authorization")));
        String grant = form.path("code").stringValue(form.path("refresh_token").stringValue(""));
        if (!isKnown || (!grant.isEmpty() && !grants.remove(grant))) {
            FakeServer.send(
                    exchange,
                    isKnown ? 400 : 401,
                    "application/json",
                    json(isKnown
                                    ? "{error: 'invalid_grant'}"
                                    : "{error: 'invalid_client', error_description: 'No client has this secret'}")
                            .toString());
            return;
        }
        String token = unique("ACCESS-TOKEN-") + ".";
        valid.add(token);
        ObjectNode tokens = Json.object()
                .put("access_token", token)
                .put("token_type", "Bearer")
                .put("expires_in", expiresIn.get());
        FakeServer.send(
                exchange,
                200,
                "application/json",
                (grant.isEmpty() || !givesRefreshTokens.get() ? tokens : tokens.put("refresh_token", granted()))
                        .toString());
    }
}
