package dev.sluice.data;

import dev.sluice.value.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        if (before.isObject() && next.before().isObject()) {
            ObjectNode theirs = Json.object().setAll(next.before().asObject());
            first.before().forEachEntry((name, value) -> {
                if (Json.same(first.after().path(name), next.before().path(name))) theirs.set(name, value);
            });
            before = theirs;
        }
        Change.Bytes earlier = first.bytes();
        Change.Bytes later = next.bytes();
        return Change.between(
                first.objectClass(),
                first.id(),
                before,
                next.after(),
                earlier == null ? later : later == null ? earlier : new Change.Bytes(earlier.before(), later.after()));
    }
}
