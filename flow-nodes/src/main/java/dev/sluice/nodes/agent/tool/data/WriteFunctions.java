package dev.sluice.nodes.agent.tool.data;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.DataReader;
import dev.sluice.data.NewValues;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.variable.ChangeAuthor;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.OnConflict;
import dev.sluice.flow.variable.Persist;
import dev.sluice.flow.variable.SavedElsewhere;
import dev.sluice.flow.variable.TrackedObject;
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
 * @param findVerb the verb of the tool that the model gets ids from; empty if it has none
 */
public record WriteFunctions(
        DataSourceView view, String findVerb, boolean canPersist, ChangeAuthor author, OnConflict onConflict) {
    ToolFunction create() {
        String description = "Creates a %s in %s and returns it.%s%s"
                .formatted(className(), view.name(), untilSaved(), view.description());
        return view.function("create", description, newValues(), this::create);
    }

    private JsonNode create(Frame frame, JsonNode input) {
        return frame.read("create", JsonNode.class, (scope, database) -> {
            TrackedObject created = view.maskingErrors(() ->
                    TrackedObject.created(view.dataClass(), withForced(input), ValueType.Spelling.TEXT_TOO, scope));
            return add(created, scope, database);
        });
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
                        className(),
                        view.name(),
                        canAdd && view.writable().stream().anyMatch(NewValues::canAddTo)
                                ? " To raise or lower a number, give {\"add\": amount}, which is safe while others change it too."
                                : "",
                        untilSaved());
        return view.function(verb, description, arguments, this::update).judgedAs(this::withSums);
    }

    private JsonNode update(Frame frame, JsonNode input) {
        return frame.read("update", JsonNode.class, (scope, database) -> {
            TrackedObject tracked = find(input, scope, database);
            NewValues values = newValues(input);
            TrackedObject changed = tracked.with(values.on(tracked.object()));
            requireInFilter(changed, scope, database);
            DataSourceAccess source = view.source(scope);
            // A denied change can be proposed again once it has been amended.
            ChangeAuthor denied = author.with(ChangeAuthor.Status.DENIED);
            ChangeAuthor asking = author.with(ChangeAuthor.Status.NEEDS_APPROVAL);
            if (tracked.authors().anyMatch(denied::equals))
                source.add(List.of(tracked.attributed(by -> denied.equals(by) ? asking : by)));
            source.update(List.of(tracked), values, author);
            return view.show(changed);
        });
    }

    private NewValues newValues(JsonNode input) {
        ObjectNode given = Json.copy(input).without("id");
        view.writable().stream()
                .filter(property -> NewValues.canAddTo(property) && given.has(property.name()))
                .forEach(property -> given.set(property.name(), unquoted(given.get(property.name()))));
        return view.maskingErrors(() -> NewValues.accept(view.dataClass(), given, ValueType.Spelling.TEXT_TOO));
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
        String description = plain.schema().path("description").stringValue("");
        return ToolArgument.of(number.name(), either, description, false).settling(given -> {
            JsonNode value = unquoted(given);
            return NewValues.isAdd(number, value)
                    ? Json.object().set(NewValues.ADD, plain.settle().apply(value.get(NewValues.ADD)))
                    : plain.settle().apply(value);
        });
    }

    /** The input as rules judge it: each add is replaced by its result, or adding would get around a rule on the number. */
    private JsonNode withSums(Frame frame, JsonNode input) {
        List<String> adding = Named.names(view.writable().stream()
                .filter(property -> NewValues.isAdd(property, input.path(property.name())))
                .toList());
        if (adding.isEmpty()) return input;
        return frame.step("sums", JsonNode.class, scope -> {
            ObjectNode sums = Json.copy(input);
            JsonNode object = view.finder(scope)
                    .apply(normalized(input.path("id")))
                    .map(TrackedObject::object)
                    .orElse(Json.NULL);
            for (String name : adding)
                sums.set(name, NewValues.sum(object.path(name), input.get(name).path(NewValues.ADD)));
            return sums;
        });
    }

    public ToolFunction remove(String verb) {
        String description =
                "Takes a %s out of %s. It is not deleted from the database.".formatted(className(), view.name());
        return view.function(
                verb,
                description,
                List.of(id()),
                (frame, input) -> frame.read("remove", JsonNode.class, (scope, database) -> {
                    TrackedObject tracked = find(input, scope, database);
                    view.source(scope).remove(List.of(tracked));
                    return Json.object().put("removed", view.ids().of(tracked.id()));
                }));
    }

    ToolFunction persist() {
        String description = "Saves the new and changed %s objects in %s to the database.%s"
                .formatted(
                        className(),
                        view.name(),
                        view.dataClass().isExternal() ? " That gives each new object its final id." : "");
        return ToolSave.function(this, "persist", description, (frame, toolSave) -> {
            Persist.Outcome outcome = frame.write(
                    "persist",
                    view.dataClass().database(),
                    Persist.Outcome.class,
                    (scope, database) -> toolSave.save(toolSave.objects(scope, database), scope, database));
            SavedElsewhere.followIds(frame, outcome);
            return Json.of(view.ids().of(outcome));
        });
    }

    public List<ToolArgument> newValues() {
        return view.writable().stream()
                .map(property -> ToolArgument.of(property, property.needsValue()))
                .toList();
    }

    /** Models send null for what they have nothing to say about. */
    public ObjectNode withForced(JsonNode input) {
        return Json.copy(input).removeNulls().setAll(view.forcedValues().asObject());
    }

    /** Puts it into the data source, and gives it as the model sees it. */
    public JsonNode add(TrackedObject tracked, Scope scope, DataReader database) {
        requireInFilter(tracked, scope, database);
        view.source(scope).add(List.of(tracked.unsaved() ? tracked.createdBy(author) : tracked));
        return view.show(tracked);
    }

    public Optional<TrackedObject> lookUp(String id, Scope scope, DataReader database) {
        DataSourceAccess source = view.source(scope);
        return source
                .matchingAmong(view.finder(scope).apply(id).stream().toList(), view.pinnedFilter(), database)
                .stream()
                .findFirst();
    }

    public TrackedObject find(JsonNode input, Scope scope, DataReader database) {
        JsonNode id = input.path("id");
        String advice = findVerb.isEmpty()
                ? "Use an id that you were given."
                : "Use the %s_%s tool first, and take an id from its result.".formatted(findVerb, view.name());
        return lookUp(normalized(id), scope, database)
                .orElseThrow(() -> Failure.validation("No %s with the id %s is loaded in %s. %s"
                        .formatted(className(), Json.quoted(id), view.name(), advice)));
    }

    void requireInFilter(TrackedObject tracked, Scope scope, DataReader database) {
        if (view.source(scope)
                .matchingAmong(List.of(tracked), view.pinnedFilter(), database)
                .isEmpty()) {
            String limited = view.pinnedFilter()
                    .tests()
                    .map(test -> test.property().toString())
                    .filter(name -> Named.find(view.properties(), name).isPresent())
                    .distinct()
                    .collect(joining(", "));
            throw Failure.permission("A %s with these values is outside what this tool may work on.%s"
                    .formatted(
                            className(),
                            limited.isEmpty() ? "" : " It is limited to certain values of %s.".formatted(limited)));
        }
    }

    public ToolArgument id() {
        return ToolArgument.text("id", "The id of the %s.".formatted(className()), true)
                .settling(id -> Json.of(normalized(id)));
    }

    private String normalized(JsonNode id) {
        return view.dataClass().isExternal()
                ? Json.spliced(id)
                : id.stringValue("").strip().toLowerCase(Locale.ROOT);
    }

    public String untilSaved() {
        return canPersist ? " Nothing is saved until you call the persist tool." : "";
    }

    private String className() {
        return view.dataClass().name();
    }
}
