package dev.sluice.outbound;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Secrets;
import dev.sluice.server.OutboundProxy;
import dev.sluice.server.Settings;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.apache.commons.io.IOUtils;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.TruncatedChunkException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;
import org.springframework.util.function.SingletonSupplier;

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

        /** The largest answer that it takes. */
        default int mostMb() {
            return MAX_ANSWER_MB;
        }
    }

    /** Also gets the headers as they came, since a secret in them is scrubbed from the answer's. */
    @FunctionalInterface
    private interface Hop<T> {
        T read(HttpResponse answer, ClassicHttpResponse raw) throws IOException;
    }

    private final Secrets secrets;
    private final Supplier<List<KnownCredentials>> connections;
    private final CloseableHttpClient trusting;
    private final CloseableHttpClient guarded;
    private final Set<String> allowed;
    private final OutboundProxy proxy;

    /** @param connections found when they are first needed, as they use this gate themselves */
    Network(Secrets secrets, ObjectProvider<KnownCredentials> connections, Settings settings) {
        this.connections = SingletonSupplier.of(() -> connections.stream().toList());
        this.secrets = secrets;
        trusting = HttpClientFactory.trusting(settings);
        guarded = HttpClientFactory.guarded(settings);
        proxy = settings.outboundProxy();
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
        var cookies = new RedirectCookies();
        HttpRequest request = first;
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            HttpRequest sent = request;
            admit.accept(sent.url());
            addKnownAt(sent.url(), scrubber);
            boolean redirected = redirects > 0;
            var next = new AtomicReference<HttpRequest>();
            CloseableHttpClient client = clientForFlows(sent.url());
            HttpUriRequestBase message = new RequestWriter(secrets, sent, scrubber).message();
            cookies.addTo(message, sent.url());
            Optional<T> read = exchange(client, sent, message, scrubber, reading.mostMb(), (answer, raw) -> {
                String location = Optional.ofNullable(raw.getFirstHeader("Location"))
                        .map(Header::getValue)
                        .orElse("");
                if (!REDIRECTS.contains(answer.status()) || location.isEmpty())
                    return Optional.of(reading.read(redirected ? answer.afterRedirects(cookies.headers()) : answer));
                cookies.take(sent.url(), raw.getHeaders("Set-Cookie"));
                next.set(sent.redirected(
                        answer.status(), target(sent.url(), location), Duration.between(Instant.now(), deadline)));
                return Optional.empty();
            });
            if (read.isPresent()) return read.get();
            request = requireNonNull(next.get());
        }
        throw new IOException("more than %d redirects".formatted(MAX_REDIRECTS));
    }

    /** A server can keep what one request sent it, and quote that in its answer to another. */
    private void addKnownAt(URI url, SecretScrubber scrubber) {
        scrubber.addLong(secrets.knownAt(url));
        connections.get().forEach(known -> scrubber.addLong(known.knownAt(url)));
    }

    /** Whether what is sent there is encrypted, or stays on this machine or in a network that the operator has named. */
    public boolean isConfidential(URI url) {
        return url.getScheme().equalsIgnoreCase("https")
                || allowed.contains(Authority.of(url).toString())
                || Authority.of(url).host().matches("(?i)localhost|127(\\.\\d{1,3}){3}");
    }

    private CloseableHttpClient clientForFlows(URI url) {
        var to = Authority.of(url);
        if (allowed.contains(to.toString())) return trusting;
        if (proxy.forUrl(url).isEmpty()) return guarded;
        new PublicAddresses().requireForProxy(to.host());
        return trusting;
    }

    private static URI target(URI from, String location) throws IOException {
        return Failure.attempt(() -> HttpRequest.resolved(from, location))
                .orElseThrow(() -> new IOException("it redirects to something that is no web address"));
    }

    /** For an address that an admin has set, such as a model's, which may well be private. Follows no redirect. */
    public <T> T sendTrusted(HttpRequest request, Reading<T> reading) throws IOException, InterruptedException {
        return sendTrusted(request, new SecretScrubber(), reading);
    }

    /** Like {@link #sendTrusted}, for a server that flows can send secrets to, which it may quote in a later answer. */
    public <T> T sendTrustedForFlow(HttpRequest request, Reading<T> reading) throws IOException, InterruptedException {
        var scrubber = new SecretScrubber();
        addKnownAt(request.url(), scrubber);
        return sendTrusted(request, scrubber, reading);
    }

    private <T> T sendTrusted(HttpRequest request, SecretScrubber scrubber, Reading<T> reading)
            throws IOException, InterruptedException {
        return exchange(
                trusting,
                request,
                new RequestWriter(secrets, request, scrubber).message(),
                scrubber,
                reading.mostMb(),
                (answer, _) -> reading.read(answer));
    }

    private <T> T exchange(
            CloseableHttpClient client,
            HttpRequest request,
            HttpUriRequestBase message,
            SecretScrubber scrubber,
            int mostMb,
            Hop<T> reading)
            throws IOException, InterruptedException {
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
            var context = HttpClientContext.create();
            ClassicHttpResponse response = client.executeOpen(null, message, context);
            try {
                requireFromTarget(request.url(), response, context);
                return reading.read(HttpResponse.of(response, scrubber, mostMb), response);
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
            throw new IOException(scrubber.scrub(cause(e, request.url())));
        } finally {
            deadline.cancel(false);
        }
    }

    /** The client hands on a proxy's refusal as if the target had answered so. */
    private void requireFromTarget(URI url, ClassicHttpResponse response, HttpClientContext context)
            throws IOException {
        Optional<OutboundProxy.Server> through = proxy.forUrl(url);
        boolean hasNoTunnel = url.getScheme().equalsIgnoreCase("https") && context.getSSLSession() == null;
        if (through.isPresent() && (response.getCode() == 407 || hasNoTunnel))
            throw new IOException("the proxy %s answered %d%s"
                    .formatted(
                            through.get().authority(),
                            response.getCode(),
                            response.getCode() == 407
                                    ? ", as it wants another user or password"
                                    : " and did not connect to it"));
    }

    private String cause(Exception e, URI url) {
        String said = requireNonNullElse(e.getMessage(), e.toString());
        Optional<Authority> through = proxy.forUrl(url).map(OutboundProxy.Server::authority);
        if (through.isPresent() && (e instanceof UnknownHostException || e instanceof ConnectException))
            return "the proxy %s can't be reached".formatted(through.get());
        if (e instanceof ConnectionClosedException || e instanceof TruncatedChunkException)
            return "the connection closed before the whole answer had come";
        if (e instanceof UnknownHostException)
            return "unknown host " + Authority.of(url).host();
        return e instanceof SSLHandshakeException && said.contains("PKIX path building failed")
                ? "its certificate is from an authority that is not trusted. If that is your own, name its certificate in SLUICE_CA_FILE"
                : said;
    }

    /** Closes a response that has been read. If the server stalls or drops the connection now, only the connection's reuse is lost. */
    private static void release(ClassicHttpResponse response, HttpUriRequestBase message) {
        Future<?> timer = Timeouts.after(Duration.ofMillis(250), message::cancel);
        IOUtils.closeQuietly(response);
        timer.cancel(false);
    }

    @Override
    public void close() throws IOException {
        try (guarded) {
            trusting.close();
        }
    }
}
