package dev.sluice.outbound;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.Secrets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only the rule is asked here. Nothing connects to these addresses. */
class PublicAddressesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.0.0.0",
                "10.1.2.3",
                "100.64.0.1",
                "127.0.0.2",
                "169.254.1.1",
                "172.31.255.255",
                "192.168.0.1",
                "255.255.255.255",
                "::",
                "::1",
                "fe80::1",
                "fd00::1",
                "ff02::1",
                "::ffff:10.0.0.1",
                "::10.0.0.1",
                "64:ff9b::a00:1",
                "2002:a00:1::"
            })
    void refuses(String address) throws UnknownHostException {
        assertThat(PublicAddresses.isPublic(InetAddress.ofLiteral(address))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"203.0.113.5", "172.32.0.1", "100.128.0.1", "2001:db8::1", "64:ff9b::cb00:7105"})
    void allows(String address) throws UnknownHostException {
        assertThat(PublicAddresses.isPublic(InetAddress.ofLiteral(address))).isTrue();
    }

    @Test
    void aRedirectToAnotherServerTakesNoHeadersAlong() throws IOException {
        Map<String, HttpValue> headers =
                Map.of("X-Key", new HttpValue.Secret(Secrets.TEAM, "KEY", ""), "Accept", new HttpValue.Plain("*/*"));
        var request = new HttpRequest(
                "GET", URI.create("https://a.example/"), List.of(), headers, Optional.empty(), Duration.ZERO);
        assertThat(request.redirected(302, URI.create("https://A.example:443/next"), Duration.ZERO)
                        .headers())
                .isEqualTo(headers);
        assertThat(request.redirected(302, URI.create("https://b.example/"), Duration.ZERO)
                        .headers())
                .containsOnlyKeys("Accept");
    }
}
