package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hc.core5.net.PercentCodec;
import tools.jackson.databind.JsonNode;

/** Removes a request's secrets from its response, as servers often quote what they were sent. */
public final class SecretScrubber {
    /** A key as short as "ollama" is a placeholder, and removing it would mangle any text that has that word. */
    private static final int LONG = 12;

    private static final int PIECE = 256 << 10;

    /** What stands in a secret's place. */
    public static final String MARK = "[secret]";

    /** Longest first, or a secret inside another would leave the rest of that one showing. */
    private final Set<String> spellings =
            new TreeSet<>(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    public void addLong(List<String> secrets) {
        secrets.stream().filter(secret -> secret.length() >= LONG).forEach(this::add);
    }

    void add(String secret) {
        String json = Json.text(secret);
        String escaped = json.substring(1, json.length() - 1);
        String encoded = URLEncoder.encode(secret, UTF_8);
        spellings.addAll(List.of(
                secret,
                escaped,
                escaped.replace("/", "\\/"),
                encoded,
                encoded.replace("+", "%20"),
                PercentCodec.encode(secret, UTF_8)));
        if (secret.length() >= LONG)
            spellings.add(Base64.getEncoder().withoutPadding().encodeToString(secret.getBytes(UTF_8)));
    }

    /** A scrubber that leaves short secrets alone, for a response of free text. */
    public SecretScrubber ofLongSecrets() {
        var fewer = new SecretScrubber();
        spellings.stream().filter(spelling -> spelling.length() >= LONG).forEach(fewer.spellings::add);
        return fewer;
    }

    public String scrub(String text) {
        String clean = text;
        for (String spelling : spellings) clean = clean.replace(spelling, MARK);
        return clean;
    }

    /** Copies bytes of any length, a piece at a time. */
    public void scrub(InputStream from, OutputStream to) throws IOException {
        // Latin-1 has a character for each byte, so all but the secrets stay as they are.
        var ofBytes = new SecretScrubber();
        spellings.forEach(spelling -> ofBytes.spellings.add(new String(spelling.getBytes(UTF_8), ISO_8859_1)));
        String rest = "";
        for (byte[] piece = from.readNBytes(PIECE); piece.length > 0; piece = from.readNBytes(PIECE)) {
            String text = rest + new String(piece, ISO_8859_1);
            int end = ofBytes.safeEnd(text);
            to.write(ofBytes.scrub(text.substring(0, end)).getBytes(ISO_8859_1));
            rest = text.substring(end);
        }
        to.write(ofBytes.scrub(rest).getBytes(ISO_8859_1));
    }

    /** Where a text that goes on can be cut without cutting a secret in two. */
    private int safeEnd(String text) {
        int end = Math.max(
                0,
                text.length()
                        - spellings.stream().findFirst().map(String::length).orElse(0));
        for (int before = -1; before != end; ) {
            before = end;
            for (String spelling : spellings) {
                int at = text.indexOf(spelling, Math.max(0, end - spelling.length() + 1));
                if (at >= 0) end = Math.min(end, at);
            }
        }
        return end;
    }

    public JsonNode scrub(JsonNode json) {
        if (spellings.isEmpty()) return json;
        // It is copied.
        Memory.kept(json);
        return Json.map(json, this::scrub, value -> {
            String text = Json.spliced(value);
            String clean = scrub(text);
            return clean.equals(text) ? value : Json.of(clean);
        });
    }
}
