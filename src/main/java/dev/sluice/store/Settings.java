package dev.sluice.store;

import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How this server is set up, from the {@code SLUICE_*} variables of its environment.
 *
 * @param egressAllow {@code host:port} pairs that flows may call although they are private
 */
public record Settings(
        String host,
        int port,
        Path dataDir,
        @Nullable String databaseUrl,
        @Nullable String secretKey,
        @Nullable String adminKey,
        Set<String> egressAllow,
        @Nullable URI smtpUrl,
        @Nullable String mailFrom) {

    public static Settings from(Map<String, String> environment) {
        Function<String, Optional<String>> setting = name -> Optional.ofNullable(environment.get("SLUICE_" + name))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
        String port = setting.apply("PORT").orElse("8080");
        require(
                port.matches("\\d{1,5}") && Integer.parseInt(port) <= 65_535,
                "SLUICE_PORT must be a number up to 65535, not " + port + ".");
        String databaseUrl = setting.apply("DATABASE_URL").orElse(null);
        require(
                databaseUrl == null || databaseUrl.startsWith("jdbc:postgresql:"),
                "SLUICE_DATABASE_URL must look like jdbc:postgresql://host:5432/sluice?user=…&password=….");
        Set<String> allowed = setting.apply("EGRESS_ALLOW").stream()
                .flatMap(list -> Stream.of(list.toLowerCase(Locale.ROOT).split("\\s*,\\s*")))
                .collect(Collectors.toUnmodifiableSet());
        allowed.forEach(pair -> require(
                pair.matches("[^/\\s]+:\\d{1,5}"), "SLUICE_EGRESS_ALLOW takes host:port pairs, not " + pair + "."));
        URI smtpUrl = setting.apply("SMTP_URL").map(Settings::smtpUrl).orElse(null);
        String mailFrom = setting.apply("MAIL_FROM").orElse(null);
        require(
                smtpUrl == null || mailFrom != null,
                "With SLUICE_SMTP_URL, set SLUICE_MAIL_FROM to the sender's address.");
        return new Settings(
                setting.apply("HOST").orElse("127.0.0.1"),
                Integer.parseInt(port),
                setting.apply("DATA_DIR")
                        .map(Path::of)
                        .orElse(Path.of(System.getProperty("user.home"), ".sluice"))
                        .toAbsolutePath(),
                databaseUrl,
                setting.apply("SECRET_KEY").orElse(null),
                setting.apply("ADMIN_KEY").orElse(null),
                allowed,
                smtpUrl,
                mailFrom);
    }

    private static URI smtpUrl(String text) {
        String advice =
                "SLUICE_SMTP_URL must look like smtp://user:password@host:587 or smtps://…, with any @ or / in the account percent-encoded.";
        try {
            var url = new URI(text);
            require(text.matches("smtps?://.*") && url.getHost() != null, advice);
            return url;
        } catch (URISyntaxException _) {
            throw new Failure(Failure.CONFIGURATION, advice);
        }
    }

    private static void require(boolean holds, String message) {
        if (!holds) throw new Failure(Failure.CONFIGURATION, message);
    }

    /** What the keys for secrets and for sign-in cookies are made from. */
    public String keyMaterial() throws IOException {
        return secretKey != null
                ? secretKey
                : Files.readString(generated("secret.key")).strip();
    }

    /** A random value that is made on first use and kept in the data folder, where only its owner can read it. */
    public Path generated(String name) {
        Path file = dataDir.resolve(name);
        try {
            if (!Files.exists(file)) {
                // A temp file is private from the start, and moving it leaves no half-written key after a crash.
                Path fresh = Files.createTempFile(Files.createDirectories(dataDir), name, null);
                Files.move(Files.writeString(fresh, Ids.token(), StandardOpenOption.SYNC), file);
            }
            return file;
        } catch (IOException e) {
            throw new Failure(
                    Failure.CONFIGURATION,
                    "Can't write to the data folder %s (SLUICE_DATA_DIR): %s".formatted(dataDir, e));
        }
    }

    @Override
    public String toString() {
        return "Settings"; // the rest holds keys and passwords
    }
}
