package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.cli.SluiceCommand.ExitException;
import dev.sluice.cli.SluiceCommand.Subcommand;
import dev.sluice.server.OutboundProxy;
import dev.sluice.server.TrustedCertificates;
import dev.sluice.value.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** A command that talks to a server through its API. The key comes only from SLUICE_KEY, as others can see a command line. */
abstract class RemoteCommand extends Subcommand {
    @Option(
            names = "--url",
            description =
                    "The server. Left out, it is SLUICE_URL, or http://127.0.0.1:8080. The API key is SLUICE_KEY.")
    private @Nullable String url;

    /** Returns the body of a 2xx response, and throws for any other. */
    byte[] call(String method, String path, byte @Nullable [] body, Map<String, String> headers)
            throws InterruptedException {
        return send(method, path, body, headers).body();
    }

    HttpResponse<byte[]> send(String method, String path, byte @Nullable [] body, Map<String, String> headers)
            throws InterruptedException {
        String server = requireNonNullElse(
                        url, sluice.environment().getOrDefault("SLUICE_URL", "http://127.0.0.1:8080"))
                .strip()
                .replaceFirst("/+$", "");
        String key = sluice.environment().getOrDefault("SLUICE_KEY", "").strip();
        if (key.isEmpty())
            throw new ExitException(
                    SluiceCommand.WRONG, "Set SLUICE_KEY to an API key. You can create one under Settings.");
        var proxy = OutboundProxy.from(sluice.environment());

        try (HttpClient client = HttpClient.newBuilder()
                .proxy(proxy.selector())
                .sslContext(TrustedCertificates.from(sluice.environment()))
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Duration.ofSeconds(20))
                .build()) {
            var request = HttpRequest.newBuilder(URI.create(server + "/api/v1/" + path))
                    .header("Authorization", "Bearer " + key)
                    .header("Content-Type", "application/json")
                    .method(
                            method,
                            body == null
                                    ? HttpRequest.BodyPublishers.noBody()
                                    : HttpRequest.BodyPublishers.ofByteArray(body));
            headers.forEach(request::header);
            proxy.forUrl(URI.create(server))
                    .map(through -> through.authority().userInfo())
                    .ifPresent(account -> request.header(
                            "Proxy-Authorization",
                            "Basic " + Base64.getEncoder().encodeToString(account.getBytes(UTF_8))));
            HttpResponse<byte[]> answer = client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
            if (answer.statusCode() >= 300
                    || !answer.headers().firstValue("Content-Type").orElse("").contains("json"))
                throw refusal(answer, server);
            return answer;
        } catch (IllegalArgumentException _) {
            throw new ExitException(
                    SluiceCommand.WRONG,
                    "The server's address must look like https://sluice.example.com, and a key can have only printable characters.");
        } catch (IOException e) {
            throw new ExitException(
                    SluiceCommand.UNREACHABLE,
                    "Can't reach %s: %s"
                            .formatted(server, requireNonNullElse(e.getMessage(), "nothing answers there.")));
        }
    }

    private static ExitException refusal(HttpResponse<byte[]> answer, String server) {
        int status = answer.statusCode();
        if (!answer.headers().firstValue("Content-Type").orElse("").contains("problem+json"))
            return new ExitException(
                    SluiceCommand.UNREACHABLE, "%s answered %d, and not as Sluice does.".formatted(server, status));
        return new RefusedException(status, Json.parse(answer.body()), UnaryOperator.identity());
    }

    /** The server's answer is a problem. */
    static final class RefusedException extends ExitException {
        private static final long serialVersionUID = 1L;

        private final int status;
        private final transient JsonNode problem;

        private RefusedException(int status, JsonNode problem, UnaryOperator<String> place) {
            super(
                    status == 400
                            ? SluiceCommand.WRONG
                            : status == 401 || status == 429 || status >= 500
                                    ? SluiceCommand.UNREACHABLE
                                    : SluiceCommand.REFUSED,
                    problem.has("problems")
                            ? lines(problem.path("problems"), place)
                            : withOptions(problem.path("detail").stringValue("")));
            this.status = status;
            this.problem = problem;
        }

        JsonNode problem() {
            return problem;
        }

        /** The same, with its JSON Pointers as places in the user's files. */
        RefusedException placedBy(UnaryOperator<String> place) {
            return new RefusedException(status, problem, place);
        }
    }

    static String lines(JsonNode problems, UnaryOperator<String> place) {
        return withOptions(problems.valueStream()
                .map(one -> PlanText.problem(one, place))
                .collect(joining(System.lineSeparator())));
    }

    static String withOptions(String advice) {
        return advice.replace("drop=true", "--drop")
                .replace("force=true", "--force")
                .replace("keepLive=true", "--keep-live");
    }

    static String encoded(String segment) {
        return java.net.URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }
}
