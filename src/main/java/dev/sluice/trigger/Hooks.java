package dev.sluice.trigger;

import static java.util.stream.Collectors.joining;

import dev.sluice.access.Keys;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.Context;
import dev.sluice.flow.Library;
import dev.sluice.flow.local.Handover;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.run.Runner;
import dev.sluice.run.engine.Execution;
import dev.sluice.run.engine.Start;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Serves the published HTTP triggers. */
@Service
public class Hooks {
    private record Table(Library library, List<Route> routes) {}

    private final Catalog catalog;
    private final Keys keys;
    private final Runner runner;
    private volatile @Nullable Table table;

    Hooks(Catalog catalog, Keys keys, Runner runner) {
        this.catalog = catalog;
        this.keys = keys;
        this.runner = runner;
    }

    /** @param readBody is not called for a request that is refused, so that a stranger can't fill our memory */
    public Execution start(HookRequest head, IOSupplier<byte[]> readBody) throws IOException {
        Route route = route(head);
        User caller = switch (route.trigger().auth()) {
            case Auth.ApiKey _ -> keys.caller(head.header("authorization"));
        };
        Context context = route.context();
        context.action().requireMayBeCalledBy(caller);
        var request = new HookRequest(head.method(), head.path(), head.headers(), head.query(), readBody.get());
        JsonNode body = request.parsedBody();
        Handover params = runner.params(caller, context, route.params(request, body), ValueType.Spelling.TEXT_TOO, "");
        return runner.start(new Start(
                caller, context, params, route.trigger().title(), route.usesRequest() ? request.asValue(body) : null));
    }

    private Route route(HookRequest request) {
        List<Route> atPath =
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

    @SuppressWarnings("ReferenceEquality") // comparing two libraries would cost as much as making the table again
    private List<Route> routes() {
        Library library = catalog.library();
        Table known = table;
        if (known == null || known.library() != library) {
            known = new Table(library, Route.allIn(library));
            table = known;
        }
        return known.routes();
    }
}
