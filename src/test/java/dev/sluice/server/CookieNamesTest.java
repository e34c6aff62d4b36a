package dev.sluice.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CookieNamesTest {
    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 8080, '', JSESSIONID",
        "127.0.0.1, 8081, '', JSESSIONID-8081",
        "0.0.0.0, 8080, http://localhost:9000, JSESSIONID-9000",
        // The servers behind one address must agree, whatever their own ports.
        "127.0.0.1, 8081, https://sluice.example, JSESSIONID",
        "0.0.0.0, 8081, '', JSESSIONID"
    })
    void followThePortThatBrowsersUse(String host, String port, String address, String expected) {
        Settings settings =
                Settings.from(Map.of("SLUICE_HOST", host, "SLUICE_PORT", port, "SLUICE_PUBLIC_URL", address));
        assertThat(settings.cookieName("JSESSIONID")).isEqualTo(expected);
    }
}
