package dev.sluice.ui.form;

import dev.sluice.flow.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the binding editor offers: the names in scope, and then what is known to be inside them. */
final class Completions {
    private static final Map<String, List<String>> PARTS = Map.of(
            "$user", List.of("id", "name", "roles", "attributes"),
            "$run", List.of("id"),
            "$error", List.of("code", "message", "node", "details"),
            "$request", List.of("method", "headers", "query", "body", "rawBody"));

    private Completions() {}

    static List<String> in(Context context) {
        List<String> all = new ArrayList<>(context.names());
        for (String name : context.names()) {
            context.classOf(name).ifPresent(table -> {
                all.add(name + ".length");
                table.allProperties().forEach(property -> all.add(name + "[0]." + property.name()));
            });
            PARTS.getOrDefault(name, List.of()).forEach(part -> all.add(name + "." + part));
        }
        return all;
    }
}
