package dev.sluice.outbound;

import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Keeps track of where secrets belong while a value is written as text. Each gets a random word, which no encoding changes and
 * no data can imitate.
 */
public final class SecretMarkers {
    private static final Pattern MARKER = Pattern.compile("secret\\p{XDigit}{32}");

    /** A body's text with placeholders, and where those are. */
    public record Located(String text, List<BodySecret> secrets) {}

    private final Map<String, HttpValue.Secret> byMarker = new ConcurrentHashMap<>();

    /** @param secrets by their places in the value */
    public JsonNode mark(JsonNode value, Map<String, HttpValue.Secret> secrets) {
        return put(value, secrets, secret -> {
            String marker = "secret" + UUID.randomUUID().toString().replace("-", "");
            byMarker.put(marker, secret);
            return marker;
        });
    }

    /** The value as logs and recordings show it. */
    public static JsonNode withPlaceholders(JsonNode value, Map<String, HttpValue.Secret> secrets) {
        return put(value, secrets, secret -> BodySecret.placeholder(secret.name()));
    }

    private static JsonNode put(
            JsonNode value, Map<String, HttpValue.Secret> secrets, Function<HttpValue.Secret, String> word) {
        if (secrets.isEmpty()) return value;
        JsonNode holder = Json.array().add(value.deepCopy());
        secrets.forEach(
                (place, secret) -> JsonEdits.put(holder, "/0" + place, Json.of(secret.prefix() + word.apply(secret))));
        return holder.get(0);
    }

    /** For a value that {@link #mark} gave, once it has been sent. */
    public void forget(JsonNode marked) {
        if (!byMarker.isEmpty())
            MARKER.matcher(Json.text(marked)).results().map(MatchResult::group).forEach(byMarker::remove);
    }

    public Located locate(String text, BodySecret.Encoding encoding) {
        if (byMarker.isEmpty()) return new Located(text, List.of());
        var shown = new StringBuilder();
        List<BodySecret> secrets = new ArrayList<>();
        int from = 0;
        for (Matcher found = MARKER.matcher(text); found.find(); ) {
            HttpValue.Secret secret = byMarker.get(found.group());
            if (secret == null) continue;
            shown.append(text, from, found.start());
            secrets.add(new BodySecret(shown.length(), secret.owner(), secret.name(), encoding));
            shown.append(BodySecret.placeholder(secret.name()));
            from = found.end();
        }
        return new Located(shown.append(text, from, text.length()).toString(), secrets);
    }

    /** A header that may repeat a marked value. */
    public HttpValue header(String value) {
        return MARKER.matcher(value)
                .results()
                .<HttpValue>flatMap(found -> Stream.ofNullable(byMarker.get(found.group())))
                .findFirst()
                .orElse(new HttpValue.Plain(value));
    }
}
