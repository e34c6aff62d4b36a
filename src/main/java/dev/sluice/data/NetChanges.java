package dev.sluice.data;

import dev.sluice.value.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a series of changes comes to: one for each object, in the order that they were first changed. */
public final class NetChanges {
    private final Map<ObjectKey, Change> byObject = new LinkedHashMap<>();

    public static List<Change> of(Stream<Change> changes) {
        var net = new NetChanges();
        changes.forEach(net::add);
        return net.list();
    }

    public synchronized void add(Change change) {
        byObject.merge(change.key(), change, NetChanges::joined);
    }

    public synchronized List<Change> list() {
        return byObject.values().stream()
                .filter(change -> !change.doesNothing())
                .toList();
    }

    synchronized Optional<Change> get(ObjectKey key) {
        return Optional.ofNullable(byObject.get(key));
    }

    synchronized int size() {
        return byObject.size();
    }

    synchronized List<Change> where(Predicate<Change> wanted) {
        return byObject.values().stream().filter(wanted).toList();
    }

    /** The net change of the two. What someone else changed between them is treated as if it had been there before the first. */
    private static @Nullable Change joined(Change first, Change next) {
        JsonNode before = first.before();
        if (before.isNull() && next.after().isNull()) return null;
        List<String> added = List.of();
        if (before.isObject() && next.before().isObject()) {
            ObjectNode theirs = Json.copy(next.before());
            added = Stream.concat(first.added().stream(), next.added().stream())
                    .distinct()
                    .filter(name -> next.after().isObject() && onlyAdds(first, name) && onlyAdds(next, name))
                    .toList();
            for (String name : first.before().propertyNames()) {
                if (Json.same(first.after().path(name), next.before().path(name)))
                    theirs.set(name, first.before().get(name));
                else if (added.contains(name))
                    theirs.set(name, NewValues.difference(next.before().path(name), first.amount(name)));
            }
            before = theirs;
        }
        JsonNode after = next.after();
        // A new object has no before to hold someone else's change. That is left out of its after, or an undo would
        // delete it.
        if (before.isNull()) {
            List<String> own = next.changed();
            after = Json.copy(after)
                    .setAll(Json.copy(first.after()).retain(first.properties()).without(own));
            for (String name : next.added())
                after.asObject().set(name, NewValues.sum(first.after().path(name), next.amount(name)));
        }
        Change.Bytes earlier = first.bytes();
        Change.Bytes later = next.bytes();
        Change.Bytes bytes =
                earlier == null ? later : later == null ? earlier : new Change.Bytes(earlier.before(), later.after());
        return Change.between(first.objectClass(), first.id(), before, after, bytes)
                .adding(added)
                .hiding(Stream.concat(first.hidden().stream(), next.hidden().stream())
                        .distinct()
                        .toList())
                .filling(first.filled());
    }

    private static boolean onlyAdds(Change change, String name) {
        return change.added().contains(name)
                || Json.same(change.before().path(name), change.after().path(name));
    }
}
