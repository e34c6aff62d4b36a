package dev.sluice.nodes.agent.tool;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.Reads;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.Source;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * {@code create}, {@code update}, {@code remove} and {@code persist}, and what the file tools share with them.
 *
 * @param finder the verb of the tool that the model gets ids from; empty if it has none
 */
record ChangingTools(Window window, String finder, boolean canPersist) {
    Tool.Offer create() {
        String description =
                "Creates a %s in %s and returns it.%s%s".formatted(kind(), window.name(), untilSaved(), window.about());
        return window.offer(
                "create",
                description,
                newValues(),
                (frame, input) -> frame.read(
                        "create",
                        JsonNode.class,
                        (scope, database) -> hold(
                                window.discreetly(() -> Held.created(
                                        window.table(),
                                        withForced(input),
                                        ValueType.Spelling.TEXT_TOO,
                                        scope.newId(),
                                        scope.now(),
                                        scope.caller())),
                                scope,
                                database)));
    }

    Tool.Offer update(String verb) {
        List<Tool.Argument> arguments = Stream.concat(
                        Stream.of(id()), window.writable().stream().map(Tool.Argument::change))
                .toList();
        String description = "Changes a %s that is loaded in %s and returns it. Give only the values that change.%s"
                .formatted(kind(), window.name(), untilSaved());
        return window.offer(
                verb,
                description,
                arguments,
                (frame, input) -> frame.read("update", JsonNode.class, (scope, database) -> {
                    Held held = find(input, scope, database);
                    JsonNode values = window.discreetly(() -> window.table()
                            .accept(Json.object().setAll(input.asObject()).without("id"), ValueType.Spelling.TEXT_TOO));
                    requireInBounds(held.with(values), scope, database);
                    window.source(scope).update(List.of(held), values);
                    return window.show(held.with(values));
                }));
    }

    Tool.Offer remove(String verb) {
        String description =
                "Takes a %s out of %s. It is not deleted from the database.".formatted(kind(), window.name());
        return window.offer(
                verb,
                description,
                List.of(id()),
                (frame, input) -> frame.read("remove", JsonNode.class, (scope, database) -> {
                    Held held = find(input, scope, database);
                    window.source(scope).remove(List.of(held));
                    return Json.object().put("removed", held.id());
                }));
    }

    Tool.Offer persist() {
        String description =
                "Saves the new and changed %s objects in %s to the database.".formatted(kind(), window.name());
        return Persisting.offer(
                window,
                "persist",
                description,
                (frame, persisting) -> frame.write(
                        "persist",
                        JsonNode.class,
                        (scope, database) ->
                                Json.of(persisting.save(persisting.objects(scope, database), scope, database))));
    }

    List<Tool.Argument> newValues() {
        return window.writable().stream()
                .map(property -> Tool.Argument.of(property, property.required() && property.defaultValue() == null))
                .toList();
    }

    /** Models send null for what they have nothing to say about. */
    ObjectNode withForced(JsonNode input) {
        return Json.object()
                .setAll(input.asObject())
                .removeNulls()
                .setAll(window.forced().asObject());
    }

    /** Puts it into the data source, and gives it as the model sees it. */
    JsonNode hold(Held held, Scope scope, Reads database) {
        requireInBounds(held, scope, database);
        window.source(scope).add(List.of(held));
        return window.show(held);
    }

    Optional<Held> lookUp(String id, Scope scope, Reads database) {
        Source source = window.source(scope);
        return source.among(source.find(id).stream().toList(), window.bounds(), database).stream()
                .findFirst();
    }

    Held find(JsonNode input, Scope scope, Reads database) {
        return lookUp(plain(input.path("id")), scope, database)
                .orElseThrow(() -> Failure.validation("No %s with the id %s is loaded in %s. %s"
                        .formatted(
                                kind(),
                                Json.quoted(input.path("id")),
                                window.name(),
                                finder.isEmpty()
                                        ? "Use an id that you were given."
                                        : "Use the %s_%s tool first, and take an id from its result."
                                                .formatted(finder, window.name()))));
    }

    private void requireInBounds(Held held, Scope scope, Reads database) {
        if (window.source(scope).among(List.of(held), window.bounds(), database).isEmpty()) {
            String limited = window.bounds()
                    .tests()
                    .map(test -> test.property().toString())
                    .filter(name -> Named.find(window.properties(), name).isPresent())
                    .distinct()
                    .collect(joining(", "));
            throw Failure.permission("A %s with these values is outside what this tool may work on.%s"
                    .formatted(
                            kind(),
                            limited.isEmpty() ? "" : " It is limited to certain values of %s.".formatted(limited)));
        }
    }

    Tool.Argument id() {
        return Tool.Argument.text("id", "The id of the %s.".formatted(kind()), true)
                .settling(id -> Json.of(plain(id)));
    }

    private static String plain(JsonNode id) {
        return id.stringValue("").strip().toLowerCase(Locale.ROOT);
    }

    String untilSaved() {
        return canPersist ? " Nothing is saved until you call the persist tool." : "";
    }

    private String kind() {
        return window.table().name();
    }
}
