package dev.sluice.rehearsal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.HtmlUtils;
import tools.jackson.databind.JsonNode;

/** Replaces credentials with made-up values. The same credential gets the same stand-in, however it is encoded. */
final class CredentialStandIns {
    private static final String WORD = "stand-in-";
    private static final String ID = "00000000-0000-4000-8000-";

    /** Spellings are looked up by this many of their first characters. */
    private static final int INDEXED = 6;

    private static final int SHORTEST_IN_A_KEY = 16;

    private final Map<String, String> byValue = new HashMap<>();
    private final Map<String, String> bySpelling = new HashMap<>();
    private final Map<String, SortedSet<String>> spellingsByStart = new HashMap<>();

    /** A short value could be any word, so it is replaced only in the strings that it was found in. */
    private final Map<String, Set<String>> shortOnesByText = new HashMap<>();

    /** @param after the highest number among the stand-ins that the recording has already */
    CredentialStandIns(List<CredentialFinder.Found> credentials, int after) {
        for (CredentialFinder.Found found : credentials) {
            String value = found.value();
            if (!byValue.containsKey(value))
                byValue.put(value, bySpelling.getOrDefault(value, standIn(value, after + byValue.size() + 1)));
            if (isDistinctive(value)) addSpellings(value, requireNonNull(byValue.get(value)));
            else
                shortOnesByText
                        .computeIfAbsent(found.text(), _ -> new LinkedHashSet<>())
                        .add(value);
        }
    }

    static boolean isStandIn(String value) {
        return value.startsWith(WORD) || value.startsWith(ID);
    }

    static int lastNumberIn(String text) {
        return Pattern.compile(WORD + "(\\d{1,6})|" + ID + "0{6}(\\d{6})")
                .matcher(text)
                .results()
                .mapToInt(match -> Integer.parseInt(requireNonNullElse(match.group(1), match.group(2))))
                .max()
                .orElse(0);
    }

    /** A stand-in is as long as the value, so that text is cut off at the same place, and is a UUID if the value is one. */
    private static String standIn(String value, int number) {
        if (ValueType.id(value).isPresent()) return ID + "%012d".formatted(number);
        String word = WORD + number;
        return word + "x".repeat(Math.max(0, value.length() - word.length()));
    }

    private static boolean isDistinctive(String value) {
        return value.length() >= 8 || (value.length() >= INDEXED && !value.matches("\\p{L}+|\\d+"));
    }

    private void addSpellings(String value, String standIn) {
        String escaped = escaped(value);
        String encoded = URLEncoder.encode(value, UTF_8);
        Stream.of(
                        value,
                        escaped,
                        escaped(escaped),
                        escaped.replace("/", "\\/"),
                        encoded,
                        encoded.replace("+", "%20"),
                        PercentCodec.encode(value, UTF_8),
                        HtmlUtils.htmlEscape(value, "UTF-8"))
                .forEach(spelling -> addSpelling(spelling, standIn));
        for (Base64.Encoder base64 : List.of(
                Base64.getEncoder().withoutPadding(), Base64.getUrlEncoder().withoutPadding()))
            addSpelling(base64.encodeToString(value.getBytes(UTF_8)), base64.encodeToString(standIn.getBytes(UTF_8)));
    }

    private void addSpelling(String spelling, String standIn) {
        bySpelling.putIfAbsent(spelling, standIn);
        // The longest first, or one credential inside another would leave the rest of that showing.
        spellingsByStart
                .computeIfAbsent(
                        spelling.substring(0, INDEXED),
                        _ -> new TreeSet<>(Comparator.comparingInt(String::length)
                                .reversed()
                                .thenComparing(Comparator.naturalOrder())))
                .add(spelling);
    }

    private static String escaped(String value) {
        String quoted = Json.text(value);
        return quoted.substring(1, quoted.length() - 1);
    }

    JsonNode putInto(JsonNode json) {
        return Json.map(
                json,
                key -> key.length() < SHORTEST_IN_A_KEY ? key : putInto(key),
                value -> value.isString() ? Json.of(putInto(value.stringValue())) : value);
    }

    private String putInto(String text) {
        var replaced = new StringBuilder();
        for (int at = 0; at < text.length(); ) {
            String spelling = spellingAt(text, at);
            if (spelling == null) replaced.append(text.charAt(at++));
            else {
                replaced.append(bySpelling.get(spelling));
                at += spelling.length();
            }
        }
        String result = replaced.toString();
        for (String value : shortOnesByText.getOrDefault(text, Set.of()))
            result = result.replaceAll(
                    "(?<![\\w-])" + Pattern.quote(value) + "(?![\\w-])", requireNonNull(byValue.get(value)));
        return result;
    }

    private @Nullable String spellingAt(String text, int at) {
        SortedSet<String> candidates =
                at + INDEXED > text.length() ? null : spellingsByStart.get(text.substring(at, at + INDEXED));
        return candidates == null
                ? null
                : candidates.stream()
                        .filter(spelling -> text.startsWith(spelling, at))
                        .findFirst()
                        .orElse(null);
    }
}
