package dev.sluice.rehearsal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Finds the credentials in JSON: by the names that they stand under, also inside text, and by their well-known forms. */
public final class CredentialFinder {
    /**
     * @param text the whole string that it was found in
     * @param isSure false for what may be an ordinary word, or a signature that grants nothing by itself
     */
    public record Found(String value, String text, boolean isSure) {}

    static final Pattern JWT = Pattern.compile("(?<![\\w-])eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]{8,}+");

    private static final int SHORTEST = 4;
    private static final int SURELY_NO_WORD = 12;

    /** A value that is as long as this, and has no space, is taken for a key even under a name that could mean something else. */
    private static final int KEY_LENGTH = 16;

    // These match the end of a name, in lower case and without punctuation.
    private static final Pattern PASSWORD = Pattern.compile("(password|passwd|passphrase|pwd|clientsecret)$");
    private static final Pattern CREDENTIAL = Pattern.compile(
            "(token|secret|credentials?|authorization|bearer|jwt|assertion|sessionid|codeverifier|(api|access|secret|private|auth|subscription|license|signing)key)$|^x?auth$");
    private static final Pattern COOKIES = Pattern.compile("cookies?$");
    private static final Pattern PARAMETER = Pattern.compile("^(key|sig|code)$|signature$");
    private static final Pattern HEADER = Pattern.compile("(?i)x-.*(key|signature).*");

    private static final Pattern PREFIXED = Pattern.compile(
            "(?<![\\w-])(?:(?:sk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sl_|whsec_|ya29\\.|AIza|AKIA)(?=[\\w-]{0,200}\\d)[\\w-]{16,}+");
    private static final Pattern BEARER = Pattern.compile("\\bBearer ([\\w.~+/=-]{16,}+)");
    private static final Pattern IN_ADDRESS = Pattern.compile("://[^\\s/:@]{1,200}+:([^\\s/@]{1,200}+)@");
    private static final Pattern PRIVATE_KEY = Pattern.compile("PRIVATE KEY-----\\s*+([\\w+/=\\s]{16,}+)");
    private static final Pattern SCHEME = Pattern.compile("(?i)(bearer|basic|token|bot|apikey|key) +(\\S+)");

    /** A name, and what leads to its value in a form, an address, XML, a header's line or JSON that has been cut off. */
    private static final Pattern NAME =
            Pattern.compile("(?<![\\w.%-])([\\w.%-]{1,80}+)(=\\\\*+[\"']?|>|\\\\*+[\"']\\s?:\\s?\\\\*+[\"']|: ?)");

    private static final Pattern VALUE = Pattern.compile("(?:(?:Bearer|Basic) )?[^\\s\"'&;,<>\\\\]{1,8192}+");
    private static final Pattern COOKIE = Pattern.compile("(?:^|[;,])\\s*+([^\\s=;,]++)=\"?([^\\s;,\"]++)");
    private static final Pattern COOKIE_ATTRIBUTE =
            Pattern.compile("(?i)path|domain|expires|max-age|samesite|priority");

    private final Set<Found> found = new LinkedHashSet<>();

    private CredentialFinder() {}

    /** In the order in which they come. */
    public static List<Found> in(JsonNode json) {
        var credentials = new CredentialFinder();
        credentials.search("", json, null);
        return List.copyOf(credentials.found);
    }

    /** @param outer set inside a string that holds JSON */
    private void search(String name, JsonNode json, @Nullable String outer) {
        if (json.isArray()) json.forEach(item -> search(name, item, outer));
        // As in { "token": { "value": … } } and { "name": "token", "value": … }.
        String ofValue = isCredential(name)
                ? name
                : json.path("name").stringValue(json.path("key").stringValue(""));
        json.forEachEntry((key, value) -> search(key.equals("value") ? ofValue : key, value, outer));
        if (!json.isString()) return;
        String value = json.stringValue();
        String text = requireNonNullElse(outer, value);
        if (isCredential(name) || (HEADER.matcher(name).matches() && looksLikeAKey(value))) addNamed(name, value, text);
        if (value.stripLeading().startsWith("{") || value.stripLeading().startsWith("[")) {
            try {
                search("", Json.parse(value), text);
                return;
            } catch (Failure _) {
                // it is searched as text
            }
        }
        searchText(value, text);
    }

    private void searchText(String value, String text) {
        Stream.of(JWT, PREFIXED, BEARER, IN_ADDRESS, PRIVATE_KEY)
                .flatMap(form -> form.matcher(value).results())
                .forEach(match -> add(match.group(match.groupCount()).strip(), text, false));
        Matcher after = VALUE.matcher(value);
        NAME.matcher(value).results().forEach(match -> {
            String name = match.group(1).replaceAll("(?i)%5[bd]", "");
            boolean isParameter =
                    match.group(2).equals("=") && PARAMETER.matcher(plain(name)).find();
            if (!(isParameter || isCredential(name))
                    || !after.region(match.end(), value.length()).lookingAt()) return;
            String given = after.group();
            // In a sentence such as "Invalid token: expired", what follows is only a word.
            boolean mayBeAWord = match.group(2).startsWith(":") && given.matches("\\p{L}{1,15}\\.?");
            if (mayBeAWord || (isParameter && !looksLikeAKey(given))) return;
            if (match.group(2).equals("=")) addNamed(name, decoded(given), text);
            addNamed(name, given, text);
        });
    }

    private void addNamed(String name, String value, String text) {
        Matcher scheme = SCHEME.matcher(value);
        if (COOKIES.matcher(plain(name)).find() && value.contains("=")) {
            COOKIE.matcher(value)
                    .results()
                    .filter(cookie -> !COOKIE_ATTRIBUTE.matcher(cookie.group(1)).matches())
                    .forEach(cookie -> add(cookie.group(2), text, false));
        } else if (scheme.matches()) {
            add(scheme.group(2), text, false);
            if (scheme.group(1).equalsIgnoreCase("basic")) addBasic(scheme.group(2));
        } else if (plain(name).contains("signature")) found.add(new Found(value, text, false));
        else add(value, text, PASSWORD.matcher(plain(name)).find() || !value.matches("[\\p{L}_ -]*"));
    }

    /** Some APIs take their key as the user, with no password. */
    private void addBasic(String encoded) {
        try {
            String[] parts = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
            if (looksLikeAKey(parts[0]) && !parts[0].contains("@")) add(parts[0], parts[0], false);
            if (parts.length == 2) add(parts[1], parts[1], true);
        } catch (IllegalArgumentException _) {
            // it is no Base64, so there is nothing inside
        }
    }

    private void add(String value, String text, boolean isSure) {
        if (value.length() >= SHORTEST && !value.contains("[secret"))
            found.add(new Found(value, text, isSure || value.length() >= SURELY_NO_WORD));
    }

    private static boolean isCredential(String name) {
        String plain = plain(name);
        return Stream.of(PASSWORD, CREDENTIAL, COOKIES)
                .anyMatch(names -> names.matcher(plain).find());
    }

    private static boolean looksLikeAKey(String value) {
        return value.length() >= KEY_LENGTH && !value.contains(" ");
    }

    private static String plain(String name) {
        var letters = new StringBuilder();
        name.toLowerCase(Locale.ROOT).chars().filter(Character::isLetter).forEach(letters::appendCodePoint);
        return letters.toString();
    }

    private static String decoded(String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException _) {
            return value;
        }
    }
}
