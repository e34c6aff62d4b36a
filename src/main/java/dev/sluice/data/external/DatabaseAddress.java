package dev.sluice.data.external;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;

/**
 * A connection string, as hosting providers and applications' settings spell it. A driver has options that load classes and read local files, so
 * it is given none that a person typed.
 */
record DatabaseAddress(
        boolean isPostgres,
        @Nullable String user,
        @Nullable String password,
        String host,
        int port,
        String database,
        Map<String, String> options) {
    static final String TLS = "sslmode";
    static final String SCHEMA = "schema";
    static final String APPLICATION = "application_name";
    static final String CHANNEL_BINDING = "channel_binding";

    private static final Pattern FORM = Pattern.compile(
            "(?is)(?:jdbc:)?(postgres|postgresql|mysql|mariadb)://(?:([^:/]*)(?::(.*))?@)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?/([^?/]+)(?:\\?(.*))?");

    /** By their names in lower case, without - and _. */
    private static final Map<String, String> OPTIONS = Map.of(
            "sslmode",
            TLS,
            "ssl",
            TLS,
            "usessl",
            TLS,
            "schema",
            SCHEMA,
            "currentschema",
            SCHEMA,
            "applicationname",
            APPLICATION,
            "channelbinding",
            CHANNEL_BINDING,
            "user",
            "user",
            "password",
            "password");

    private static final List<String> TLS_MODES = List.of("disable", "prefer", "require", "verify-ca", "verify-full");
    private static final Map<String, String> OTHER_TLS_WORDS = Map.of(
            "true",
            "verify-full",
            "false",
            "disable",
            "disabled",
            "disable",
            "preferred",
            "prefer",
            "required",
            "require",
            "trust",
            "require",
            "verify-identity",
            "verify-full");

    static DatabaseAddress parse(String url) {
        Matcher parts = FORM.matcher(url.strip());
        // The text is not quoted, as it may have a password.
        if (!parts.matches())
            throw Failure.validation(
                    "This must be like postgresql://host:port/database or mysql://host:port/database, with one host.");
        boolean isPostgres = Texts.fold(parts.group(1)).startsWith("postgres");
        int port = parts.group(5) == null ? isPostgres ? 5432 : 3306 : Integer.parseInt(parts.group(5));
        if (port < 1 || port > 65_535) throw Failure.validation("The port must be from 1 to 65535.");
        Map<String, String> options = options(requireNonNullElse(parts.group(7), ""));
        String user = options.remove("user");
        String password = options.remove("password");
        if (!isPostgres && (options.containsKey(SCHEMA) || options.containsKey(CHANNEL_BINDING)))
            throw Failure.validation("schema and channel_binding are only for PostgreSQL.");
        return new DatabaseAddress(
                isPostgres,
                parts.group(2) == null ? user : decoded(parts.group(2)),
                parts.group(3) == null ? password : decoded(parts.group(3)),
                parts.group(4),
                port,
                decoded(parts.group(6)),
                options);
    }

    private static Map<String, String> options(String query) {
        Map<String, String> options = new TreeMap<>();
        for (String given : query.split("&", -1)) {
            if (given.isEmpty()) continue;
            String[] pair = given.split("=", 2);
            String name = OPTIONS.get(Texts.fold(pair[0]).replaceAll("[-_]", ""));
            if (name == null)
                throw Failure.validation("The option %s is not taken, so leave it out. %s"
                        .formatted(
                                Json.quoted(pair[0]),
                                Texts.choices(List.of(TLS, CHANNEL_BINDING, SCHEMA, APPLICATION))));
            String value = pair.length == 1 ? "true" : decoded(pair[1]);
            options.put(
                    name,
                    switch (name) {
                        case TLS -> oneOf(name, value, TLS_MODES);
                        case CHANNEL_BINDING -> oneOf(name, value, List.of("disable", "prefer", "require"));
                        default -> value;
                    });
        }
        return options;
    }

    private static String oneOf(String option, String given, List<String> choices) {
        String word = Texts.fold(given).replace('_', '-');
        word = OTHER_TLS_WORDS.getOrDefault(word, word);
        if (!choices.contains(word))
            throw Failure.validation(
                    "%s can't be %s. %s".formatted(option, Json.quoted(given), Texts.choices(choices)));
        return word;
    }

    private static String decoded(String text) {
        try {
            return UriUtils.decode(text, UTF_8);
        } catch (IllegalArgumentException _) {
            throw Failure.validation("A % in the url must be written as %25. A password can also be given by itself.");
        }
    }

    String tls() {
        return options.getOrDefault(TLS, "prefer");
    }

    /** Its host, port and database. */
    String place() {
        return host + ":" + port + "/" + UriUtils.encode(database, UTF_8);
    }

    /** Without the user and the password. */
    @Override
    public String toString() {
        return (isPostgres ? "postgresql://" : "mysql://")
                + place()
                + options.entrySet().stream()
                        .map(option -> option.getKey() + "=" + UriUtils.encode(option.getValue(), UTF_8))
                        .collect(joining("&", options.isEmpty() ? "" : "?", ""));
    }
}
