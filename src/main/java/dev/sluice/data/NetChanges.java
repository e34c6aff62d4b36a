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
    private final Map<String, Change> byId = new LinkedHashMap<>();

    public static List<Change> of(Stream<Change> changes) {
        var net = new NetChanges();
        changes.forEach(net::add);
        return net.list();
    }

    public synchronized void add(Change change) {
        byId.merge(change.id(), change, NetChanges::joined);
    }

    public synchronized List<Change> list() {
        return byId.values().stream().filter(change -> !change.doesNothing()).toList();
    }

    synchronized Optional<Change> get(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    synchronized int size() {
        return byId.size();
    }

    synchronized List<Change> where(Predicate<Change> wanted) {
        return byId.values().stream().filter(wanted).toList();
    }

    /** What someone else did between the two is no part of it, and so counts as having been there before. */
    private static @Nullable Change joined(Change first, Change next) {
        JsonNode before = first.before();
        if (before.isNull() && next.after().isNull()) return null;
        List<String> added = List.of();
        if (before.isObject() && next.before().isObject()) {
            ObjectNode theirs = Json.object().setAll(next.before().asObject());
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
        // A new object has no before for that, and it must not pass for the run's own, or an undo would delete it.
        if (before.isNull()) {
            List<String> own = next.changed();
            after = Json.object()
                    .setAll(after.asObject())
                    .setAll(Json.object()
                            .setAll(first.after().asObject())
                            .retain(first.properties())
                            .without(own)
                            .asObject());
            for (String name : next.added())
                after.asObject().set(name, NewValues.sum(first.after().path(name), next.amount(name)));
        }
        Change.Bytes earlier = first.bytes();
        Change.Bytes later = next.bytes();
        return Change.between(
                        first.objectClass(),
                        first.id(),
                        before,
                        after,
                        earlier == null
                                ? later
                                : later == null ? earlier : new Change.Bytes(earlier.before(), later.after()))
                .adding(added);
    }

    private static boolean onlyAdds(Change change, String name) {
        return change.added().contains(name)
                || Json.same(change.before().path(name), change.after().path(name));
    }
}
