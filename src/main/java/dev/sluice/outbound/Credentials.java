package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** What a connection adds to a request, to sign it in. Only {@link RequestWriter} reads it, and no log may. */
public sealed interface Credentials {
    /** The values that an answer must not show. */
    List<String> secrets();

    record None() implements Credentials {
        @Override
        public List<String> secrets() {
            return List.of();
        }
    }

    record Header(String name, String prefix, String value) implements Credentials {
        public static Header bearer(String token) {
            return new Header("Authorization", "Bearer ", token);
        }

        @Override
        public List<String> secrets() {
            return List.of(value);
        }

        @Override
        public String toString() {
            return "Header " + name;
        }
    }

    record Query(String name, String value) implements Credentials {
        @Override
        public List<String> secrets() {
            return List.of(value);
        }

        @Override
        public String toString() {
            return "Query " + name;
        }
    }

    record Basic(String username, String password) implements Credentials {
        /** Taking a shorter one out of an answer would change ordinary words. */
        private static final int SHORTEST_SCRUBBED = 8;

        /** Some APIs take their key as the username, with no password or a single letter. */
        public static boolean isPlaceholder(String password) {
            return password.length() < 2;
        }

        String encoded() {
            return Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
        }

        @Override
        public List<String> secrets() {
            return Stream.of(encoded(), isPlaceholder(password) ? username : password)
                    .filter(secret -> secret.length() >= SHORTEST_SCRUBBED)
                    .toList();
        }

        @Override
        public String toString() {
            return "Basic";
        }
    }

    /** @param accessKey as {@code ID:SECRET}, or {@code ID:SECRET:SESSION_TOKEN} */
    record Aws(AwsSignature signature, String accessKey) implements Credentials {
        @Override
        public List<String> secrets() {
            return Stream.of(accessKey.split(":", 3)).skip(1).toList();
        }

        @Override
        public String toString() {
            return "Aws";
        }
    }
}
