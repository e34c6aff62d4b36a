package dev.sluice.effect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.connect.Accounts;
import dev.sluice.connect.SignedInRequests;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.value.Json;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An HTTP request.
 *
 * @param files the name and size of each that the request has
 * @param unanswered gives the answer, or throws, if the request or the reading fails
 */
public record HttpEffect<A>(
        HttpRequest request,
        List<String> files,
        boolean isReadOnly,
        boolean isRepeatable,
        Via via,
        Network.Reading<A> reading,
        Function<IOException, A> unanswered)
        implements BuiltInEffect<A> {
    /** How it is sent. */
    public sealed interface Via {
        /** @param admit is told each address before it is called, redirects too, and may throw */
        record Directly(Consumer<URI> admit) implements Via {}

        record Connection(String name, String account) implements Via {}
    }

    @Override
    public String name() {
        return "http";
    }

    @Override
    public JsonNode describe() {
        ObjectNode all = Json.object()
                .put("method", request.method())
                .put("url", request.url().toString());
        request.query()
                .forEach(pair -> all.withArrayProperty("query").add(pair.getKey() + "=" + text(pair.getValue())));
        request.headers()
                .forEach((name, value) -> all.withObjectProperty("headers").put(name, text(value)));
        if (via instanceof Via.Connection(String name, String account))
            all.put("connection", account.equals(Accounts.CALLER) ? name : "%s, as %s".formatted(name, account));
        request.body().ifPresent(body -> all.put("body", EffectDescriptions.text(new String(body.load(), UTF_8))));
        if (!files.isEmpty()) all.set("files", Json.of(files));
        return all;
    }

    private static String text(HttpValue value) {
        return switch (value) {
            case HttpValue.Plain plain -> EffectDescriptions.text(plain.text());
            case HttpValue.Secret secret -> "%s[secret %s]".formatted(secret.prefix(), secret.name());
            case HttpValue.Unsaved unsaved -> unsaved.prefix() + "[secret]";
        };
    }

    @Override
    public A standIn() {
        return answeredWith(HttpResponse.heldBack());
    }

    /** For a request that is not sent. */
    public A answeredWith(HttpResponse response) {
        try {
            return reading.read(response);
        } catch (IOException e) {
            return unanswered.apply(e);
        }
    }

    @Override
    public A perform(ServerContext server) throws InterruptedException {
        try {
            return switch (via) {
                case Via.Directly(Consumer<URI> admit) ->
                    server.service(Network.class).send(request, admit, reading);
                case Via.Connection(String name, String account) ->
                    server.service(SignedInRequests.class).send(request, name, account, server.caller(), reading);
            };
        } catch (IOException e) {
            return unanswered.apply(e);
        }
    }
}
