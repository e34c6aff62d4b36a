package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Sluice;
import dev.sluice.access.Secrets;
import dev.sluice.server.OutboundProxy;
import dev.sluice.server.Settings;
import dev.sluice.testing.App;
import dev.sluice.testing.OtherServer;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;

class ProxyTest {
    @TempDir
    private static Path folder;

    private static FakeProxy proxy;

    @BeforeAll
    static void start() throws Exception {
        proxy = new FakeProxy(folder);
    }

    @AfterAll
    static void stop() throws IOException {
        proxy.close();
    }

    private static Map<String, String> company() {
        String url = "http://mira:p%40ss%20word@" + proxy.address();
        return new HashMap<>(
                Map.of("HTTPS_PROXY", url, "http_proxy", url, "SLUICE_CA_FILE", proxy.certificate.toString()));
    }

    /** The answer to a flow's POST, or why there is none. */
    private static String post(String url, String... changes) throws InterruptedException {
        Map<String, String> environment = company();
        for (int i = 0; i < changes.length; i += 2) environment.put(changes[i], changes[i + 1]);
        proxy.admitted.clear();
        try (var network = new Network(
                App.bean(Secrets.class),
                new StaticListableBeanFactory().getBeanProvider(KnownCredentials.class),
                Settings.from(environment))) {
            return network.send(
                    new HttpRequest(
                            "POST",
                            HttpRequest.url(url),
                            List.of(),
                            Map.of(),
                            Optional.of(Bytes.of("order")),
                            Duration.ofSeconds(30)),
                    answer -> answer.value().stringValue());
        } catch (IOException | Failure e) {
            return e.getMessage();
        }
    }

    @Test
    void requestsLeaveThroughTheProxyAndOnlyItGetsItsPassword() throws InterruptedException {
        assertThat(post("https://api.shop.example/orders")).isEqualTo("api.shop.example null");
        assertThat(proxy.admitted).containsExactly("CONNECT api.shop.example:443");
        assertThat(post("http://api.shop.example/orders")).isEqualTo("got order");
        assertThat(proxy.admitted).containsExactly("POST http://api.shop.example/orders");
    }

    @Test
    void aHostMayHaveAnUnderscore() throws InterruptedException {
        assertThat(post("https://my_app.apps.example:8443/")).isEqualTo("my_app.apps.example:8443 null");
        assertThat(post("http://my_ollama:11434/v1", "SLUICE_EGRESS_ALLOW", "my_ollama:11434"))
                .isEqualTo("got order");
        assertThat(post("http://mira:pw@my_ollama/")).contains("no user or password");
    }

    @Test
    void aCertificateMustBeTrustedAndHaveTheName() throws InterruptedException {
        assertThat(post("https://api.shop.example/", "SLUICE_CA_FILE", "")).contains("not trusted", "SLUICE_CA_FILE");
        assertThat(post("https://other.example/")).contains("doesn't match");
    }

    @Test
    void aProxysRefusalIsNotTakenForTheServersAnswer() throws InterruptedException, IOException {
        assertThat(post("https://blocked.example/"))
                .isEqualTo("the proxy %s answered 403 and did not connect to it".formatted(proxy.address()));
        String wrong = "mira:wrong@" + proxy.address();
        for (String scheme : List.of("http", "https"))
            assertThat(post(scheme + "://api.shop.example/", "http_proxy", wrong, "https_proxy", wrong))
                    .contains("407", "another user or password")
                    .doesNotContain("wrong");
        String nobody = "127.0.0.1:" + OtherServer.freePort();
        assertThat(post("https://api.shop.example/", "https_proxy", nobody))
                .isEqualTo("the proxy %s can't be reached".formatted(nobody));
    }

    /** The proxy leads nowhere but to its own site, so nothing connects to these. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "10.1.2.3",
                "[fd00::1]",
                "[::ffff:127.0.0.1]",
                "2130706433",
                "012.0.0.5",
                "0177.0.0.1",
                "0x7f000001",
                "database",
                "my_db:5432",
                "wiki.corp.internal",
                "printer.local.",
                "app.localhost"
            })
    void aPrivateAddressIsNeverHandedToTheProxy(String host) throws InterruptedException {
        assertThat(post("http://%s/".formatted(host))).contains("SLUICE_EGRESS_ALLOW");
        assertThat(proxy.admitted).isEmpty();
    }

    @Test
    void norIsOneThatARedirectNames() throws InterruptedException {
        assertThat(post("http://api.shop.example/inward")).startsWith("database is a private");
        assertThat(proxy.admitted).hasSize(1);
    }

    @Test
    void loopbackIsCalledDirectly() throws InterruptedException {
        String site = "localhost:" + proxy.sitePort();
        assertThat(post("https://" + site, "SLUICE_EGRESS_ALLOW", site)).isEqualTo(site + " null");
        assertThat(proxy.admitted).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *                        | https://a.example          | false
            shop.example             | https://API.shop.example.  | false
            .shop.example            | https://shop.example       | false
            x, *.shop.example        | https://a.b.shop.example   | false
            shop.example             | https://myshop.example     | true
            shop.example:8443        | https://shop.example       | true
            shop.example:443         | https://shop.example       | false
            my_ollama                | https://my_ollama:11434    | false
            10.0.0.0/8 fd00::/8      | https://10.9.8.7           | false
            10.0.0.0/8 fd00::/8      | https://[fd00::5]          | false
            10.0.0.0/255.0.0.0,::1,<local>   | https://11.0.0.1           | true
            10.1.1.1:443             | https://10.1.1.1           | false
            nothing                  | http://shop.example        | false
            """)
    void noProxyIsReadAsOtherProgramsReadIt(String noProxy, String url, boolean isProxied) {
        assertThat(OutboundProxy.from(Map.of("HTTPS_PROXY", "proxy:3128", "https_proxy", "", "NO_PROXY", noProxy))
                        .forUrl(URI.create(url))
                        .isPresent())
                .isEqualTo(isProxied);
    }

    @Test
    void aSettingThatCannotWorkIsNamedAtTheStart() throws IOException {
        assertThatThrownBy(() -> Settings.from(Map.of("HTTPS_PROXY", "socks5://mira:sesame@proxy:1080")))
                .hasMessageStartingWith("HTTPS_PROXY must look like")
                .hasMessageNotContaining("sesame");
        assertThatThrownBy(() -> Settings.from(
                        Map.of("SLUICE_CA_FILE", folder.resolve("none").toString())))
                .hasMessageContaining("no such file");
        String empty = Files.writeString(folder.resolve("empty.pem"), "").toString();
        assertThatThrownBy(() -> Settings.from(Map.of("SLUICE_CA_FILE", empty))).hasMessageContaining("it has none");
    }

    @Test
    void theCommandLineUsesItToo() throws IOException, InterruptedException {
        var command = new ProcessBuilder(
                        OtherServer.JAVA,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Sluice.class.getName(),
                        "export")
                .redirectErrorStream(true);
        command.environment().putAll(company());
        command.environment().putAll(Map.of("SLUICE_URL", "https://api.shop.example", "SLUICE_KEY", "key"));
        Process export = command.start();
        assertThat(new String(export.getInputStream().readAllBytes(), UTF_8))
                .contains("answered 200, and not as Sluice does");
        export.waitFor();
    }

    @Test
    void andSoDoesSingleSignOn() throws IOException {
        Map<String, String> environment = company();
        environment.putAll(Map.of("SLUICE_OIDC_ISSUER", "https://id.apps.example", "SLUICE_OIDC_CLIENT_ID", "sluice"));
        try (var server = OtherServer.with(environment)) {
            server.admin().get("/oauth2/authorization/sso");
        }
        assertThat(proxy.reached).contains("id.apps.example/.well-known/openid-configuration");
    }
}
