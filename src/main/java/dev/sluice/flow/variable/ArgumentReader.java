package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Turns what a caller gave into an action's params and input data sources.
 *
 * @param ids gives the id of each new object
 * @param callerSources the calling action's data sources, whose objects are copied with their pending changes
 */
public record ArgumentReader(
        Action action,
        Schema schema,
        User caller,
        DataReader reads,
        Supplier<UUID> ids,
        Supplier<Instant> clock,
        List<DataSourceAccess> callerSources) {
    public static ArgumentReader fromOutside(Action action, Schema schema, User caller, DataReader reads) {
        return new ArgumentReader(action, schema, caller, reads, () -> Ids.at(Ids.now()), Ids::now, List.of());
    }

    /** The names of its input data sources of files. */
    public static List<String> fileInputs(Action action, Schema schema) {
        return action.dataSources().stream()
                .filter(source -> source.input()
                        && schema.find(source.objectClass().name())
                                .filter(DataClass::isFile)
                                .isPresent())
                .map(DataSource::name)
                .toList();
    }

    public static ArgumentReader from(FlowContext calling, Action action, Scope scope, DataReader reads) {
        List<DataSourceAccess> callerSources = DataSourceAccess.inScope(calling, scope);
        return new ArgumentReader(
                action, calling.catalog().schema(), scope.caller(), reads, scope::newId, scope::now, callerSources);
    }

    /** Calls the action. What it saves of the objects that it is given then shows in the caller's data sources too. */
    public static Arguments call(Frame frame, FlowContext inside, Arguments given) {
        List<String> ids = given.objects().values().stream()
                .flatMap(List::stream)
                .filter(TrackedObject::isCopy)
                .map(TrackedObject::id)
                .toList();
        Runnable catchUp = () -> {
            if (!ids.isEmpty() && frame.format() != RunFormat.V1) SavedElsewhere.afterCall(frame, ids);
        };
        try {
            Arguments returned = inside.action().call(frame, inside, given);
            catchUp.run();
            return returned;
        } catch (Failure failure) {
            catchUp.run();
            throw failure;
        }
    }

    /** Every name that a caller may give. */
    public static List<String> names(Action action) {
        return Stream.<Named>concat(
                        action.params().stream(), action.dataSources().stream().filter(DataSource::input))
                .map(Named::name)
                .toList();
    }

    /** Throws {@code validation} with a problem for each one that is wrong, under {@code place}. */
    public Arguments read(JsonNode given, ValueType.Spelling spelling, String place) {
        var problems = new Problems();
        var arguments = new Arguments(new LinkedHashMap<>(), new LinkedHashMap<>());
        List<String> known = names(action);
        for (String name : given.propertyNames()) {
            if (!known.contains(name))
                problems.add(
                        Json.pointer(place, name),
                        "%s has no such param. %s".formatted(action.name(), Texts.choices(known)));
        }
        for (Param param : action.params()) {
            problems.catching(Json.pointer(place, param.name()), () -> {
                JsonNode value = Json.isAbsent(given.path(param.name()))
                        ? param.initialValue()
                        : schema.accept(param, given.get(param.name()), spelling);
                if (param.required() && value.isNull() && !param.hasBoundDefault())
                    throw Failure.validation(param.name() + " is required.");
                arguments.values().put(param.name(), value);
            });
        }
        for (DataSource source : action.dataSources()) {
            JsonNode value = given.path(source.name());
            if (!source.input() || Json.isAbsent(value)) continue;
            try {
                arguments.objects().put(source.name(), objects(source, value, spelling));
            } catch (Failure failure) {
                // A database that is busy or away is no fault of what was given.
                if (failure.info().passingMs() != null) throw failure;
                problems.catching(Json.pointer(place, source.name()), () -> {
                    throw failure;
                });
            }
        }
        problems.throwAs(Failure.VALIDATION);
        return arguments;
    }

    /** Uploaded files, as new objects of an input data source. Gives the ids of their staged bytes. */
    public List<UUID> addFiles(Arguments given, String source, List<FileContent> files, DataWriter database) {
        DataClass dataClass = schema.get(Named.find(action.dataSources(), source)
                .orElseThrow()
                .objectClass()
                .name());
        List<TrackedObject> made = files.stream()
                .map(file -> {
                    JsonNode object = dataClass.newFile(
                            file.facts(), Json.object(), ValueType.Spelling.EXACT, ids.get(), clock.get(), caller);
                    return TrackedObject.stagedFile(object, Json.object(), file.facts(), database.stage(file));
                })
                .toList();
        List<TrackedObject> earlier = given.objects().getOrDefault(source, List.of());
        given.objects()
                .put(source, Stream.concat(earlier.stream(), made.stream()).toList());
        return made.stream().map(tracked -> requireNonNull(tracked.content())).toList();
    }

    /** Each item is an id, which is loaded under the caller's grants, or an object. */
    private List<TrackedObject> objects(DataSource source, JsonNode value, ValueType.Spelling spelling) {
        DataClass dataClass = schema.get(source.objectClass().name());
        Collection<JsonNode> items = Json.items(value);
        if (items.size() > DataSourceAccess.MAX_OBJECTS)
            throw Failure.validation("A data source can hold at most %s."
                    .formatted(Texts.count(DataSourceAccess.MAX_OBJECTS, "object")));
        List<String> toLoad = items.stream()
                .flatMap(item -> dataClass.idIn(idOf(item)).stream())
                .filter(id -> copies(dataClass, id).isEmpty())
                .toList();
        Map<String, JsonNode> loaded = reads.findByIds(dataClass, toLoad);
        return items.stream()
                .map(item -> object(dataClass, item, loaded, spelling))
                .toList();
    }

    private TrackedObject object(
            DataClass dataClass, JsonNode item, Map<String, JsonNode> loaded, ValueType.Spelling spelling) {
        String id = dataClass.idIn(idOf(item)).orElse(idOf(item).asString(""));
        List<TrackedObject> copies = copies(dataClass, id);
        // Two data sources may each have a copy, with changes of their own.
        Optional<TrackedObject> known = copies.stream()
                .filter(copy -> Json.same(dataClass.withUnsetAsFalse(copy.object()), dataClass.withUnsetAsFalse(item)))
                .findFirst()
                .or(() -> copies.stream().findFirst())
                .map(TrackedObject::copy)
                .or(() -> Optional.ofNullable(loaded.get(id)).map(TrackedObject::stored));
        if (!item.isObject() && (item.isString() || dataClass.isExternal()))
            return known.orElseThrow(() -> Failure.notFound(dataClass.name() + " with the id", id));
        // A passed object may be out of date, as a loop's item is, so only its id is used.
        if (known.isPresent() && !callerSources.isEmpty()) return known.get();
        return TrackedObject.created(dataClass.newObject(item, spelling, ids.get(), clock.get(), caller), item);
    }

    private static JsonNode idOf(JsonNode item) {
        return item.isObject() ? item.path("id") : item;
    }

    private List<TrackedObject> copies(DataClass dataClass, String id) {
        return callerSources.stream()
                .filter(source -> source.dataClass().equals(dataClass))
                .flatMap(source -> source.find(id).stream())
                .toList();
    }
}
