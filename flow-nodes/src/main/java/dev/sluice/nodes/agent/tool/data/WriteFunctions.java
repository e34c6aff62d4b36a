package dev.sluice.nodes.agent.tool.data;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.NewValues;
import dev.sluice.data.Reads;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.local.ChangeAuthor;
import dev.sluice.flow.local.DataSourceAccess;
import dev.sluice.flow.local.OnConflict;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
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
public record WriteFunctions(
        DataSourceView view, String finder, boolean canPersist, ChangeAuthor author, OnConflict onConflict) {
    ToolFunction create() {
        String description =
                "Creates a %s in %s and returns it.%s%s".formatted(kind(), view.name(), untilSaved(), view.about());
        return view.offer(
                "create",
                description,
                newValues(),
                (frame, input) -> frame.read(
                        "create",
                        JsonNode.class,
                        (scope, database) -> hold(
                                view.discreetly(() -> TrackedObject.created(
                                        view.dataClass(),
                                        withForced(input),
                                        ValueType.Spelling.TEXT_TOO,
                                        scope.newId(),
                                        scope.now(),
                                        scope.caller())),
                                scope,
                                database)));
    }

    /** @param canAdd whether the model is offered {@code add} for numbers */
    public ToolFunction update(String verb, boolean canAdd) {
        List<ToolArgument> arguments = Stream.concat(
                        Stream.of(id()),
                        view.writable().stream()
                                .map(property -> canAdd && NewValues.canAddTo(property)
                                        ? addable(property)
                                        : ToolArgument.change(property)))
                .toList();
        String description = "Changes a %s that is loaded in %s and returns it. Give only the values that change.%s%s"
                .formatted(
                        kind(),
                        view.name(),
                        canAdd && view.writable().stream().anyMatch(NewValues::canAddTo)
                                ? " To raise or lower a number, give {\"add\": amount}, which is safe while others change it too."
                                : "",
                        untilSaved());
        return view.offer(
                        verb,
                        description,
                        arguments,
                        (frame, input) -> frame.read("update", JsonNode.class, (scope, database) -> {
                            TrackedObject tracked = find(input, scope, database);
                            NewValues values = newValues(input);
                            TrackedObject changed = tracked.with(values.on(tracked.object()));
                            requireInBounds(changed, scope, database);
                            DataSourceAccess source = view.source(scope);
                            // What was denied can be put up again once it has been amended.
                            if (tracked.authors().anyMatch(author.with(ChangeAuthor.Status.DENIED)::equals))
                                source.add(List.of(tracked.attributed(by ->
                                        author.with(ChangeAuthor.Status.DENIED).equals(by)
                                                ? author.with(ChangeAuthor.Status.NEEDS_APPROVAL)
                                                : by)));
                            source.update(List.of(tracked), values, author);
                            return view.show(changed);
                        }))
                .judgedAs(this::withSums);
    }

    private NewValues newValues(JsonNode input) {
        ObjectNode given = Json.object().setAll(input.asObject()).without("id");
        view.writable().stream()
                .filter(property -> NewValues.canAddTo(property) && given.has(property.name()))
                .forEach(property -> given.set(property.name(), unquoted(given.get(property.name()))));
        return view.discreetly(() -> NewValues.accept(view.dataClass(), given, ValueType.Spelling.TEXT_TOO));
    }

    /** Small models often send an object as its JSON text. */
    private static JsonNode unquoted(JsonNode value) {
        return value.stringValue("").strip().startsWith("{") ? Json.parse(value.stringValue()) : value;
    }

    private ToolArgument addable(Property number) {
        ToolArgument plain = ToolArgument.change(number);
        ObjectNode add = Json.object().put("type", "object");
        add.putObject("properties").set(NewValues.ADD, number.valueType().jsonSchema());
        add.putArray("required").add(NewValues.ADD);
        ObjectNode either = Json.object();
        either.putArray("anyOf").add(number.valueType().jsonSchema()).add(add);
        return ToolArgument.of(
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
        if (view.writable().stream().noneMatch(property -> NewValues.isAdd(property, input.path(property.name()))))
            return input;
        return frame.step("sums", JsonNode.class, scope -> {
            ObjectNode sums = Json.object().setAll(input.asObject());
            JsonNode object = view.source(scope)
                    .find(plain(input.path("id")))
                    .map(TrackedObject::object)
                    .orElse(Json.NULL);
            view.writable().stream()
                    .filter(property -> NewValues.isAdd(property, input.path(property.name())))
                    .map(Property::name)
                    .forEach(name -> sums.set(
                            name,
                            NewValues.sum(object.path(name), input.get(name).path(NewValues.ADD))));
            return sums;
        });
    }

    public ToolFunction remove(String verb) {
        String description =
                "Takes a %s out of %s. It is not deleted from the database.".formatted(kind(), view.name());
        return view.offer(
                verb,
                description,
                List.of(id()),
                (frame, input) -> frame.read("remove", JsonNode.class, (scope, database) -> {
                    TrackedObject tracked = find(input, scope, database);
                    view.source(scope).remove(List.of(tracked));
                    return Json.object().put("removed", tracked.id());
                }));
    }

    ToolFunction persist() {
        String description =
                "Saves the new and changed %s objects in %s to the database.".formatted(kind(), view.name());
        return ToolSave.offer(
                this,
                "persist",
                description,
                (frame, persisting) -> frame.write(
                        "persist",
                        JsonNode.class,
                        (scope, database) ->
                                Json.of(persisting.save(persisting.objects(scope, database), scope, database))));
    }

    public List<ToolArgument> newValues() {
        return view.writable().stream()
                .map(property -> ToolArgument.of(property, property.required() && property.defaultValue() == null))
                .toList();
    }

    /** Models send null for what they have nothing to say about. */
    public ObjectNode withForced(JsonNode input) {
        return Json.object()
                .setAll(input.asObject())
                .removeNulls()
                .setAll(view.forced().asObject());
    }

    /** Puts it into the data source, and gives it as the model sees it. */
    public JsonNode hold(TrackedObject tracked, Scope scope, Reads database) {
        requireInBounds(tracked, scope, database);
        view.source(scope).add(List.of(tracked.unsaved() ? tracked.createdBy(author) : tracked));
        return view.show(tracked);
    }

    public Optional<TrackedObject> lookUp(String id, Scope scope, Reads database) {
        DataSourceAccess source = view.source(scope);
        return source.among(source.find(id).stream().toList(), view.bounds(), database).stream()
                .findFirst();
    }

    public TrackedObject find(JsonNode input, Scope scope, Reads database) {
        return lookUp(plain(input.path("id")), scope, database)
                .orElseThrow(() -> Failure.validation("No %s with the id %s is loaded in %s. %s"
                        .formatted(
                                kind(),
                                Json.quoted(input.path("id")),
                                view.name(),
                                finder.isEmpty()
                                        ? "Use an id that you were given."
                                        : "Use the %s_%s tool first, and take an id from its result."
                                                .formatted(finder, view.name()))));
    }

    void requireInBounds(TrackedObject tracked, Scope scope, Reads database) {
        if (view.source(scope).among(List.of(tracked), view.bounds(), database).isEmpty()) {
            String limited = view.bounds()
                    .tests()
                    .map(test -> test.property().toString())
                    .filter(name -> Named.find(view.properties(), name).isPresent())
                    .distinct()
                    .collect(joining(", "));
            throw Failure.permission("A %s with these values is outside what this tool may work on.%s"
                    .formatted(
                            kind(),
                            limited.isEmpty() ? "" : " It is limited to certain values of %s.".formatted(limited)));
        }
    }

    public ToolArgument id() {
        return ToolArgument.text("id", "The id of the %s.".formatted(kind()), true)
                .settling(id -> Json.of(plain(id)));
    }

    private static String plain(JsonNode id) {
        return id.stringValue("").strip().toLowerCase(Locale.ROOT);
    }

    public String untilSaved() {
        return canPersist ? " Nothing is saved until you call the persist tool." : "";
    }

    private String kind() {
        return view.dataClass().name();
    }
}
