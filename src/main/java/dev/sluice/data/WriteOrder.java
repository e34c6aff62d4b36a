package dev.sluice.data;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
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
        Rounds rounds = Rounds.of(deletes, write -> targets(write, before.apply(write), _ -> true, deleted));
        for (List<Write> round : rounds.all().reversed())
            Write.byClass(Write.class, round, (dataClass, some) -> store.delete(dataClass, Write.ids(some)));
    }

    private void update(List<Write> updates) {
        Write.byClass(
                Write.Update.class,
                updates,
                (dataClass, some) -> store.update(
                        dataClass,
                        some.stream()
                                .<JsonNode>map(update -> ids.follow(dataClass, values.apply(update)))
                                .toList()));
    }

    private void insert(List<Write> creates, Map<ObjectKey, Write> created) {
        Rounds rounds = Rounds.of(creates, write -> targets(write, objectOf(write), _ -> true, created));
        rounds.ordered().forEach(round -> insertRound(round, _ -> Json.object()));
        // Objects that refer to each other are inserted without the references that they can do without, and get them
        // afterwards.
        Function<Write, ObjectNode> postponed = write -> Json.copy(objectOf(write))
                .retain(Named.names(write.dataClass().references().stream()
                        .filter(reference -> !reference.required()
                                && ObjectKey.behind(reference, objectOf(write)).anyMatch(created::containsKey))
                        .toList()));
        Rounds.of(rounds.inCycles(), write -> targets(write, objectOf(write), Property::required, created))
                .all()
                .forEach(round -> insertRound(round, postponed));
        Write.byClass(
                Write.class,
                rounds.inCycles(),
                (dataClass, some) -> store.update(
                        dataClass,
                        some.stream()
                                .<JsonNode>map(write -> ids.follow(dataClass, postponed.apply(write))
                                        .put("id", ids.idOf(write.key())))
                                .toList()));
    }

    private void insertRound(List<Write> round, Function<Write, ObjectNode> leftUnset) {
        Write.byClass(Write.class, round, (dataClass, some) -> {
            List<JsonNode> objects = new ArrayList<>();
            for (Write write : some) {
                ObjectNode object = ids.follow(dataClass, objectOf(write));
                leftUnset.apply(write).propertyNames().forEach(object::putNull);
                objects.add(object);
            }
            List<String> got = store.insert(dataClass, objects, restores);
            for (int i = 0; i < some.size(); i++) ids.put(some.get(i).key(), got.get(i));
        });
    }

    private static JsonNode objectOf(Write create) {
        return ((Write.Create) create).object();
    }

    /**
     * @param ordered each refers only to objects of earlier rounds
     * @param inCycles those that are in a cycle of references, or refer to one
     */
    private record Rounds(List<List<Write>> ordered, List<Write> inCycles) {
        static Rounds of(List<Write> writes, Function<Write, Stream<Write>> targets) {
            Map<ObjectKey, Integer> positions = new HashMap<>();
            writes.forEach(write -> positions.put(write.key(), positions.size()));
            int[] waitsFor = new int[writes.size()];
            Map<Integer, List<Integer>> waiting = new HashMap<>();
            for (int i = 0; i < writes.size(); i++)
                for (Write target : targets.apply(writes.get(i)).toList()) {
                    Integer position = positions.get(target.key());
                    if (position == null) continue;
                    waitsFor[i]++;
                    waiting.computeIfAbsent(position, _ -> new ArrayList<>()).add(i);
                }
            List<List<Write>> ordered = new ArrayList<>();
            List<Integer> ready = IntStream.range(0, writes.size())
                    .filter(i -> waitsFor[i] == 0)
                    .boxed()
                    .toList();
            while (!ready.isEmpty()) {
                ordered.add(ready.stream().map(writes::get).toList());
                List<Integer> next = new ArrayList<>();
                for (int done : ready)
                    for (int other : waiting.getOrDefault(done, List.of())) if (--waitsFor[other] == 0) next.add(other);
                ready = next.stream().sorted().toList();
            }
            return new Rounds(
                    ordered,
                    IntStream.range(0, writes.size())
                            .filter(i -> waitsFor[i] > 0)
                            .mapToObj(writes::get)
                            .toList());
        }

        List<List<Write>> all() {
            return Stream.concat(ordered.stream(), Stream.of(inCycles)).toList();
        }
    }
}
