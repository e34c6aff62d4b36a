package dev.sluice.server;

import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Texts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How this server is set up, from the {@code SLUICE_*} variables of its environment.
 *
 * @param egressAllow {@code host:port} pairs that flows may call although they are private
 * @param publicUrl where people reach the screens, for links in mail
 * @param proxies the CIDR blocks whose X-Forwarded headers are believed
 * @param mcpPrograms the file that names the local programs which may serve MCP
 * @param python the interpreter whose environment agents' code runs in
 * @param pdfFont a TrueType file for the letters that the PDFs' own font lacks
 * @param databaseDiskGb how much the database may take, or 0
 * @param fixedProfile what is stored as the server starts, and can't be changed through it
 * @param telemetry the standard {@code OTEL_*} variables
 */
public record Settings(
        String host,
        int port,
        Path dataDir,
        Path pluginsDir,
        @Nullable String databaseUrl,
        @Nullable String secretKey,
        @Nullable String previousSecretKey,
        @Nullable String adminKey,
        @Nullable Oidc oidc,
        Set<String> egressAllow,
        OutboundProxy outboundProxy,
        SSLContext tls,
        @Nullable URI smtpUrl,
        @Nullable String mailFrom,
        @Nullable String publicUrl,
        List<String> proxies,
        @Nullable Path mcpPrograms,
        String python,
        @Nullable Path pdfFont,
        int maxRuns,
        int queueWorkers,
        int keepRunsDays,
        int databaseDiskGb,

        InstallationProfile.Edit fixedProfile,
        Map<String, String> telemetry) {

    public static final String SECRET_KEY_FILE = "secret.key";
    private static final int USUAL_PORT = 8080;

    /** The memory that an agent run holds while it waits for its model, with headroom for garbage collection. */
    private static final int BYTES_PER_RUN = 384 << 10;

    public static Settings from(Map<String, String> environment) {
        Function<String, Optional<String>> setting = name -> Optional.ofNullable(environment.get("SLUICE_" + name))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
        BiFunction<String, Bounds, Integer> number = (name, bounds) -> setting.apply(name)
                .map(text -> bounds.read("SLUICE_" + name, text))
                .orElse(bounds.fallback());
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
        String publicUrl = setting.apply("PUBLIC_URL")
                .map(url -> url.replaceFirst("/+$", ""))
                .orElse(null);
        require(
                publicUrl == null || publicUrl.matches("https?://\\S+"),
                "SLUICE_PUBLIC_URL must look like https://sluice.example.com.");
        Path pdfFont = setting.apply("PDF_FONT").map(Path::of).orElse(null);
        require(
                pdfFont == null
                        || (Files.isReadable(pdfFont) && pdfFont.toString().matches("(?i).*\\.ttf")),
                "SLUICE_PDF_FONT must name a .ttf file that this server can read.");
        Map<String, String> telemetry = new HashMap<>(environment);
        telemetry.keySet().removeIf(name -> !name.startsWith("OTEL_"));
        Path dataDir = setting.apply("DATA_DIR")
                .map(Path::of)
                .orElse(Path.of(System.getProperty("user.home"), ".sluice"))
                .toAbsolutePath();
        return new Settings(
                setting.apply("HOST").orElse("127.0.0.1"),
                number.apply("PORT", new Bounds(0, 65_535, USUAL_PORT)),
                dataDir,
                setting.apply("PLUGINS_DIR")
                        .map(Path::of)
                        .orElse(dataDir.resolve("plugins"))
                        .toAbsolutePath(),
                databaseUrl,
                setting.apply("SECRET_KEY").orElse(null),
                setting.apply("PREVIOUS_SECRET_KEY").orElse(null),
                setting.apply("ADMIN_KEY").orElse(null),
                Oidc.from(setting),
                allowed,
                OutboundProxy.from(environment),
                TrustedCertificates.from(environment),
                smtpUrl,
                mailFrom,
                publicUrl,
                Texts.words(setting.apply("PROXIES").orElse("")).stream()
                        .map(Settings::block)
                        .toList(),
                setting.apply("MCP_PROGRAMS").map(Path::of).orElse(null),
                setting.apply("PYTHON").orElse("python3"),
                pdfFont,
                number.apply(
                        "MAX_RUNS",
                        new Bounds(
                                1, 1_000_000, Math.clamp(Runtime.getRuntime().maxMemory() / BYTES_PER_RUN, 1, 10_000))),
                number.apply("QUEUE_WORKERS", new Bounds(1, 5_000, 200)),
                number.apply("KEEP_RUNS_DAYS", new Bounds(0, 36_500, 90)),
                number.apply("DATABASE_DISK_GB", new Bounds(0, 1_000_000, 0)),
                InstallationProfile.Edit.from(setting),
                telemetry);
    }

    private record Bounds(int min, int max, int fallback) {
        int read(String name, String text) {
            int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
            require(
                    number >= min && number <= max,
                    "%s must be a number from %d to %d, not %s.".formatted(name, min, max, text));
            return number;
        }
    }

    private static String block(String text) {
        try {
            String[] parts = text.split("/", 2);
            int bits = InetAddress.ofLiteral(parts[0]).getAddress().length * Byte.SIZE;
            return parts[0] + "/"
                    + (parts.length == 1
                            ? bits
                            : new Bounds(0, bits, bits).read("A prefix in SLUICE_PROXIES", parts[1]));
        } catch (IllegalArgumentException _) {
            throw Failure.configuration(
                    "SLUICE_PROXIES takes addresses such as 127.0.0.1 or 10.0.0.0/8, not %s.".formatted(text));
        }
    }

    private static URI smtpUrl(String text) {
        String advice =
                "SLUICE_SMTP_URL must look like smtp://user:password@host:587 or smtps://…, with any @ or / in the account percent-encoded.";
        try {
            var url = new URI(text);
            require(text.matches("smtps?://.*") && !Authority.of(url).host().isEmpty(), advice);
            return url;
        } catch (URISyntaxException _) {
            throw Failure.configuration(advice);
        }
    }

    static void require(boolean holds, String message) {
        if (!holds) throw Failure.configuration(message);
    }

    /** What the keys for secrets and for sign-in cookies are made from. */
    public String keyMaterial() throws IOException {
        return secretKey != null
                ? secretKey
                : Files.readString(generated(SECRET_KEY_FILE)).strip();
    }

    /** The previous key material, while the master key is being rotated. */
    public Optional<String> previousKeyMaterial() throws IOException {
        Path file = dataDir.resolve(SECRET_KEY_FILE + ".previous");
        return previousSecretKey == null && Files.exists(file)
                ? Optional.of(Files.readString(file).strip())
                : Optional.ofNullable(previousSecretKey);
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
            throw Failure.configuration(
                    "Can't write to the data folder %s (SLUICE_DATA_DIR): %s".formatted(dataDir, e));
        }
    }

    @Override
    public String toString() {
        return "Settings"; // the rest holds keys and passwords
    }

    /** Browsers share a host's cookies among its ports, so installations that differ only in their port would sign each other out. */
    public String cookieName(String usual) {
        int reachedAt = publicUrl != null ? URI.create(publicUrl).getPort() : isOnlyLocal() ? port : -1;
        return reachedAt <= 0 || reachedAt == USUAL_PORT ? usual : usual + "-" + reachedAt;
    }

    /** Whether only this machine can reach it. */
    public boolean isOnlyLocal() {
        return Set.of("127.0.0.1", "localhost").contains(host);
    }
}
