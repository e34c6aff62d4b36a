package dev.sluice.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.server.Settings;
import dev.sluice.server.jooq.tables.records.SecretsRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.HKDFParameterSpec;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Encrypts ("seals") and decrypts ("opens") secrets with AES-GCM. During a key rotation, it also opens what the previous key sealed. */
@Component
final class MasterKey {
    private static final int NONCE_BYTES = 12;
    private static final SecureRandom RANDOM = new SecureRandom();

    record Opened(String value, boolean byPreviousKey) {}

    private final SecretKey current;
    private final @Nullable SecretKey previous;

    MasterKey(Settings settings) throws IOException, GeneralSecurityException {
        current = derive(settings.keyMaterial());
        String earlier = settings.previousKeyMaterial().orElse(null);
        previous = earlier == null ? null : derive(earlier);
    }

    private static SecretKey derive(String material) throws GeneralSecurityException {
        return KDF.getInstance("HKDF-SHA256")
                .deriveKey(
                        "AES",
                        HKDFParameterSpec.ofExtract()
                                .addIKM(material.getBytes(UTF_8))
                                .thenExpand("sluice secrets".getBytes(UTF_8), 32));
    }

    /** The result can be decrypted only with the same owner and name, so one row's value can't be copied into another. */
    byte[] seal(UUID owner, String name, String value) {
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        byte[] encrypted = crypt(Cipher.ENCRYPT_MODE, current, owner + name, nonce, value.getBytes(UTF_8))
                .orElseThrow();
        return ByteBuffer.allocate(NONCE_BYTES + encrypted.length)
                .put(nonce)
                .put(encrypted)
                .array();
    }

    /** Empty if neither the current nor the previous key decrypts it. */
    Optional<Opened> open(SecretsRecord row) {
        byte[] sealed = row.getSealed();
        Function<SecretKey, Optional<String>> with = key -> crypt(
                        Cipher.DECRYPT_MODE,
                        key,
                        row.getOwner() + row.getName(),
                        Arrays.copyOf(sealed, NONCE_BYTES),
                        Arrays.copyOfRange(sealed, NONCE_BYTES, sealed.length))
                .map(bytes -> new String(bytes, UTF_8));
        return with.apply(current)
                .map(value -> new Opened(value, false))
                .or(() -> Optional.ofNullable(previous).flatMap(with).map(value -> new Opened(value, true)));
    }

    private static Optional<byte[]> crypt(int mode, SecretKey key, String label, byte[] nonce, byte[] input) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, key, new GCMParameterSpec(128, nonce));
            cipher.updateAAD(label.getBytes(UTF_8));
            return Optional.of(cipher.doFinal(input));
        } catch (AEADBadTagException _) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
