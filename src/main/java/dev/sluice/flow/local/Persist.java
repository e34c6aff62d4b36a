package dev.sluice.flow.local;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.Change;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.Scope;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Saves pending objects from any number of data sources, all or none. */
public final class Persist {
    public record Outcome(int created, int updated) {
        @Override
        public String toString() {
            if (created + updated == 0) return "nothing to save";
            return Stream.of(created + " created", updated + " updated")
                    .filter(part -> !part.startsWith("0"))
                    .collect(joining(", "));
        }
    }

    private final Writes database;
    private final Instant now;
    private final JsonNode stamps;
    /** By id: one object may be pending in two data sources. */
    private final Map<String, Write> writes = new LinkedHashMap<>();
    /** New objects that turned out to be existing ones, by the id of the existing one. */
    private final Map<Source, Map<String, List<Held>>> absorbed = new LinkedHashMap<>();

    public Persist(Scope scope, Writes database) {
        this.database = database;
        now = scope.now();
        stamps = Json.object()
                .put("updatedAt", now.toString())
                .put("updatedBy", scope.caller().id().toString());
    }

    public Persist add(Source source, List<Held> pending) {
        Map<Boolean, List<Held>> stored = pending.stream().collect(Collectors.partitioningBy(source::isStored));
        List<Held> updates = stored.getOrDefault(true, List.of());
        List<Held> creates = stored.getOrDefault(false, List.of());
        for (Held held : updates) update(source.table(), held.id(), held.values(held.changed()));
        for (Held held : creates)
            writes.merge(
                    held.id(),
                    new Write.Create(source.table(), held.object()),
                    (first, _) -> with(first, held.values(held.changed())));
        source.markSaved(updates, stamps);
        source.markSaved(creates, Json.object());
        return this;
    }

    /** Like {@link #add}, but a new object whose key is taken updates the object that has it. */
    public Persist upsert(Source source, List<Held> pending, Property key) {
        Set<JsonNode> keys = pending.stream()
                .filter(held -> !source.isStored(held))
                .map(held -> keyOf(held.object(), key))
                .filter(value -> !value.isNull())
                .collect(Collectors.toSet());
        Map<JsonNode, String> owners = new HashMap<>();
        database.find(Query.of(source.table(), new Filter.Test(PropertyPath.of(key), Op.IN, keys), keys.size()))
                .forEach(object ->
                        owners.put(keyOf(object, key), object.path("id").stringValue()));
        Map<String, List<Held>> clashing = new LinkedHashMap<>();
        List<Held> plain = new ArrayList<>();
        for (Held held : pending) {
            JsonNode value = keyOf(held.object(), key);
            String owner = source.isStored(held) || value.isNull() ? null : owners.putIfAbsent(value, held.id());
            (owner == null ? plain : clashing.computeIfAbsent(owner, _ -> new ArrayList<>())).add(held);
        }
        add(source, plain);
        clashing.forEach((owner, objects) -> objects.forEach(held -> update(
                source.table(), owner, held.values(requireNonNull(held.given())).setAll(held.values(held.changed())))));
        absorbed.put(source, clashing);
        return this;
    }

    public Outcome save() {
        List<Change> changes = writes.isEmpty() ? List.of() : database.save(List.copyOf(writes.values()), now);
        absorbed.forEach((source, clashing) -> {
            source.remove(clashing.values().stream().flatMap(List::stream).toList());
            source.hold(changes.stream()
                    .filter(change -> clashing.containsKey(change.id()))
                    .map(change -> Held.stored(change.after()))
                    .toList());
        });
        int created = (int)
                changes.stream().filter(change -> change.before().isNull()).count();
        return new Outcome(created, changes.size() - created);
    }

    private void update(ClassTable table, String id, JsonNode values) {
        if (!values.isEmpty()) writes.merge(id, new Write.Update(table, id, values), (first, _) -> with(first, values));
    }

    private static Write with(Write write, JsonNode values) {
        return switch (write) {
            case Write.Create create ->
                new Write.Create(
                        create.table(),
                        Json.object().setAll(create.object().asObject()).setAll(values.asObject()));
            case Write.Update update ->
                new Write.Update(
                        update.table(),
                        update.id(),
                        Json.object().setAll(update.values().asObject()).setAll(values.asObject()));
            case Write.Delete delete -> delete;
        };
    }

    private static JsonNode keyOf(JsonNode object, Property key) {
        return Filter.Test.plain(object.path(key.name()));
    }
}
