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
import dev.sluice.value.Type;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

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
    private final Map<Source, List<Held>> pending = new LinkedHashMap<>();
    /** For each new object that turned out to be an existing one, the id of that one. */
    private final Map<String, String> absorbedBy = new HashMap<>();

    public Persist(Scope scope, Writes database) {
        this.database = database;
        now = scope.now();
        stamps = Json.object()
                .put("updatedAt", now.toString())
                .put("updatedBy", scope.caller().id().toString());
    }

    public Persist add(Source source, List<Held> objects) {
        pending.put(source, objects);
        return this;
    }

    /** Like {@link #add}, but a new object whose key is taken updates the object that has it. */
    public Persist upsert(Source source, List<Held> objects, Property key) {
        Function<JsonNode, JsonNode> keyOf = object -> Filter.Test.plain(object.path(key.name()));
        Map<Boolean, List<Held>> byStored = objects.stream().collect(Collectors.partitioningBy(source::isStored));
        List<Held> fresh = requireNonNull(byStored.get(false)).stream()
                .filter(held -> !keyOf.apply(held.object()).isNull())
                .toList();
        Set<JsonNode> keys = fresh.stream().map(Held::object).map(keyOf).collect(Collectors.toSet());
        // Otherwise two runs could both find a key free, and one would fail to create it.
        database.lockValuesOf(source.table(), key);
        Map<String, JsonNode> keyById = new HashMap<>();
        database.find(Query.of(source.table(), new Filter.Test(PropertyPath.of(key), Op.IN, keys), keys.size()))
                .forEach(object -> keyById.put(object.path("id").stringValue(), keyOf.apply(object)));
        requireNonNull(byStored.get(true)).stream()
                .filter(held -> held.changed().contains(key.name()))
                .forEach(held -> keyById.put(held.id(), keyOf.apply(held.object())));
        Map<JsonNode, String> owners = new HashMap<>();
        keyById.forEach((id, value) -> owners.put(value, id));
        for (Held held : fresh) {
            String owner = owners.putIfAbsent(keyOf.apply(held.object()), held.id());
            if (owner != null) absorbedBy.put(held.id(), owner);
        }
        return add(source, objects);
    }

    public Outcome save() {
        // By id: one object may be pending in two data sources.
        Map<String, Write> writes = new LinkedHashMap<>();
        pending.forEach((source, objects) -> objects.forEach(held -> {
            Write write = writeOf(source, held.with(redirected(source.table(), held)));
            if (write instanceof Write.Create || changes(write).size() > 0)
                writes.merge(write.id(), write, (first, _) -> merged(first, write, held));
        }));
        List<Change> changes = writes.isEmpty() ? List.of() : database.save(List.copyOf(writes.values()), now);
        pending.forEach((source, objects) -> follow(source, objects, changes));
        int created = (int)
                changes.stream().filter(change -> change.before().isNull()).count();
        return new Outcome(created, changes.size() - created);
    }

    private Write writeOf(Source source, Held held) {
        String owner = absorbedBy.get(held.id());
        if (owner != null)
            return new Write.Update(
                    source.table(),
                    owner,
                    held.values(requireNonNull(held.given())).setAll(held.values(held.changed())),
                    held.content());
        if (source.isStored(held))
            return new Write.Update(source.table(), held.id(), held.values(held.changed()), held.content());
        return new Write.Create(source.table(), held.object(), held.content());
    }

    /** Its references to objects that were absorbed, each pointing to the object that lives on. */
    private ObjectNode redirected(ClassTable table, Held held) {
        ObjectNode values = Json.object();
        UnaryOperator<JsonNode> follow = id -> Json.of(absorbedBy.getOrDefault(id.stringValue(), id.stringValue()));
        for (Property property :
                absorbedBy.isEmpty() ? List.<Property>of() : table.definition().properties()) {
            JsonNode value = held.object().path(property.name());
            if (property.type() != Type.REFERENCE || value.isNull()) continue;
            JsonNode followed = value.isArray()
                    ? Json.array().addAll(value.valueStream().map(follow).toList())
                    : follow.apply(value);
            if (!followed.equals(value)) values.set(property.name(), followed);
        }
        return values;
    }

    private static JsonNode changes(Write write) {
        return write instanceof Write.Update update ? update.values() : ((Write.Create) write).object();
    }

    private static Write merged(Write first, Write second, Held held) {
        ObjectNode values = Json.object()
                .setAll(changes(first).asObject())
                .setAll(
                        second instanceof Write.Create
                                ? held.values(held.changed())
                                : changes(second).asObject());
        UUID content = second.content() != null ? second.content() : first.content();
        return first instanceof Write.Create
                ? new Write.Create(first.table(), values, content)
                : new Write.Update(first.table(), first.id(), values, content);
    }

    /** Brings a data source into line with what was saved. */
    private void follow(Source source, List<Held> objects, List<Change> changes) {
        List<Held> absorbed = objects.stream()
                .filter(held -> absorbedBy.containsKey(held.id()))
                .toList();
        List<Held> kept = objects.stream()
                .filter(held -> !absorbedBy.containsKey(held.id()))
                .toList();
        for (Held held : kept) {
            ObjectNode references = redirected(source.table(), held);
            if (!references.isEmpty()) source.update(List.of(held), references);
        }
        source.markSaved(kept.stream().filter(source::isStored).toList(), stamps);
        source.markSaved(kept.stream().filter(held -> !source.isStored(held)).toList(), Json.object());
        if (absorbed.isEmpty()) return;
        // The new objects are put back in their order, each absorbed one as the object that lives on.
        Map<String, JsonNode> saved = changes.stream().collect(Collectors.toMap(Change::id, Change::after));
        List<Held> fresh =
                objects.stream().filter(held -> !source.isStored(held)).toList();
        source.remove(fresh);
        source.hold(fresh.stream()
                .flatMap(held -> Stream.ofNullable(saved.get(absorbedBy.getOrDefault(held.id(), held.id()))))
                .map(Held::stored)
                .toList());
    }
}
