package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CredentialsTest {
    private static final String KEY = "key";

    @Test
    void anotherServerGetsNoCredentials() throws IOException {
        var first = new HttpRequest(
                        "GET", URI.create("https://a.example/"), List.of(), Map.of(), Optional.empty(), Duration.ZERO)
                .signedWith(Credentials.Header.bearer(KEY));
        assertThat(first.redirected(302, URI.create("https://a.example/b"), Duration.ZERO)
                        .credentials()
                        .secrets())
                .containsExactly(KEY);
        for (String other : List.of("https://b.example/", "http://a.example/"))
            assertThat(first.redirected(302, URI.create(other), Duration.ZERO)
                            .credentials()
                            .secrets())
                    .isEmpty();
    }

    @Test
    void aSecretIsScrubbedFromBytesWhereverAPieceEnds() throws IOException {
        var scrubber = new SecretScrubber();
        scrubber.add("sécret-0123456789");
        for (int before = (256 << 10) - 40; before <= 256 << 10; before++) {
            var clean = new ByteArrayOutputStream();
            scrubber.scrub(
                    new ByteArrayInputStream(
                            ("\0".repeat(before) + "sécret-0123456789sécret-0123456789ÿ").getBytes(UTF_8)),
                    clean);
            assertThat(clean.toString(UTF_8).substring(before)).isEqualTo("[secret][secret]ÿ");
        }
    }
}
