package dev.sluice.nodes.agent.tool;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.NewValues;
import dev.sluice.data.Reads;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.Author;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.OnConflict;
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
record ChangingTools(Window window, String finder, boolean canPersist, Author author, OnConflict onConflict) {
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

    /** @param canAdd whether the model is offered {@code add} for numbers */
    Tool.Offer update(String verb, boolean canAdd) {
        List<Tool.Argument> arguments = Stream.concat(
                        Stream.of(id()),
                        window.writable().stream()
                                .map(property -> canAdd && NewValues.canAddTo(property)
                                        ? addable(property)
                                        : Tool.Argument.change(property)))
                .toList();
        String description = "Changes a %s that is loaded in %s and returns it. Give only the values that change.%s%s"
                .formatted(
                        kind(),
                        window.name(),
                        canAdd && window.writable().stream().anyMatch(NewValues::canAddTo)
                                ? " To raise or lower a number, give {\"add\": amount}, which is safe while others change it too."
                                : "",
                        untilSaved());
        return window.offer(
                        verb,
                        description,
                        arguments,
                        (frame, input) -> frame.read("update", JsonNode.class, (scope, database) -> {
                            Held held = find(input, scope, database);
                            NewValues values = newValues(input);
                            Held changed = held.with(values.on(held.object()));
                            requireInBounds(changed, scope, database);
                            Source source = window.source(scope);
                            // What was denied can be put up again once it has been amended.
                            if (held.authors().anyMatch(author.with(Author.Status.DENIED)::equals))
                                source.add(List.of(held.attributed(
                                        by -> author.with(Author.Status.DENIED).equals(by)
                                                ? author.with(Author.Status.NEEDS_APPROVAL)
                                                : by)));
                            source.update(List.of(held), values, author);
                            return window.show(changed);
                        }))
                .judgedAs(this::withSums);
    }

    private NewValues newValues(JsonNode input) {
        ObjectNode given = Json.object().setAll(input.asObject()).without("id");
        window.writable().stream()
                .filter(property -> NewValues.canAddTo(property) && given.has(property.name()))
                .forEach(property -> given.set(property.name(), unquoted(given.get(property.name()))));
        return window.discreetly(() -> NewValues.accept(window.table(), given, ValueType.Spelling.TEXT_TOO));
    }

    /** Small models often send an object as its JSON text. */
    private static JsonNode unquoted(JsonNode value) {
        return value.stringValue("").strip().startsWith("{") ? Json.parse(value.stringValue()) : value;
    }

    private Tool.Argument addable(Property number) {
        Tool.Argument plain = Tool.Argument.change(number);
        ObjectNode add = Json.object().put("type", "object");
        add.putObject("properties").set(NewValues.ADD, number.valueType().jsonSchema());
        add.putArray("required").add(NewValues.ADD);
        ObjectNode either = Json.object();
        either.putArray("anyOf").add(number.valueType().jsonSchema()).add(add);
        return Tool.Argument.of(
                        number.name(),
                        either,
                        plain.schema().path("description").stringValue(""),
                        false)
                .settling(given -> {
                    JsonNode value = unquoted(given);
                    return NewValues.isAdd(number, value)
                            ? Json.object().set(NewValues.ADD, plain.settle().apply(value.get(NewValues.ADD)))
                            : plain.settle().apply(value);
                });
    }

    /** A rule on a number must hold for what an amount brings it to, or adding would get around it. */
    private JsonNode withSums(Frame frame, JsonNode input) {
        if (window.writable().stream().noneMatch(property -> NewValues.isAdd(property, input.path(property.name()))))
            return input;
        return frame.step("sums", JsonNode.class, scope -> {
            ObjectNode sums = Json.object().setAll(input.asObject());
            JsonNode object = window.source(scope)
                    .find(plain(input.path("id")))
                    .map(Held::object)
                    .orElse(Json.NULL);
            window.writable().stream()
                    .filter(property -> NewValues.isAdd(property, input.path(property.name())))
                    .map(Property::name)
                    .forEach(name -> sums.set(
                            name,
                            NewValues.sum(object.path(name), input.get(name).path(NewValues.ADD))));
            return sums;
        });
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
                this,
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
        window.source(scope).add(List.of(held.unsaved() ? held.createdBy(author) : held));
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

    void requireInBounds(Held held, Scope scope, Reads database) {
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
