package dev.sluice.data;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes a save's writes in a database that checks each statement by itself. An object is inserted after those that it refers to, whose keys
 * are then known, and deleted before them.
 */
final class WriteOrder {
    private final DataStore store;
    private final Function<Write, JsonNode> before;
    private final Function<Write.Update, JsonNode> values;
    private final boolean restores;
    private final NewIds ids = new NewIds();

    /** @param values gives an update's id and the values that it sets */
    WriteOrder(
            DataStore store,
            Function<Write, JsonNode> before,
            Function<Write.Update, JsonNode> values,
            boolean restores) {
        this.store = store;
        this.before = before;
        this.values = values;
        this.restores = restores;
    }

    /** Gives the writes with the ids that their objects have got. */
    List<Write> write(List<Write> writes) {
        Map<ObjectKey, Write> created = new HashMap<>();
        Map<ObjectKey, Write> deleted = new HashMap<>();
        for (Write write : writes) {
            if (write instanceof Write.Delete) deleted.put(write.key(), write);
            if (!(write instanceof Write.Create create)) continue;
            created.put(create.key(), create);
            created.putIfAbsent(
                    new ObjectKey(create.dataClass().name(), store.expectedId(create.dataClass(), create.object())),
                    create);
        }
        Set<ObjectKey> inUse = usedUntilUpdated(writes, deleted);
        Predicate<Write.Update> waits =
                update -> targets(update, update.values().set(), _ -> true, created)
                        .findAny()
                        .isPresent();
        // As early as they can be, as they may free a unique value that a new object takes.
        delete(only(Write.Delete.class, writes, delete -> !inUse.contains(delete.key())), deleted);
        update(only(Write.Update.class, writes, waits.negate()));
        insert(only(Write.Create.class, writes, _ -> true), created);
        update(only(Write.Update.class, writes, waits));
        delete(only(Write.Delete.class, writes, delete -> inUse.contains(delete.key())), deleted);
        return writes.stream().map(ids::follow).toList();
    }

    private static <W extends Write> List<Write> only(Class<W> kind, List<Write> writes, Predicate<W> wanted) {
        return writes.stream()
                .filter(write -> kind.isInstance(write) && wanted.test(kind.cast(write)))
                .toList();
    }

    private static Stream<Write> targets(
            Write write, JsonNode object, Predicate<Property> followed, Map<ObjectKey, Write> among) {
        return write.dataClass().references().stream()
                .filter(followed)
                .flatMap(reference -> ObjectKey.behind(reference, object))
                .flatMap(key -> Stream.ofNullable(among.get(key)));
    }

    /** The deleted objects that an updated one refers to until then, and those that they refer to. */
    private Set<ObjectKey> usedUntilUpdated(List<Write> writes, Map<ObjectKey, Write> deleted) {
        Set<ObjectKey> used = new HashSet<>();
        Deque<Write> users = new ArrayDeque<>(only(Write.Update.class, writes, _ -> true));
        for (Write user; (user = users.poll()) != null; )
            targets(user, before.apply(user), _ -> true, deleted)
                    .filter(target -> used.add(target.key()))
                    .forEach(users::add);
        return used;
    }

    private void delete(List<Write> deletes, Map<ObjectKey, Write> deleted) {
        WriteRounds rounds = WriteRounds.of(deletes, write -> targets(write, before.apply(write), _ -> true, deleted));
        // Objects that refer to each other first lose the references that they can do without.
        update(
                rounds.inCycles(),
                write -> unset(Json.object().put("id", write.id()), optionalTo(deleted, write, before.apply(write))));
        WriteRounds untied = WriteRounds.of(
                rounds.inCycles(), write -> targets(write, before.apply(write), Property::required, deleted));
        for (List<Write> round : Stream.concat(rounds.ordered().stream(), untied.all().stream())
                .toList()
                .reversed())
            Write.byClass(Write.class, round, (dataClass, some) -> store.delete(dataClass, Write.ids(some)));
    }

    /** Those of the object's references to these that it can do without. */
    private static ObjectNode optionalTo(Map<ObjectKey, Write> among, Write write, JsonNode object) {
        return Json.copy(object)
                .retain(Named.names(write.dataClass().references().stream()
                        .filter(reference -> !reference.required()
                                && !reference.readOnly()
                                && ObjectKey.behind(reference, object).anyMatch(among::containsKey))
                        .toList()));
    }

    private static ObjectNode unset(ObjectNode object, JsonNode properties) {
        properties.propertyNames().forEach(object::putNull);
        return object;
    }

    private void update(List<Write> updates) {
        update(updates, update -> values.apply((Write.Update) update));
    }

    private void update(List<Write> writes, Function<Write, JsonNode> idAndValues) {
        Write.byClass(
                Write.class,
                writes,
                (dataClass, some) -> store.update(
                        dataClass,
                        some.stream()
                                .<JsonNode>map(write -> ids.follow(dataClass, idAndValues.apply(write)))
                                .toList()));
    }

    private void insert(List<Write> creates, Map<ObjectKey, Write> created) {
        WriteRounds rounds = WriteRounds.of(creates, write -> targets(write, objectOf(write), _ -> true, created));
        rounds.ordered().forEach(round -> insertRound(round, _ -> Json.object()));
        // Objects that refer to each other are inserted without the references that they can do without, and get them
        // afterwards.
        Function<Write, ObjectNode> postponed = write -> optionalTo(created, write, objectOf(write));
        WriteRounds.of(rounds.inCycles(), write -> targets(write, objectOf(write), Property::required, created))
                .all()
                .forEach(round -> insertRound(round, postponed));
        update(rounds.inCycles(), write -> postponed.apply(write).put("id", ids.idOf(write.key())));
    }

    private void insertRound(List<Write> round, Function<Write, ObjectNode> leftUnset) {
        Write.byClass(Write.class, round, (dataClass, some) -> {
            List<JsonNode> objects = some.stream()
                    .<JsonNode>map(write -> unset(ids.follow(dataClass, objectOf(write)), leftUnset.apply(write)))
                    .toList();
            List<String> got = store.insert(dataClass, objects, restores);
            for (int i = 0; i < some.size(); i++) ids.put(some.get(i).key(), got.get(i));
        });
    }

    private static JsonNode objectOf(Write create) {
        return ((Write.Create) create).object();
    }
}
