package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.Change;
import dev.sluice.data.DataWriter;
import dev.sluice.data.NewValues;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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

    private final Scope scope;
    private final DataWriter database;
    private final OnConflict onConflict;
    private final @Nullable ChangeAuthor savingTool;
    private final Instant now;
    private final JsonNode stamps;
    private final Map<DataSourceAccess, List<TrackedObject>> pending = new LinkedHashMap<>();
    /** For each new object whose key an existing object has, the id of the existing one. */
    private final Map<String, String> mergedInto = new HashMap<>();

    /** Those of the existing ones that the run has read, by id. */
    private final Map<String, TrackedObject> existingRead = new HashMap<>();

    private final Map<DataSourceAccess, List<TrackedObject>> upserted = new LinkedHashMap<>();
    private final List<Change> changes = new ArrayList<>();

    /** @param savingTool the agent's tool that saves, or null for a node */
    public Persist(Scope scope, DataWriter database, OnConflict onConflict, @Nullable ChangeAuthor savingTool) {
        this.scope = scope;
        this.onConflict = onConflict;
        this.savingTool = savingTool;
        this.database = database;
        now = scope.now();
        stamps = Json.object()
                .put("updatedAt", now.toString())
                .put("updatedBy", scope.caller().id().toString());
    }

    public Persist add(DataSourceAccess source, List<TrackedObject> objects) {
        pending.put(source, objects);
        return this;
    }

    /**
     * Like {@link #add}, but a new object whose key is taken updates the object that has it. Call {@link #lockKeys} first.
     *
     * @param inScope the data sources in scope, where the run may have read that object
     */
    public Persist upsert(
            DataSourceAccess source, List<TrackedObject> objects, Property key, List<DataSourceAccess> inScope) {
        Function<JsonNode, JsonNode> keyOf = object -> Filter.Test.plain(object.path(key.name()));
        Map<Boolean, List<TrackedObject>> byStored =
                objects.stream().collect(Collectors.partitioningBy(source::isStored));
        List<TrackedObject> unstored = requireNonNull(byStored.get(false)).stream()
                .filter(tracked -> !keyOf.apply(tracked.object()).isNull())
                .toList();
        Set<JsonNode> keys =
                unstored.stream().map(TrackedObject::object).map(keyOf).collect(Collectors.toSet());

        Map<String, JsonNode> keyById = new HashMap<>();
        database.find(Query.lookUp(source.dataClass(), new Filter.Test(PropertyPath.of(key), Op.IN, keys), keys.size()))
                .forEach(object -> keyById.put(ObjectClass.idOf(object), keyOf.apply(object)));
        requireNonNull(byStored.get(true)).stream()
                .filter(tracked -> tracked.changed().contains(key.name()))
                .forEach(tracked -> keyById.put(tracked.id(), keyOf.apply(tracked.object())));
        Map<JsonNode, String> idByKey = new HashMap<>();
        keyById.forEach((id, value) -> idByKey.put(value, id));
        for (TrackedObject tracked : unstored) {
            String existing = idByKey.putIfAbsent(keyOf.apply(tracked.object()), tracked.id());
            if (existing == null) continue;
            mergedInto.put(tracked.id(), existing);
            if (scope.format() != RunFormat.V1)
                lastRead(existing, inScope).ifPresent(read -> existingRead.put(existing, read));
        }
        upserted.put(source, unstored);
        return add(source, objects);
    }

    /** The newest state that the run has of a stored object, unless it has that only from its own upsert. */
    private static Optional<TrackedObject> lastRead(String id, List<DataSourceAccess> sources) {
        record Seen(TrackedObject tracked, boolean isRead) {
            Instant updatedAt() {
                return Instant.parse(tracked.object().path("updatedAt").stringValue());
            }
        }
        return sources.stream()
                .flatMap(source -> source.find(id).filter(source::isStored).stream()
                        .map(tracked -> new Seen(tracked, !source.isUpserted(id))))
                .max(Comparator.comparing(Seen::updatedAt).thenComparing(Seen::isRead))
                .filter(Seen::isRead)
                .map(Seen::tracked);
    }

    /** Otherwise two runs could both find a key free, and one would fail to create it. */
    public void lockKeys(Map<DataClass, Property> keys) {
        keys.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(DataClass::id)))
                .forEach(key -> database.lockValuesOf(key.getKey(), key.getValue()));
    }

    public Outcome save() {
        // By id: one object may be pending in two data sources.
        Map<String, Write> writes = new LinkedHashMap<>();
        var inThisSave = new RunSaves();
        Map<DataSourceAccess, List<TrackedObject>> saving = new LinkedHashMap<>();
        pending.forEach((source, objects) -> objects.forEach(whole -> {
            TrackedObject tracked = source.stillPending(whole);
            if (!tracked.unsaved()) tracked = inThisSave.stillPending(tracked);
            requireApproved(scope, source, tracked, savingTool);
            inThisSave.note(tracked.id(), tracked.edits());
            saving.computeIfAbsent(source, _ -> new ArrayList<>()).add(tracked);
            // Flows in the format of 0.1.0 write again what another copy has saved.
            TrackedObject written =
                    scope.format() == RunFormat.V1 && !tracked.changed().equals(whole.changed())
                            ? new TrackedObject(whole.object(), tracked.given(), whole.changed(), whole.content())
                            : tracked;
            TrackedObject redirected = written.with(redirected(source.dataClass(), written));
            Write write = writeOf(source, redirected);
            if (!(write instanceof Write.Update update && update.values().isEmpty()))
                writes.merge(write.id(), write, (first, _) -> merged(first, write, redirected));
        }));
        if (!writes.isEmpty()) changes.addAll(database.save(List.copyOf(writes.values()), now));
        Map<String, JsonNode> stored = changes.stream().collect(Collectors.toMap(Change::id, Change::after));
        saving.forEach((source, objects) -> applySaved(source, objects, stored));
        upserted.forEach((source, objects) -> source.markUpserted(objects.stream()
                .map(tracked -> mergedInto.getOrDefault(tracked.id(), tracked.id()))
                .toList()));
        int created = (int)
                changes.stream().filter(change -> change.before().isNull()).count();
        return new Outcome(created, changes.size() - created);
    }

    /** What {@link #save} has made. */
    public List<Change> changes() {
        return changes;
    }

    /** @param savingTool the agent's tool that saves, or null for a node */
    public static void requireApproved(
            Scope scope, DataSourceAccess source, TrackedObject tracked, @Nullable ChangeAuthor savingTool) {
        Optional<ChangeAuthor> refusing =
                tracked.authors().filter(author -> !author.allows(savingTool)).findFirst();
        if (refusing.isEmpty()) return;
        String why = refusing.get().status() == ChangeAuthor.Status.DENIED
                ? "were denied"
                : "an agent has made, and that need approval first";
        String message = "Nothing was saved: the %s %s has changes that %s."
                .formatted(source.dataClass().name(), tracked.id(), why);
        scope.refuseSince(RunFormat.V2, new Failure(Failure.DENIED, message));
    }

    private Write writeOf(DataSourceAccess source, TrackedObject tracked) {
        String existing = mergedInto.get(tracked.id());

        if (existing != null) {
            JsonNode given = tracked.values(requireNonNull(tracked.given())).without(tracked.changed());
            NewValues values = NewValues.setting(given).then(tracked.newValues());
            TrackedObject read = existingRead.get(existing);
            JsonNode expected = read == null
                    ? Json.object()
                    : onConflict.expected(read, values.set().propertyNames());
            return new Write.Update(source.dataClass(), existing, values, expected, tracked.content());
        }
        return source.isStored(tracked)
                ? onConflict.update(source.dataClass(), tracked)
                : new Write.Create(source.dataClass(), tracked.object(), tracked.content());
    }

    /** New values for its references to objects that were merged into existing ones. */
    private ObjectNode redirected(DataClass dataClass, TrackedObject tracked) {
        ObjectNode values = Json.object();
        if (mergedInto.isEmpty()) return values;
        UnaryOperator<JsonNode> redirect = id -> Json.of(mergedInto.getOrDefault(id.stringValue(), id.stringValue()));
        for (Property property : dataClass.definition().properties()) {
            JsonNode value = tracked.object().path(property.name());
            if (property.type() != Type.REFERENCE || value.isNull()) continue;
            JsonNode followed = value.isArray()
                    ? Json.array().addAll(value.valueStream().map(redirect).toList())
                    : redirect.apply(value);
            if (!followed.equals(value)) values.set(property.name(), followed);
        }
        return values;
    }

    private static Write merged(Write first, Write second, TrackedObject tracked) {
        NewValues later = second instanceof Write.Update update
                ? update.values()
                : NewValues.setting(tracked.values(tracked.changed()));
        UUID content = second.content() != null ? second.content() : first.content();
        if (first instanceof Write.Update update) {
            ObjectNode read = Json.copy(update.read());
            if (second instanceof Write.Update other) read.setAll(other.read().asObject());
            return new Write.Update(
                    first.dataClass(), first.id(), update.values().then(later), read, content);
        }
        JsonNode object = ((Write.Create) first).object();
        return new Write.Create(first.dataClass(), Json.copy(object).setAll(later.on(object)), content);
    }

    /** Brings a data source into line with what was saved. */
    private void applySaved(DataSourceAccess source, List<TrackedObject> objects, Map<String, JsonNode> saved) {
        List<TrackedObject> kept = objects.stream()
                .filter(tracked -> !mergedInto.containsKey(tracked.id()))
                .toList();
        List<Delta.Saved.Shared> shared = new ArrayList<>();
        for (TrackedObject tracked : kept) {
            var stored = TrackedObject.stored(saved.getOrDefault(tracked.id(), tracked.object()));
            Collection<String> sums = tracked.newValues().added().propertyNames();
            ObjectNode computed = redirected(source.dataClass(), tracked).setAll(stored.values(sums));
            if (!computed.isEmpty()) source.update(List.of(tracked), computed);
            JsonNode values = Json.object();
            if (tracked.isCopy())
                values = stored.values(tracked.changed()).setAll(stored.values(stamps.propertyNames()));
            if (tracked.isCopy() || !sums.isEmpty())
                shared.add(new Delta.Saved.Shared(tracked.id(), tracked.edits(), values));
        }
        Map<Boolean, List<TrackedObject>> byStored = kept.stream().collect(Collectors.partitioningBy(source::isStored));
        List<TrackedObject> updated = requireNonNull(byStored.get(true));
        source.markSaved(updated, stamps, shared);
        source.markSaved(requireNonNull(byStored.get(false)), Json.object(), updated.isEmpty() ? shared : List.of());
        if (kept.size() == objects.size()) return;
        // The new objects are put back in their order, each merged one replaced by the existing object.

        List<TrackedObject> unstored =
                objects.stream().filter(tracked -> !source.isStored(tracked)).toList();
        source.remove(unstored);
        source.put(unstored.stream()
                .flatMap(tracked -> Stream.ofNullable(saved.get(mergedInto.getOrDefault(tracked.id(), tracked.id()))))
                .map(TrackedObject::stored)
                .toList());
    }
}
