package dev.sluice.access;

import static dev.sluice.store.jooq.Tables.SECRETS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.store.Cluster;
import dev.sluice.store.Database;
import dev.sluice.store.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problems;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.HKDFParameterSpec;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;

/** Values that are written once and then only sent out: encrypted with AES-GCM, and never shown again. */
@Service
public class Secrets {
    private static final int NONCE_BYTES = 12;
    private static final int MAX_LENGTH = 16_384;
    private static final SecureRandom RANDOM = new SecureRandom();

    /**
     * @param hosts those that it may be sent to: any, if there are none
     * @param sharedWith the roles and users who may use it in their flows, besides admins
     */
    public record Secret(String value, List<String> hosts, List<String> sharedWith) {
        @Override
        public String toString() {
            return "Secret";
        }
    }

    public record Listed(String name, List<String> hosts, List<String> sharedWith, Instant updatedAt)
            implements Named {}

    private final Database database;
    private final Cluster cluster;
    private final SecretKey key;
    private final Cache<String, Secret> opened =
            Caffeine.newBuilder().maximumSize(1_000).build();

    Secrets(Database database, Cluster cluster, Settings settings) throws IOException, GeneralSecurityException {
        this.database = database;
        this.cluster = cluster;
        byte[] material = settings.keyMaterial().getBytes(UTF_8);
        key = KDF.getInstance("HKDF-SHA256")
                .deriveKey(
                        "AES",
                        HKDFParameterSpec.ofExtract()
                                .addIKM(material)
                                .thenExpand("sluice secrets".getBytes(UTF_8), 32));
        cluster.onChange(Cluster.Topic.ACCESS, opened::invalidateAll);
    }

    public Listed put(User caller, String name, Secret secret) {
        caller.requireAdmin("change secrets");
        Names.require(name);
        var problems = new Problems();
        if (secret.value().isEmpty() || secret.value().length() > MAX_LENGTH)
            problems.add("/value", "A secret must have 1 to %d characters.".formatted(MAX_LENGTH));
        for (int i = 0; i < secret.hosts().size(); i++) {
            if (!secret.hosts().get(i).matches("[\\w.:\\[\\]-]{1,260}"))
                problems.add("/hosts/" + i, "This must be a host such as api.example.com, with or without a port.");
        }
        Users.checkWords(secret.sharedWith(), "/sharedWith", problems);
        problems.throwAs(Failure.VALIDATION);
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        byte[] encrypted =
                crypt(Cipher.ENCRYPT_MODE, name, nonce, secret.value().getBytes(UTF_8));
        var row = database.sql().newRecord(SECRETS);
        row.setName(name);
        row.setSealed(ByteBuffer.allocate(NONCE_BYTES + encrypted.length)
                .put(nonce)
                .put(encrypted)
                .array());
        row.setHosts(secret.hosts().toArray(String[]::new));
        row.setSharedWith(secret.sharedWith().toArray(String[]::new));
        row.setUpdatedAt(OffsetDateTime.now(ZoneOffset.UTC));
        cluster.change(
                Cluster.Topic.ACCESS,
                sql -> sql.insertInto(SECRETS)
                        .set(row)
                        .onDuplicateKeyUpdate()
                        .set(row)
                        .execute());
        return new Listed(
                name, secret.hosts(), secret.sharedWith(), row.getUpdatedAt().toInstant());
    }

    public List<Listed> list(User caller) {
        caller.requireAdmin("list secrets");
        return all(database.sql());
    }

    /** On the given connection, as a transaction that asked the pool for a second one could wait for ever. */
    static List<Listed> all(DSLContext sql) {
        return sql.selectFrom(SECRETS)
                .orderBy(SECRETS.NAME)
                .fetch(row -> new Listed(
                        row.getName(),
                        List.of(row.getHosts()),
                        List.of(row.getSharedWith()),
                        row.getUpdatedAt().toInstant()));
    }

    public void delete(User caller, String name) {
        caller.requireAdmin("delete secrets");
        int deleted = cluster.change(
                Cluster.Topic.ACCESS,
                sql -> sql.deleteFrom(SECRETS).where(SECRETS.NAME.eq(name)).execute());
        if (deleted == 0) throw Failure.notFound("secret", name);
    }

    /** For the network gate alone: the value, if it may go to that address. */
    public String revealFor(String name, URI address) {
        Secret secret = opened.get(name, this::open);
        String host = requireNonNullElse(address.getHost(), "");
        int port =
                address.getPort() >= 0 ? address.getPort() : "https".equalsIgnoreCase(address.getScheme()) ? 443 : 80;
        if (!secret.hosts().isEmpty()
                && secret.hosts().stream()
                        .noneMatch(allowed ->
                                allowed.equalsIgnoreCase(host) || allowed.equalsIgnoreCase(host + ":" + port))) {
            throw Failure.permission("The secret %s may not be sent to %s.".formatted(name, host));
        }
        return secret.value();
    }

    /** For checking what someone has signed with it, which sends it nowhere. */
    public byte[] signingKey(String name) {
        return opened.get(name, this::open).value().getBytes(UTF_8);
    }

    private Secret open(String name) {
        var row = database.sql().fetchOne(SECRETS, SECRETS.NAME.eq(name));
        if (row == null) throw new Failure(Failure.CONFIGURATION, "The secret %s has not been set.".formatted(name));
        byte[] sealed = row.getSealed();
        byte[] value = crypt(
                Cipher.DECRYPT_MODE,
                name,
                Arrays.copyOf(sealed, NONCE_BYTES),
                Arrays.copyOfRange(sealed, NONCE_BYTES, sealed.length));
        return new Secret(new String(value, UTF_8), List.of(row.getHosts()), List.of(row.getSharedWith()));
    }

    private byte[] crypt(int mode, String name, byte[] nonce, byte[] input) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, key, new GCMParameterSpec(128, nonce));
            // Binds the value to its name, so that rows can't be swapped.
            cipher.updateAAD(name.getBytes(UTF_8));
            return cipher.doFinal(input);
        } catch (AEADBadTagException _) {
            throw new Failure(
                    Failure.CONFIGURATION,
                    "The secret %s was stored under another SLUICE_SECRET_KEY. Restore that key, or set the secret again."
                            .formatted(name));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
