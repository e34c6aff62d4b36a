package dev.sluice.data;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A change that was made to one object, with all of it before and after.
 *
 * @param added the numbers that were added to and not set. For those, what counts is the difference
 * @param hidden the properties that its maker may not read. They are here only so that it can be undone
 * @param filled the properties of a new object that it was not given, and that a connected database has filled in
 */
public record Change(
        @JsonProperty("class") String objectClass,
        String id,
        String op,
        JsonNode before,
        JsonNode after,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Bytes bytes,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> added,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> hidden,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> filled) {
    /**
     * A key that an object of a connected database may have here. It gives the database's own text for each value that JSON can't hold, such as an
     * infinite date, so that an undo puts that back.
     */
    public static final String EXACT = "$exact";

    private static final Set<String> SET_BY_SLUICE =
            Set.of(EXACT, "id", "createdAt", "createdBy", "updatedAt", "updatedBy");

    /** The ids of a file's content, where that changed too. */
    public record Bytes(@Nullable UUID before, @Nullable UUID after) {}

    public Change {
        added = requireNonNullElse(added, List.of());
        hidden = requireNonNullElse(hidden, List.of());
        filled = requireNonNullElse(filled, List.of());
    }

    public Change(String objectClass, String id, String op, JsonNode before, JsonNode after) {
        this(objectClass, id, op, before, after, null, List.of(), List.of(), List.of());
    }

    public static Change between(
            String objectClass, String id, JsonNode before, JsonNode after, @Nullable Bytes bytes) {
        String op = before.isNull() ? "create" : after.isNull() ? "delete" : "update";
        return new Change(objectClass, id, op, before, after, bytes, List.of(), List.of(), List.of());
    }

    public Change adding(Collection<String> names) {
        return new Change(objectClass, id, op, before, after, bytes, List.copyOf(names), hidden, filled);
    }

    Change hiding(Collection<String> names) {
        return new Change(objectClass, id, op, before, after, bytes, added, List.copyOf(names), filled);
    }

    Change filling(List<String> names) {
        return new Change(objectClass, id, op, before, after, bytes, added, hidden, names);
    }

    /** As it was asked for. A rehearsal fills in only stand-ins, which a commit must leave to the database. */
    Change unfilled() {
        if (filled.isEmpty()) return this;
        ObjectNode given = Json.copy(after);
        filled.forEach(given::putNull);
        return new Change(objectClass, id, op, before, given, bytes, added, hidden, List.of());
    }

    /** As its maker may see it. */
    public Change shown() {
        if (hidden.isEmpty()) return this;
        UnaryOperator<JsonNode> narrow =
                object -> object.isNull() ? object : Json.copy(object).without(hidden);
        return between(objectClass, id, narrow.apply(before), narrow.apply(after), bytes)
                .adding(added.stream().filter(name -> !hidden.contains(name)).toList());
    }

    public ObjectKey key() {
        return new ObjectKey(objectClass, id);
    }

    /** What it adds to that number. */
    public JsonNode amount(String name) {
        return NewValues.difference(after.path(name), before.path(name));
    }

    /** The object after the change or, for a delete, before it. */
    public JsonNode object() {
        return after.isNull() ? before : after;
    }

    /** The names of its values, without its id and its stamps. */
    public List<String> properties() {
        return object().propertyNames().stream()
                .filter(name -> !SET_BY_SLUICE.contains(name))
                .toList();
    }

    /** Of a create or a delete, all of its properties. */
    public List<String> changed() {
        return properties().stream()
                .filter(name -> !Json.same(before.path(name), after.path(name)))
                .toList();
    }

    boolean doesNothing() {
        return before.isObject()
                && after.isObject()
                && changed().isEmpty()
                && (bytes == null || Objects.equals(bytes.before(), bytes.after()));
    }

    public Change inverse() {
        return between(objectClass, id, after, before, bytes == null ? null : new Bytes(bytes.after(), bytes.before()))
                .adding(added)
                .hiding(hidden);
    }

    public Change withoutBytes() {
        return new Change(objectClass, id, op, before, after, null, added, hidden, filled);
    }

    /** With the names that the class has now. A property that has been added since has its default. */
    public Change following(DataClass then, DataClass now) {
        if (then.name().equals(now.name()) && then.propertyIds().equals(now.propertyIds())) return this;
        UnaryOperator<JsonNode> follow = object -> {
            if (object.isNull()) return object;
            ObjectNode followed = Json.object();
            for (Property property : now.allProperties()) {
                Optional<JsonNode> had = then.counterpart(now, property).map(was -> object.get(was.name()));
                followed.set(property.name(), had.orElse(property.initialValue()));
            }
            return object.has(EXACT) ? followed.set(EXACT, object.get(EXACT)) : followed;
        };
        List<String> addedNow = added.stream()
                .flatMap(name -> now.counterpart(then, then.writable(name)).stream())
                .map(Property::name)
                .toList();
        return new Change(
                now.name(), id, op, follow.apply(before), follow.apply(after), bytes, addedNow, hidden, filled);
    }

    /** The write that makes it. */
    Write write(DataClass dataClass) {
        UUID content = bytes == null ? null : bytes.after();
        if (after.isNull()) return new Write.Delete(dataClass, id);
        if (before.isNull()) return new Write.Create(dataClass, after, content);
        ObjectNode set = Json.object();
        ObjectNode amounts = Json.object();
        for (String name : changed()) {
            if (added.contains(name)) amounts.set(name, amount(name));
            else set.set(name, after.get(name));
        }
        if (after.has(EXACT)) set.set(EXACT, after.get(EXACT));
        return new Write.Update(dataClass, id, new NewValues(set, amounts), Json.object(), content);
    }
}
