package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.data.Change;
import dev.sluice.data.DataWriter;
import dev.sluice.data.NewIds;
import dev.sluice.data.NewValues;
import dev.sluice.data.ObjectKey;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Saves pending objects from any number of data sources, all or none. */
public final class Persist {
    /** @param ids those that a connected database has given to new objects, by the ones that they had */
    public record Outcome(
            int created,
            int updated,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> ids) {
        public Outcome {
            ids = requireNonNullElse(ids, Map.of());
        }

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
    private final Upserts upserts = new Upserts();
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
        upserts.find(source, objects, key, scope.format() == RunFormat.V1 ? List.of() : inScope, database);
        return add(source, objects);
    }

    /** Otherwise two runs could both find a key free, and one would fail to create it. */
    public void lockKeys(Map<DataClass, Property> keys) {
        keys.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(DataClass::id)))
                .forEach(key -> database.lockValuesOf(key.getKey(), key.getValue()));
    }

    public Outcome save() {
        // One object may be pending in two data sources.
        Map<ObjectKey, Write> writes = new LinkedHashMap<>();
        var inThisSave = new RunSaves();
        Map<DataSourceAccess, List<TrackedObject>> saving = new LinkedHashMap<>();
        pending.forEach((source, objects) -> objects.forEach(whole -> {
            TrackedObject tracked = source.stillPending(whole);
            if (!tracked.unsaved()) tracked = inThisSave.stillPending(source.dataClass(), tracked);
            requireApproved(scope, source, tracked, savingTool);
            inThisSave.note(RunSaves.nameOf(source.dataClass(), tracked), tracked.edits());
            saving.computeIfAbsent(source, _ -> new ArrayList<>()).add(tracked);
            // Flows in the format of 0.1.0 write again what another copy has saved.
            TrackedObject written =
                    scope.format() == RunFormat.V1 && !tracked.changed().equals(whole.changed())
                            ? new TrackedObject(whole.object(), tracked.given(), whole.changed(), whole.content())
                            : tracked;
            TrackedObject redirected = written.with(redirected(source, written));
            Write write = writeOf(source, redirected);
            if (!(write instanceof Write.Update update && update.values().isEmpty()))
                writes.merge(write.key(), write, (first, _) -> merged(first, write, redirected));
        }));
        if (!writes.isEmpty()) changes.addAll(database.save(List.copyOf(writes.values()), now));
        NewIds made = NewIds.of(List.copyOf(writes.values()), changes);
        BiFunction<DataSourceAccess, TrackedObject, String> savedId = (source, tracked) ->
                made.idOf(new ObjectKey(source.dataClass().name(), idToWrite(source, tracked.id())));
        Map<ObjectKey, JsonNode> stored = changes.stream().collect(Collectors.toMap(Change::key, Change::after));
        Map<String, String> ids = new LinkedHashMap<>();
        saving.forEach((source, objects) -> {
            applySaved(
                    source,
                    objects,
                    tracked -> stored.get(new ObjectKey(source.dataClass().name(), savedId.apply(source, tracked))));
            Map<String, String> renamed = new LinkedHashMap<>();
            for (TrackedObject tracked : source.dataClass().isExternal() ? objects : List.<TrackedObject>of())
                if (!savedId.apply(source, tracked).equals(tracked.id()))
                    renamed.put(tracked.id(), savedId.apply(source, tracked));
            source.markRenamed(renamed);
            ids.putAll(renamed);
        });
        upserts.mark(savedId);
        int created = (int)
                changes.stream().filter(change -> change.before().isNull()).count();
        return new Outcome(created, changes.size() - created, ids);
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
        String message = "Nothing was saved: %s has changes that %s."
                .formatted(source.dataClass().definition().inWords(tracked.id()), why);
        scope.refuseSince(RunFormat.V2, new Failure(Failure.DENIED, message));
    }

    private Write writeOf(DataSourceAccess source, TrackedObject tracked) {
        if (upserts.isMerged(tracked)) return upserts.update(source.dataClass(), tracked, onConflict);
        if (!source.isStored(tracked)) return new Write.Create(source.dataClass(), tracked.object(), tracked.content());
        return onConflict.update(
                source.dataClass(), tracked.withValues(Json.object().put("id", idToWrite(source, tracked.id()))));
    }

    /** Another, for an object that is merged into an existing one, or that has got its id since someone took note of this one. */
    private String idToWrite(DataSourceAccess source, String id) {
        return source.saves().savedId(upserts.idOf(id));
    }

    /** New values for its references to such objects. A text may hold the id of an object in another database. */
    private ObjectNode redirected(DataSourceAccess source, TrackedObject tracked) {
        ObjectNode values = Json.object();
        if (upserts.isEmpty() && !source.saves().hasSavedIds()) return values;
        for (Property property : source.dataClass().definition().properties()) {
            JsonNode value = tracked.object().path(property.name());
            if (Json.isAbsent(value) || (property.type() != Type.REFERENCE && property.type() != Type.STRING)) continue;
            JsonNode followed = property.type() == Type.STRING
                    ? source.withSavedIds(value)
                    : Json.map(value, key -> key, id -> Json.of(idToWrite(source, id.stringValue())));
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

    /**
     * Brings a data source into line with what was saved.
     *
     * @param saved gives an object as it is now stored, or null if it had nothing to write
     */
    private void applySaved(
            DataSourceAccess source, List<TrackedObject> objects, Function<TrackedObject, @Nullable JsonNode> saved) {
        boolean isExternal = source.dataClass().isExternal();
        List<TrackedObject> kept =
                objects.stream().filter(tracked -> !upserts.isMerged(tracked)).toList();
        List<Delta.Saved.Shared> shared = new ArrayList<>();
        for (TrackedObject tracked : kept) {
            ObjectNode stored = Json.copy(requireNonNullElse(saved.apply(tracked), tracked.object()));
            Collection<String> sums = tracked.newValues().added().propertyNames();
            ObjectNode computed =
                    redirected(source, tracked).setAll(Json.copy(stored).retain(sums));
            if (!computed.isEmpty() && !isExternal) source.update(List.of(tracked), computed);
            JsonNode values = Json.object();
            if (tracked.isCopy())
                values = isExternal
                        ? stored.without("id")
                        : Json.copy(stored)
                                .retain(tracked.changed())
                                .setAll(Json.copy(stored).retain(stamps.propertyNames()));
            if (tracked.isCopy() || !sums.isEmpty())
                shared.add(
                        new Delta.Saved.Shared(RunSaves.nameOf(source.dataClass(), tracked), tracked.edits(), values));
        }
        Map<Boolean, List<TrackedObject>> byStored = kept.stream().collect(Collectors.partitioningBy(source::isStored));
        List<TrackedObject> updated = requireNonNull(byStored.get(true));
        source.markSaved(updated, isExternal ? Json.object() : stamps, shared);
        source.markSaved(requireNonNull(byStored.get(false)), Json.object(), updated.isEmpty() ? shared : List.of());
        // Another database's defaults, rounding and triggers have had their say.
        if (isExternal && !updated.isEmpty())
            source.put(updated.stream()
                    .map(tracked -> tracked.saved(Json.copy(requireNonNullElse(saved.apply(tracked), Json.object()))
                            .without("id")))
                    .toList());
        if (kept.size() == objects.size() && !isExternal) return;
        // The new objects are put back in their order, each as it is stored.
        List<TrackedObject> unstored =
                objects.stream().filter(tracked -> !source.isStored(tracked)).toList();
        if (unstored.isEmpty()) return;
        source.remove(unstored);
        source.put(unstored.stream()
                .flatMap(tracked -> Stream.ofNullable(saved.apply(tracked)))
                .map(TrackedObject::stored)
                .toList());
    }
}
