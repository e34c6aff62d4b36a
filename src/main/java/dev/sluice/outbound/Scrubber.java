package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Json;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Takes the secrets that a request carried out of its answer, as servers like to quote what they were sent. */
public final class Scrubber {
    private final List<String> spellings = new ArrayList<>();

    void add(String secret) {
        String json = Json.text(secret);
        String escaped = json.substring(1, json.length() - 1);
        String encoded = URLEncoder.encode(secret, UTF_8);
        spellings.addAll(List.of(secret, escaped, escaped.replace("/", "\\/"), encoded, encoded.replace("+", "%20")));
        // Longest first, or a secret inside another would leave the rest of that one showing.
        spellings.sort(Comparator.comparingInt(String::length).reversed());
    }

    /** For an answer that may have any word in it. A key as short as "ollama" is a placeholder, and would mangle it. */
    public Scrubber ofLongSecrets() {
        var fewer = new Scrubber();
        spellings.stream().filter(spelling -> spelling.length() >= 12).forEach(fewer.spellings::add);
        return fewer;
    }

    public String scrub(String text) {
        String clean = text;
        for (String spelling : spellings) clean = clean.replace(spelling, "[secret]");
        return clean;
    }

    public JsonNode scrub(JsonNode json) {
        if (spellings.isEmpty()) return json;
        if (json.isArray())
            return Json.array().addAll(json.valueStream().map(this::scrub).toList());
        if (json.isObject()) {
            ObjectNode clean = Json.object();
            json.forEachEntry((key, value) -> clean.set(scrub(key), scrub(value)));
            return clean;
        }
        String text = Json.spliced(json);
        String clean = scrub(text);
        return clean.equals(text) ? json : Json.of(clean);
    }
}
