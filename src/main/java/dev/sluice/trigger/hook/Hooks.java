package dev.sluice.trigger.hook;

import static java.util.stream.Collectors.joining;

import dev.sluice.access.ApiKeys;
import dev.sluice.access.Guest;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataWriter;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.SigningScheme;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.script.Env;
import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import dev.sluice.server.Database;
import dev.sluice.trigger.ActiveTrigger;
import dev.sluice.trigger.TriggerRegistry;
import dev.sluice.trigger.UsedSignatures;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Binding;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Serves the published HTTP triggers. */
@Service
public class Hooks {
    private static final String REHEARSE = "rehearse";

    /** Reads a request's body as it was sent, and refuses one that is too large. */
    @FunctionalInterface
    public interface BodyReader {
        Bytes read(int mostMb) throws IOException;
    }

    /**
     * A request that has been let in.
     *
     * @param hidden the headers that may have a credential
     * @param eventId empty unless its sender repeats events by itself
     */
    private record Call(HookRoute route, HookRequest request, HookBody body, List<String> hidden, String eventId) {}

    private record Table(List<ActiveTrigger> triggers, List<HookRoute> routes) {}

    private final RateLimits rates = new RateLimits();
    private final TriggerRegistry registry;
    private final ApiKeys keys;
    private final SharedSecrets secrets;
    private final UsedSignatures usedSignatures;
    private final EmbedTokens tokens;
    private final Scripts scripts;
    private final DataGate data;
    private final Runner runner;
    private final UploadStarter starter;
    private volatile @Nullable Table table;

    Hooks(
            TriggerRegistry registry,
            ApiKeys keys,
            Secrets secrets,
            EmbedTokens tokens,
            Scripts scripts,
            DataGate data,
            Database database,
            Runner runner) {
        this.registry = registry;
        this.keys = keys;
        this.secrets = new SharedSecrets(secrets);
        this.usedSignatures = new UsedSignatures(database);
        this.tokens = tokens;
        this.scripts = scripts;
        this.data = data;
        this.runner = runner;
        starter = new UploadStarter(data, runner);
    }

    /** @param reader is not called for a request that is refused by its headers */
    public HookAnswer call(HookRequest request, BodyReader reader) throws IOException {
        List<HookRoute> atPath =
                routes().stream().filter(route -> route.matches(request.path())).toList();
        if (atPath.isEmpty())
            throw Failure.notFound("published endpoint", "/hooks/" + String.join("/", request.path()));
        HookRoute route = atPath.stream()
                .filter(one -> one.trigger().method().name().equals(request.method()))
                .findFirst()
                .orElse(null);
        if (route == null) return verifyAddress(request, atPath);

        ActiveTrigger active = route.active();
        active.requireInService();
        Auth auth = route.trigger().auth();
        User account =
                auth instanceof Auth.ApiKey ? keys.caller(request.header("authorization")) : active.requireAccount();
        var sent = new SentBody(request, reader, route.fileTakers());
        Guest guest = authenticate(route, request, sent);
        active.requireOn();
        active.context().action().requireMayBeCalledBy(account);
        // Other unknown names are ignored, but whoever sends this one believes that nothing will be saved.
        JsonNode rehearse = request.query().path(REHEARSE);
        if (!rehearse.isMissingNode() && !Json.spliced(rehearse).equals("false") && !route.reads(REHEARSE))
            throw Failure.validation(
                    "An endpoint can't be rehearsed. Use the designer, or the action's route under /api/v1.");

        HookBody body = sent.parsed();
        String eventId = "";
        if (auth instanceof Auth.Signed signed) {
            HookAnswer proof =
                    signed.scheme() == SigningScheme.ZOOM ? secrets.answerZoom(signed.secret(), body.value()) : null;
            if (proof != null) return proof;
            var signature = new Signature(signed, request, sent);
            eventId = signature.eventId();
            body = signature.content();
        }
        // A sender shows the same credential to each method of an address.
        List<String> hidden = atPath.stream()
                .flatMap(one -> one.trigger().auth().credentialHeader().stream())
                .toList();
        return new HookAnswer.FromRun(start(new Call(route, request, body, hidden, eventId), account, guest));
    }

    /** Throws unless the request is from someone whom the trigger takes. Gives the guest, if a token names one. */
    private @Nullable Guest authenticate(HookRoute route, HookRequest request, SentBody sent) throws IOException {
        switch (route.trigger().auth()) {
            case Auth.ApiKey _ -> {} // Its user has been found already.
            case Auth.Anyone(int perMinute) -> rates.count(route.active().id(), perMinute, request.address());
            case Auth.Basic basic ->
                secrets.require(basic, request, route.trigger().origins());
            case Auth.Header header -> secrets.require(header, request);
            case Auth.Signed signed -> {
                var signature = new Signature(signed, request, sent);
                signature.verify(() -> secrets.value(signed.secret()), Instant.now());
                if (signed.scheme() == SigningScheme.MAILGUN)
                    usedSignatures.requireSameBody(
                            signature.eventId(), sent.parsed().hash());
            }
            case Auth.Token token -> {
                return tokens.guest(
                        token, request.header("authorization"), route.active().realm());
            }
        }
        return null;
    }

    /** For a method that no trigger has. A HEAD learns only that the address exists, as it would from a 405. */
    private HookAnswer verifyAddress(HookRequest request, List<HookRoute> atPath) {
        if (request.method().equals("HEAD")) return new HookAnswer.Ready("text/plain", "");
        for (HookRoute route : atPath) {
            if (route.trigger().auth() instanceof Auth.Signed signed
                    && signed.verifyToken() != null
                    && request.method().equals("GET")
                    && request.query().has("hub.challenge"))
                return secrets.answerMeta(signed.verifyToken(), request.query());
        }
        String methods = atPath.stream()
                .map(route -> route.trigger().method().name())
                .distinct()
                .collect(joining(", "));
        throw new Failure(new Failure.Info(
                Failure.WRONG_METHOD, "This endpoint takes %s.".formatted(methods), null, Json.of(methods), null));
    }

    private RunHandle start(Call call, User account, @Nullable Guest guest) {
        HookRoute route = call.route();
        HookRequest request = call.request().without(call.hidden());
        HookBody body = call.body();
        FlowContext context = route.active().context();
        User caller = guest == null ? account : guest.withRolesOf(account);
        DataWriter database = data.insideFlow(caller, context.catalog().schema());
        ArgumentReader arguments =
                ArgumentReader.fromOutside(context.action(), context.catalog().schema(), caller, database);
        Arguments params = arguments
                .read(route.params(request, body), ValueType.Spelling.TEXT_TOO, "")
                .from(route.knowsItsCallers() ? null : CallerProvenance.giving(context.action(), Label.OUTSIDE));
        IdempotencyKey key = key(call, caller, params);

        RunOrigin origin = route.active()
                .origin(
                        route.trigger().title() + (guest == null ? "" : " by " + Texts.shorten(guest.name(), 100)),
                        route.usesRequest() ? Map.of("$request", request.asValue(body)) : Map.of())
                .onBehalfOf(guest);
        if (!route.knowsItsCallers()) origin = origin.under(origin.policy().forAnyone());
        var input = new RunInput(account, context, params, origin);
        return body.files().isEmpty()
                ? runner.start(input, key)
                : starter.start(input, key, body.files(), arguments, database);
    }

    private @Nullable IdempotencyKey key(Call call, User caller, Arguments params) {
        HookRoute route = call.route();
        HookBody body = call.body();
        boolean isSigned = route.trigger().auth() instanceof Auth.Signed;
        // A signature makes a good key, and only the key's hash is kept.
        HookRequest request = isSigned ? call.request() : call.request().without(call.hidden());
        Binding<String> binding = route.trigger().idempotencyKey();
        if (binding == null && isSigned)
            return IdempotencyKey.untilFailure(call.eventId(), route.active().realm());
        // Where all callers are one account, one of them could otherwise ask for another's answer.
        if (binding == null)
            return route.knowsItsCallers()
                    ? IdempotencyKey.forRequest(
                            () -> route.asked(request, body),
                            request.header("idempotency-key"),
                            route.active().realm(),
                            caller.id())
                    : null;
        Map<String, JsonNode> names = new HashMap<>(params.values());
        names.putAll(Map.of(
                "$request",
                request.asValue(body),
                "$user",
                caller.asValue(),
                Env.NAME,
                route.active().context().env()));
        return IdempotencyKey.of(
                hidingDetails(() -> binding.accept(scripts.resolve(binding.template(), Values.of(names)))),
                route.active().realm(),
                caller.id());
    }

    /** Logs why a secret or a binding failed, and tells the caller no details, as they may be anyone. */
    static <T> T hidingDetails(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure failure) {
            if (Set.of(Failure.UNAUTHENTICATED, Failure.UNAVAILABLE).contains(failure.code())) throw failure;
            LoggerFactory.getLogger(Hooks.class).warn("An endpoint could not take a request: {}", failure.getMessage());
            throw new Failure(
                    Failure.INTERNAL,
                    "The endpoint's secret or idempotencyKey doesn't work for this request. The server's log says why.");
        }
    }

    /** The sites whose pages may call that endpoint. */
    public List<String> origins(String method, List<String> path) {
        return routes().stream()
                .filter(route ->
                        route.matches(path) && route.trigger().method().name().equals(method))
                .findFirst()
                .map(route -> route.trigger().origins())
                .orElse(List.of());
    }

    @SuppressWarnings(
            "ReferenceEquality") // comparing two lists of triggers would cost as much as making the table again
    private List<HookRoute> routes() {
        List<ActiveTrigger> all = registry.all();
        Table known = table;
        if (known == null || known.triggers() != all) {
            known = new Table(all, HookRoute.allIn(all));
            table = known;
        }
        return known.routes();
    }
}
