package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.Secrets;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.net.PercentCodec;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.springframework.stereotype.Service;

/** Sends HTTP requests. It blocks, so on a virtual thread an interrupt closes the socket and the call really stops. */
@Service
public class Network implements AutoCloseable {
    private static final int MAX_ANSWER_MB = 32;
    private static final int MAX_REDIRECTS = 5;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /** Reads an answer while its connection is open. */
    @FunctionalInterface
    public interface Reading<T> {
        T read(HttpResponse answer) throws IOException;
    }

    /** Also gets the Location as it came, since a secret in it is scrubbed from the answer's headers. */
    @FunctionalInterface
    private interface Hop<T> {
        T read(HttpResponse answer, String location) throws IOException;
    }

    private final Secrets secrets;
    private final CloseableHttpClient trusting = client(SystemDefaultDnsResolver.INSTANCE);

    private final CloseableHttpClient guarded = client(new PublicAddresses());
    private final Set<String> allowed;

    Network(Secrets secrets, Settings settings) {
        this.secrets = secrets;
        allowed = settings.egressAllow();
    }

    /** For an address that a flow gives. It and every redirect must be public, or allowed by the operator. */
    public <T> T send(HttpRequest first, Reading<T> reading) throws IOException, InterruptedException {
        return send(first, _ -> {}, reading);
    }

    /** @param admit is called with each URL before it is requested, and may throw to refuse it */
    public <T> T send(HttpRequest first, Consumer<URI> admit, Reading<T> reading)
            throws IOException, InterruptedException {
        var scrubber = new SecretScrubber();
        Instant deadline = Instant.now().plus(first.timeout());
        HttpRequest request = first;
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            HttpRequest sent = request;
            admit.accept(sent.url());
            // A server can keep what one request sent it, and quote that in its answer to another.
            scrubber.addLong(secrets.knownAt(sent.url()));
            boolean redirected = redirects > 0;
            var next = new AtomicReference<HttpRequest>();
            Optional<T> read = exchange(
                    allowed.contains(HttpRequest.authority(sent.url())) ? trusting : guarded,
                    sent,
                    scrubber,
                    (answer, location) -> {
                        if (!REDIRECTS.contains(answer.status()) || location.isEmpty())
                            return Optional.of(reading.read(redirected ? answer.afterRedirect() : answer));
                        next.set(sent.redirected(
                                answer.status(),
                                target(sent.url(), location),
                                Duration.between(Instant.now(), deadline)));
                        return Optional.empty();
                    });
            if (read.isPresent()) return read.get();
            request = requireNonNull(next.get());
        }
        throw new IOException("more than %d redirects".formatted(MAX_REDIRECTS));
    }

    private static URI target(URI from, String location) throws IOException {
        try {
            return HttpRequest.url(
                    from.resolve((location.startsWith("?") ? from.getRawPath() : "") + location.replace(" ", "%20"))
                            .toString());
        } catch (IllegalArgumentException | Failure _) {
            throw new IOException("it redirects to something that is no web address");
        }
    }

    private static CloseableHttpClient client(DnsResolver resolver) {
        return HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDnsResolver(resolver)
                        // A connection has three buffers of this size, which is 32 kB unless it is set.
                        .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                                .http1Config(Http1Config.custom()
                                        .setBufferSize(2_048)
                                        .build())
                                .build())
                        .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.STRICT)
                        // Every waiting agent holds a connection to its model.
                        .setMaxConnPerRoute(50_000)
                        .setMaxConnTotal(50_000)
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(Timeout.ofSeconds(20))
                                .setSocketTimeout(Timeout.DISABLED)
                                // A server may close one without saying so, and nothing here is sent twice.
                                .setValidateAfterInactivity(TimeValue.ofMilliseconds(20))
                                .build())
                        .build())
                .evictIdleConnections(TimeValue.ofSeconds(30))
                .setUserAgent("Sluice")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableCookieManagement()
                .disableAuthCaching()
                .disableConnectionState()
                .build();
    }

    /** For an address that an admin has set, such as a model's, which may well be private. Follows no redirect. */
    public <T> T sendTrusted(HttpRequest request, Reading<T> reading) throws IOException, InterruptedException {
        return exchange(trusting, request, new SecretScrubber(), (answer, _) -> reading.read(answer));
    }

    /** Like {@link #sendTrusted}, for a server that flows can send secrets to, which it may quote in a later answer. */
    public <T> T sendTrustedForFlow(HttpRequest request, Reading<T> reading) throws IOException, InterruptedException {
        var scrubber = new SecretScrubber();
        scrubber.addLong(secrets.knownAt(request.url()));
        return exchange(trusting, request, scrubber, (answer, _) -> reading.read(answer));
    }

    private <T> T exchange(CloseableHttpClient client, HttpRequest request, SecretScrubber scrubber, Hop<T> reading)
            throws IOException, InterruptedException {
        HttpUriRequestBase message = message(request, scrubber);
        // Set before the socket is closed, as the reading thread fails before the timer's task counts as done.
        var late = new AtomicBoolean();
        Future<?> deadline = Timeouts.after(request.timeout(), () -> {
            late.set(true);
            message.cancel();
        });
        try {
            Memory.account().settle();
            // What has been sent can't be taken back by a 429.
            Memory.account().waitFromNowOn();
            ClassicHttpResponse response = client.executeOpen(null, message, null);
            try {
                return reading.read(
                        answer(response, scrubber),
                        Optional.ofNullable(response.getFirstHeader("Location"))
                                .map(Header::getValue)
                                .orElse(""));
            } catch (IOException | RuntimeException e) {
                // Closing would read the rest of the body, to use the connection again, however long that is.
                deadline.cancel(false);
                message.cancel();
                throw e;
            } finally {
                release(response, message);
            }
        } catch (IOException | CancellationException e) {
            if (Thread.interrupted()) throw new InterruptedException();
            if (late.get()) throw new SocketTimeoutException("no whole answer came in time (timeout)");
            String cause = requireNonNullElse(e.getMessage(), e.toString());
            throw new IOException(
                    e instanceof UnknownHostException
                            ? "unknown host " + request.url().getHost()
                            : scrubber.scrub(cause));
        } finally {
            deadline.cancel(false);
        }
    }

    /** Closes a response that has been read. If the server stalls or drops the connection now, only the connection's reuse is lost. */
    private static void release(ClassicHttpResponse response, HttpUriRequestBase message) {
        Future<?> timer = Timeouts.after(Duration.ofMillis(250), message::cancel);
        IOUtils.closeQuietly(response);
        timer.cancel(false);
    }

    private HttpUriRequestBase message(HttpRequest request, SecretScrubber scrubber) {
        Function<HttpValue, String> text = value -> switch (value) {
            case HttpValue.Plain plain -> plain.text();
            case HttpValue.Secret(UUID owner, String name, String prefix) -> {
                String secret = secrets.revealFor(owner, name, request.url());
                scrubber.add(secret);
                yield prefix + secret;
            }
            case HttpValue.Unsaved(String secret, String prefix) -> {
                scrubber.add(secret);
                yield prefix + secret;
            }
        };
        URI url = request.url();
        if (!request.query().isEmpty()) {
            String query = request.query().stream()
                    .map(pair -> PercentCodec.encode(pair.getKey(), UTF_8) + "="
                            + PercentCodec.encode(text.apply(pair.getValue()), UTF_8))
                    .collect(joining("&"));
            url = URI.create(url.toASCIIString().split("#", 2)[0] + (url.getRawQuery() == null ? "?" : "&") + query);
        }
        var message = new HttpUriRequestBase(request.method(), url);
        request.headers().forEach((name, value) -> {
            // The client frames the body itself, and refuses a request that does so too.
            if (!name.matches("(?i)content-length|transfer-encoding"))
                message.setHeader(name, HttpRequest.headerLine(name, text.apply(value)));
        });
        request.body()
                .map(body -> BodySecret.fill(
                        body,
                        request.bodySecrets(),
                        secret -> text.apply(new HttpValue.Secret(secret.owner(), secret.name(), ""))))
                .ifPresent(body -> message.setEntity(new EntityTemplate(body.size(), null, null, body::sendTo)));
        return message;
    }

    private static HttpResponse answer(ClassicHttpResponse response, SecretScrubber scrubber) throws IOException {
        Map<String, String> headers = new LinkedHashMap<>();
        for (Header header : response.getHeaders()) {
            headers.merge(
                    header.getName().toLowerCase(Locale.ROOT),
                    scrubber.scrub(header.getValue()),
                    (a, b) -> a + ", " + b);
        }
        HttpEntity entity = response.getEntity();
        InputStream body = BoundedInputStream.builder()
                .setInputStream(entity == null ? InputStream.nullInputStream() : entity.getContent())
                .setMaxCount((MAX_ANSWER_MB << 20) + 1)
                .setOnMaxCount((_, _) -> {
                    throw Failure.limit("The answer is larger than %d MB.".formatted(MAX_ANSWER_MB));
                })
                .get();
        return new HttpResponse(response.getCode(), headers, body, scrubber, false);
    }

    @Override
    public void close() throws IOException {
        try (guarded) {
            trusting.close();
        }
    }
}
