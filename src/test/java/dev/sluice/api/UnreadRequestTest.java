package dev.sluice.api;

import static dev.sluice.testing.App.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

class UnreadRequestTest {
    @Test
    void headersOrAnAddressOverTheLimitAreToldIt() {
        String limit = "A request's address and headers can be at most 32 kB together.";
        assertThat(ADMIN.send("GET", "me", null, "Padding", "x".repeat(33 << 10))
                        .refused(431))
                .isEqualTo(limit);
        assertThat(ADMIN.get("runs?search=" + "x".repeat(33 << 10)).refused(431))
                .isEqualTo(limit);
        ADMIN.send("GET", "me", null, "Padding", "x".repeat(31 << 10)).ok();
    }

    @Test
    void anAddressThatIsNotEncodedIsToldHow() throws IOException {
        try (var socket = new java.net.Socket(
                java.net.InetAddress.getLoopbackAddress(),
                URI.create(App.ADDRESS).getPort())) {
            socket.getOutputStream()
                    .write("GET /api/v1/runs?filter={} HTTP/1.1\r\nHost: sluice\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 400")
                    .contains("application/problem+json", "Percent-encode");
        }
    }
}
