package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.Secrets;
import dev.sluice.value.Alarms;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.net.PercentCodec;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.springframework.stereotype.Service;

/** Sends HTTP requests. It blocks, so on a virtual thread an interrupt closes the socket and the call really stops. */
@Service
public class Network implements AutoCloseable {
    private static final int MAX_ANSWER_MB = 32;
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

    /** Reads an answer while its connection is open. */
    @FunctionalInterface
    public interface Reading<T> {
        T read(Answer answer) throws IOException;
    }

    private final Secrets secrets;
    private final CloseableHttpClient trusting = client(SystemDefaultDnsResolver.INSTANCE);

    Network(Secrets secrets) {
        this.secrets = secrets;
    }

    private static CloseableHttpClient client(DnsResolver resolver) {
        return HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDnsResolver(resolver)
                        .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.STRICT)
                        // Every waiting agent holds a connection to its model.
                        .setMaxConnPerRoute(50_000)
                        .setMaxConnTotal(50_000)
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(Timeout.ofSeconds(20))
                                .setSocketTimeout(Timeout.DISABLED)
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
    public <T> T sendTrusted(Request request, Reading<T> reading) throws IOException {
        return exchange(trusting, request, new Scrubber(), reading);
    }

    private <T> T exchange(CloseableHttpClient client, Request request, Scrubber scrubber, Reading<T> reading)
            throws IOException {
        HttpUriRequestBase message = message(request, scrubber);
        Future<?> alarm = Alarms.after(request.timeout(), message::cancel);
        try (ClassicHttpResponse response = client.executeOpen(null, message, null)) {
            try {
                return reading.read(answer(response, scrubber));
            } catch (IOException | RuntimeException e) {
                // Closing would read the rest of the body, to use the connection again, however long that is.
                alarm.cancel(false);
                message.cancel();
                throw e;
            }
        } catch (IOException | CancellationException e) {
            boolean late = alarm.isDone() && !alarm.isCancelled();
            String cause = late
                    ? "no whole answer within %d s".formatted(request.timeout().toSeconds())
                    : requireNonNullElse(e.getMessage(), e.toString());
            throw new IOException(
                    e instanceof UnknownHostException
                            ? "unknown host " + request.url().getHost()
                            : scrubber.scrub(cause));
        } finally {
            alarm.cancel(false);
        }
    }

    private HttpUriRequestBase message(Request request, Scrubber scrubber) {
        Function<Outgoing, String> text = value -> switch (value) {
            case Outgoing.Plain plain -> plain.text();
            case Outgoing.Secret(String name, String prefix) -> {
                String secret = secrets.revealFor(name, request.url());
                scrubber.add(secret);
                yield prefix + secret;
            }
            case Outgoing.Unsaved(String secret, String prefix) -> {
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
            String line = text.apply(value);
            if (!HEADER_NAME.matcher(name).matches()
                    || line.chars().anyMatch(c -> (c < ' ' && c != '\t') || c == 0x7f)) {
                throw Failure.validation(
                        "The header %s can't be sent: it has a line break or another character that HTTP forbids there."
                                .formatted(Json.quoted(Json.of(name))));
            }
            // Headers go out one byte to a character, so this sends them as UTF-8.
            message.setHeader(name, new String(line.getBytes(UTF_8), StandardCharsets.ISO_8859_1));
        });
        request.body().ifPresent(body -> message.setEntity(new ByteArrayEntity(body, null)));
        return message;
    }

    private static Answer answer(ClassicHttpResponse response, Scrubber scrubber) throws IOException {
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
        return new Answer(response.getCode(), headers, body, scrubber);
    }

    @Override
    public void close() throws IOException {
        trusting.close();
    }
}
