package dev.sluice.trigger;

import static java.util.stream.Collectors.joining;

import dev.sluice.flow.Action;
import dev.sluice.flow.Context;
import dev.sluice.flow.Library;
import dev.sluice.flow.local.Arguments;
import dev.sluice.flow.trigger.HttpTrigger;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One published HTTP trigger. */
record Route(HttpTrigger trigger, List<String> segments, Context context, boolean usesRequest) {
    /** A fixed segment outranks a param in the same position: orders/new comes before orders/{id}. */
    private static final Comparator<Route> FIXED_FIRST = Comparator.comparing(route -> route.segments.stream()
            .map(segment -> HttpTrigger.param(segment).isPresent() ? "1" : "0")
            .collect(joining()));

    static List<Route> allIn(Library library) {
        List<Route> routes = new ArrayList<>();
        for (Library.Version version : library.flows().values()) {
            boolean usesRequest = ShapeWriter.write(version.flow()).toString().contains("$request");
            for (Action action : version.flow().actions()) {
                Shapes.all(HttpTrigger.class, action.triggers())
                        .forEach(trigger -> routes.add(new Route(
                                trigger, trigger.segments(), Context.of(library, version, action), usesRequest)));
            }
        }
        return routes.stream().sorted(FIXED_FIRST).toList();
    }

    boolean matches(List<String> path) {
        return path.size() == segments.size()
                && IntStream.range(0, path.size())
                        .allMatch(i -> segments.get(i).equals(path.get(i))
                                || (!path.get(i).isEmpty()
                                        && HttpTrigger.param(segments.get(i)).isPresent()));
    }

    /** From the path, then the body, then the query. The first that has a name wins, and other names are ignored. */
    JsonNode params(HookRequest request, JsonNode body) {
        ObjectNode fromPath = Json.object();
        for (int i = 0; i < segments.size(); i++) {
            String given = request.path().get(i);
            HttpTrigger.param(segments.get(i)).ifPresent(name -> fromPath.put(name, given));
        }
        ObjectNode fromQuery = HookRequest.fields(request.query());
        ObjectNode params = Json.object();
        for (String name : Arguments.names(context.action())) {
            if (fromPath.has(name)) params.set(name, fromText(name, fromPath.get(name)));
            else if (body.has(name))
                params.set(name, request.isForm() ? fromText(name, body.get(name)) : body.get(name));
            else if (fromQuery.has(name)) params.set(name, fromText(name, fromQuery.get(name)));
        }
        return params;
    }

    private JsonNode fromText(String name, JsonNode given) {
        return Named.find(context.action().params(), name)
                .map(param -> param.fromText(given))
                .orElse(given);
    }
}
