package dev.sluice.trigger.hook;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.ApiKeys;
import dev.sluice.access.Guest;
import dev.sluice.access.SecretRef;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.data.DataGate;
import dev.sluice.data.DataWriter;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import dev.sluice.server.LongWork;
import dev.sluice.trigger.ActiveTrigger;
import dev.sluice.trigger.TriggerRegistry;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Binding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Serves the published HTTP triggers. */
@Service
public class Hooks {
    private static final String REHEARSE = "rehearse";

    /** Reads a request's body, and refuses one that is too large. */
    @FunctionalInterface
    public interface BodyReader {
        Bytes read(boolean takesFiles) throws IOException;
    }

    private record Table(List<ActiveTrigger> triggers, List<HookRoute> routes) {}

    private final RateLimits rates = new RateLimits();
    private final TriggerRegistry registry;
    private final ApiKeys keys;
    private final Secrets secrets;
    private final EmbedTokens tokens;
    private final Scripts scripts;
    private final DataGate data;
    private final Runner runner;
    private volatile @Nullable Table table;

    Hooks(
            TriggerRegistry registry,
            ApiKeys keys,
            Secrets secrets,
            EmbedTokens tokens,
            Scripts scripts,
            DataGate data,
            Runner runner) {
        this.registry = registry;
        this.keys = keys;
        this.secrets = secrets;
        this.tokens = tokens;
        this.scripts = scripts;
        this.data = data;
        this.runner = runner;
    }

    /** @param reader is not called for a request that is refused by its headers */
    public RunHandle start(HookRequest request, BodyReader reader) throws IOException {
        HookRoute route = route(request);
        ActiveTrigger active = route.active();
        active.requireInService();
        Auth auth = route.trigger().auth();
        String authorization = request.header("authorization");
        User account = auth instanceof Auth.ApiKey ? keys.caller(authorization) : active.requireAccount();
        if (auth instanceof Auth.Anyone(int perMinute)) rates.count(active.id(), perMinute, request.address());
        Guest guest = auth instanceof Auth.Token token ? tokens.guest(token, authorization, active.realm()) : null;
        Signature signature = auth instanceof Auth.Signed signed ? Signature.of(signed.scheme(), request) : null;
        // A signature is checked first, as it is the only sign of who is asking.
        Bytes signed = auth instanceof Auth.Signed(var _, SecretRef secret)
                ? requireNonNull(signature)
                        .verified(
                                reader.read(!route.fileTakers().isEmpty()),
                                hidingDetails(() -> secrets.signingKey(secret.name())))
                : null;
        active.requireOn();
        active.context().action().requireMayBeCalledBy(account);
        // Other unknown names are ignored, but whoever sends this one believes that nothing will be saved.
        JsonNode rehearse = HookRequest.fields(request.query()).path(REHEARSE);
        if (!rehearse.isMissingNode() && !Json.spliced(rehearse).equals("false") && !route.reads(REHEARSE))
            throw Failure.validation(
                    "An endpoint can't be rehearsed. Use the designer, or the action's route under /api/v1.");
        return start(
                route,
                request,
                HookBody.of(
                        request,
                        signed != null
                                ? signed
                                : reader.read(!route.fileTakers().isEmpty()),
                        route.fileTakers()),
                account,
                guest);
    }

    private RunHandle start(HookRoute route, HookRequest request, HookBody body, User account, @Nullable Guest guest) {
        FlowContext context = route.active().context();
        User caller = guest == null ? account : guest.withRolesOf(account);
        DataWriter database = data.insideFlow(caller, context.catalog().schema());
        ArgumentReader arguments =
                ArgumentReader.fromOutside(context.action(), context.catalog().schema(), caller, database);
        Arguments params = arguments
                .read(route.params(request, body), ValueType.Spelling.TEXT_TOO, "")
                .from(route.knowsItsCallers() ? null : CallerProvenance.giving(context.action(), Label.OUTSIDE));
        IdempotencyKey key = key(route, request, body, caller, params);

        RunOrigin origin = route.active()
                .origin(
                        route.trigger().title() + (guest == null ? "" : " by " + Texts.shorten(guest.name(), 100)),
                        route.usesRequest() ? Map.of("$request", request.asValue(body)) : Map.of())
                .onBehalfOf(guest);
        if (!route.knowsItsCallers()) origin = origin.under(origin.policy().forAnyone());
        if (body.files().isEmpty()) return runner.start(new RunInput(account, context, params, origin), key);
        List<UUID> staged = new ArrayList<>();
        try {
            long size = body.files().values().stream()
                    .flatMap(List::stream)
                    .mapToLong(file -> file.content().size())
                    .sum();
            try (var _ = LongWork.awaitTurnToStore(size)) {
                body.files()
                        .forEach((source, files) -> staged.addAll(arguments.addFiles(params, source, files, database)));
            }
            return runner.startStored(new RunInput(account, context, params, origin), key, run -> {
                data.giveFiles(staged, run.id());
                staged.clear();
            });
        } finally {
            // Those of a request that was refused, or was a repeat.
            if (!staged.isEmpty()) data.discardFiles(staged);
        }
    }

    private @Nullable IdempotencyKey key(
            HookRoute route, HookRequest request, HookBody body, User caller, Arguments params) {
        Binding<String> binding = route.trigger().idempotencyKey();
        if (binding == null && route.trigger().auth() instanceof Auth.Signed signed)
            return IdempotencyKey.untilFailure(
                    eventId(signed.scheme(), body.value()), route.active().realm());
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
        names.putAll(Map.of("$request", request.asValue(body), "$user", caller.asValue()));
        return IdempotencyKey.of(
                hidingDetails(() -> binding.accept(scripts.resolve(binding.template(), Values.of(names)))),
                route.active().realm(),
                caller.id());
    }

    /** Empty unless the sender repeats events by itself. GitHub does so only when a person asks it to. */
    private static String eventId(Auth.Signed.Scheme scheme, JsonNode body) {
        return switch (scheme) {
            case STRIPE ->
                body.path("object").equals(Json.of("event")) ? body.path("id").stringValue("") : "";
            case SLACK -> body.path("event_id").stringValue("");
            case GITHUB -> "";
        };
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

    private HookRoute route(HookRequest request) {
        List<HookRoute> atPath =
                routes().stream().filter(route -> route.matches(request.path())).toList();
        return atPath.stream()
                .filter(route -> route.trigger().method().name().equals(request.method()))
                .findFirst()
                .orElseThrow(() -> {
                    if (atPath.isEmpty())
                        return Failure.notFound("published endpoint", "/hooks/" + String.join("/", request.path()));
                    String methods = atPath.stream()
                            .map(route -> route.trigger().method().name())
                            .distinct()
                            .collect(joining(", "));
                    return new Failure(new Failure.Info(
                            Failure.WRONG_METHOD,
                            "This endpoint takes %s.".formatted(methods),
                            null,
                            Json.of(methods),
                            null));
                });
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
