package dev.sluice.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.SecretRef;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jsoup.Jsoup;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The one provider that agents search the web through. */
@Service
public class WebSearch {
    private static final String KIND = "search";
    private static final int RESULTS = 10;
    private static final int MAX_QUERY = 400;

    /** This is a stored format. */
    public record Provider(
            Engine engine,

            @Help("A SearXNG server's address. For Brave, leave it out.") @Nullable
            String url,

            @Help("Brave's key. Add it under Settings, Secrets first.") @Nullable
            SecretRef secret) {}

    public enum Engine {
        SEARXNG,
        BRAVE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record Hit(String title, String url, String snippet) {}

    private final StoredConnections connections;
    private final Network network;

    WebSearch(StoredConnections connections, Network network) {
        this.connections = connections;
        this.network = network;
    }

    public Optional<Provider> provider() {
        return Optional.ofNullable(connections.of(KIND).get(KIND))
                .map(json -> new ShapeReader().read(Provider.class, json));
    }

    public Optional<String> trouble() {
        return connections.trouble(KIND, KIND, Provider.class, "The search provider");
    }

    /** @param provider null for none */
    public void set(User caller, @Nullable Provider provider) {
        caller.requireAdmin("set the search provider");
        if (provider != null) request(provider, "");
        connections.set(caller, KIND, KIND, provider == null ? null : ShapeWriter.write(provider), _ -> {});
    }

    private static HttpRequest request(Provider provider, String query) {
        boolean isBrave = provider.engine() == Engine.BRAVE;
        if ((isBrave ? provider.secret() : provider.url()) == null)
            throw Failure.validation(isBrave ? "Brave needs a secret." : "SearXNG needs a url.");
        String base = requireNonNullElse(provider.url(), "https://api.search.brave.com/res/v1/web")
                .replaceFirst("(/search)?/*$", "");
        Map<String, HttpValue> headers = new HashMap<>(Map.of("Accept", new HttpValue.Plain("application/json")));
        if (isBrave)
            headers.put(
                    "X-Subscription-Token",
                    new HttpValue.Secret(
                            Secrets.TEAM, requireNonNull(provider.secret()).name(), ""));
        return new HttpRequest(
                "GET",
                HttpRequest.url(base + "/search"),
                List.of(
                        Map.entry("q", new HttpValue.Plain(query)),
                        isBrave
                                ? Map.entry("count", new HttpValue.Plain("" + RESULTS))
                                : Map.entry("format", new HttpValue.Plain("json"))),
                headers,
                Optional.empty(),
                Duration.ofSeconds(30));
    }

    public List<Hit> search(String query) throws InterruptedException {
        trouble().ifPresent(why -> {
            throw Failure.configuration(why);
        });
        Provider provider = provider().orElseThrow(() -> Failure.configuration("No search provider has been set."));
        if (query.isBlank() || query.length() > MAX_QUERY)
            throw Failure.validation("A query has 1 to %d characters.".formatted(MAX_QUERY));
        boolean isBrave = provider.engine() == Engine.BRAVE;
        try {
            return network.sendTrusted(request(provider, query), answer -> {
                JsonNode body = answer.value();
                if (answer.status() != 200 || !body.isObject())
                    throw new IOException("it answered %d%s"
                            .formatted(
                                    answer.status(), isBrave ? "" : ". SearXNG needs json among its search formats"));
                return body.at(isBrave ? "/web/results" : "/results")
                        .valueStream()
                        .limit(RESULTS)
                        .map(hit -> new Hit(
                                plain(hit.path("title")),
                                hit.path("url").stringValue(""),
                                plain(hit.path(isBrave ? "description" : "content"))))
                        .toList();
            });
        } catch (IOException e) {
            throw new Failure(Failure.HTTP, "The search provider failed: %s.".formatted(e.getMessage()));
        }
    }

    /** Brave marks the words that match with tags. */
    private static String plain(JsonNode text) {
        return Texts.shorten(Jsoup.parse(text.stringValue("")).text(), 600);
    }
}
