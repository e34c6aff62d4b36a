package dev.sluice.data.classes;

import dev.sluice.access.Shareable;
import dev.sluice.access.User;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A saved class, as flows know it: its definition, its owners, and ids for itself and its properties that stay the same through
 * renames.
 */
public final class DataClass implements Named, Shareable {
    private final String id;
    private final ObjectClass definition;
    private final Map<String, String> propertyIds;
    private final List<UUID> owners;
    private final List<Property> allProperties;
    private final List<String> booleans;
    private final List<String> readOnly;

    public DataClass(String id, ObjectClass definition, Map<String, String> propertyIds, List<UUID> owners) {
        this.id = id;
        this.definition = definition;
        this.propertyIds = propertyIds;
        this.owners = owners;
        allProperties = definition.allProperties();
        readOnly = Named.names(allProperties.stream().filter(Property::readOnly).toList());
        booleans = Named.names(allProperties.stream()
                .filter(property -> PropertyPath.of(property).isFlag())
                .toList());
    }

    /** A new or changed class. Each property keeps the id that it had under any name. */
    public static DataClass plan(ObjectClass definition, @Nullable DataClass before, UUID author) {
        Map<String, String> earlier = before == null ? Map.of() : before.propertyIds;
        Map<String, String> propertyIds = new HashMap<>();
        for (Property property : definition.properties()) {
            String from = property.renamedFrom();
            // A bundle may be applied again after its rename has happened.
            if (from != null
                    && earlier.containsKey(from)
                    && !earlier.containsKey(property.name())
                    && !propertyIds.containsValue(earlier.get(from))) {
                propertyIds.put(property.name(), earlier.get(from));
            }
        }
        for (Property property : definition.properties()) {
            String own = earlier.get(property.name());
            propertyIds.putIfAbsent(property.name(), own == null || propertyIds.containsValue(own) ? newId("p") : own);
        }
        return before == null
                ? new DataClass(newId("c"), definition, propertyIds, List.of(author))
                : new DataClass(before.id, definition, propertyIds, before.owners);
    }

    /** Random, so that a run with an older schema can never read a new property under a dropped one's name. */
    private static String newId(String prefix) {
        return prefix + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), 10);
    }

    public DataClass withNewId(Property property) {
        Map<String, String> moved = new HashMap<>(propertyIds);
        moved.put(property.name(), newId("p"));
        return new DataClass(id, definition, moved, owners);
    }

    public List<Property> references() {
        return definition.properties().stream()
                .filter(property -> property.type() == Type.REFERENCE)
                .toList();
    }

    public List<Property> searchable() {
        return definition.properties().stream().filter(Property::searchable).toList();
    }

    /** The filter, narrowed to the objects that have all of these words. With no words, as it is. */
    public Filter searching(Filter filter, String words, Filter.Words.Match match) {
        if (words.isBlank()) return filter;
        if (searchable().isEmpty()) throw Failure.validation(name() + " has no searchable property.");
        return filter.and(Filter.Words.of(searchable(), words, match));
    }

    /**
     * An admin, or a builder who owns the class and so could grant themselves anything. In a flow an owner is held to the grants
     * once there are any, so that an agent never sees more than those say.
     */
    public boolean needsNoGrant(User user, boolean direct) {
        return user.isAdmin()
                || (user.builds()
                        && isOwnedBy(user)
                        && (direct || definition.permissions().isEmpty()));
    }

    /** Such a class has no editors and no permissions, and nobody can change it. */
    public boolean isBuiltIn() {
        return name().startsWith("$");
    }

    public boolean isFile() {
        return definition.file();
    }

    /** The connected database that has its objects, or nothing if Sluice has them itself. */
    public Optional<String> database() {
        return definition.database();
    }

    public boolean isExternal() {
        return definition.table() != null;
    }

    /** The id that a caller means by this value, if it can be one of this class. */
    public Optional<String> idIn(JsonNode value) {
        return isExternal()
                ? ValueType.key(value)
                : ValueType.id(value.stringValue("")).map(UUID::toString);
    }

    public String id() {
        return id;
    }

    public ObjectClass definition() {
        return definition;
    }

    public Map<String, String> propertyIds() {
        return propertyIds;
    }

    public List<Property> allProperties() {
        return allProperties;
    }

    @Override
    public String name() {
        return definition.name();
    }

    @Override
    public List<UUID> owners() {
        return owners;
    }

    @Override
    public List<String> editors() {
        return definition.editors();
    }

    @Override
    public List<String> viewers() {
        return definition.viewers();
    }

    public String propertyId(Typed property) {
        return propertyIds.getOrDefault(property.name(), property.name());
    }

    /** The property of a later or earlier form of this class that has the same id. */
    public Optional<Property> counterpart(DataClass other, Typed itsProperty) {
        return allProperties.stream()
                .filter(property -> propertyId(property).equals(other.propertyId(itsProperty)))
                .findFirst();
    }

    /** The object as a binding sees it, with false for each boolean that was never set. */
    public JsonNode withUnsetAsFalse(JsonNode object) {
        if (booleans.stream().noneMatch(name -> object.path(name).isNull())) return object;
        ObjectNode seen = Json.copy(object);
        booleans.stream().filter(name -> object.path(name).isNull()).forEach(name -> seen.put(name, false));
        return seen;
    }

    public boolean isWritable(String property) {
        return propertyIds.containsKey(property) && !readOnly.contains(property);
    }

    /** Values for some of its own properties, each in its stored spelling. Names every one that is wrong. */
    public ObjectNode accept(JsonNode values, ValueType.Spelling spelling) {
        var problems = new Problems();
        ObjectNode accepted = accept(values, spelling, problems);
        problems.throwAs(Failure.VALIDATION);
        return accepted;
    }

    private ObjectNode accept(JsonNode values, ValueType.Spelling spelling, Problems problems) {
        if (!values.isObject())
            throw Failure.validation(
                    "The values of a %s must be an object, not %s.".formatted(name(), Json.quoted(values)));
        ObjectNode accepted = Json.object();
        values.forEachEntry((key, value) -> problems.catching(Json.pointer("", key), () -> {
            Property property = writable(key);
            if (property.required() && value.isNull()) throw Failure.validation(key + " is required.");
            accepted.set(key, property.accept(value, spelling));
            if (isFile() && key.equals(ObjectClass.FILE_NAME.name()))
                ObjectClass.requireFileName(value.stringValue(""));
        }));
        return accepted;
    }

    public Property writable(String name) {
        Optional<Property> property = Named.find(allProperties, name);
        if (readOnly.contains(name)) throw Failure.validation("%s is read only.".formatted(name));
        if (property.isPresent() && !isWritable(name) && !(isFile() && name.equals(ObjectClass.FILE_NAME.name())))
            throw Failure.validation("%s is set by Sluice and can't be changed.".formatted(name));
        return property.orElseThrow(() -> Failure.validation("%s has no property %s. %s"
                .formatted(name(), Json.quoted(name), Texts.choices(Named.names(definition.properties())))));
    }

    /** A whole new object: the values, defaults for the rest, and its stamps. */
    public ObjectNode newObject(JsonNode values, ValueType.Spelling spelling, UUID objectId, Instant now, User by) {
        if (isFile()) throw Failure.validation("%s is a file class, so a new one needs a file.".formatted(name()));
        return newFile(Json.object(), values, spelling, objectId, now, by);
    }

    /** It has every property, however few are given. */
    public long bytesOfNewObject() {
        return Sizes.OBJECT
                + 5 * (Sizes.PROPERTY + 2 * Sizes.TEXT)
                + (long) Sizes.PROPERTY * definition.properties().size();
    }

    /** @param facts the file's name, type and size */
    public ObjectNode newFile(
            ObjectNode facts, JsonNode values, ValueType.Spelling spelling, UUID objectId, Instant now, User by) {
        Memory.take(bytesOfNewObject());
        var problems = new Problems();
        ObjectNode given = accept(values, spelling, problems);
        ObjectNode object = Json.object().put("id", objectId.toString()).setAll(facts);
        if (isFile() && given.has("name")) object.set("name", given.get("name"));
        for (Property property : definition.properties()) {
            JsonNode value = given.has(property.name()) ? given.get(property.name()) : property.initialValue();
            if (property.required() && value.isNull())
                problems.add(Json.pointer("", property.name()), property.name() + " is required.");
            object.set(property.name(), value);
        }
        problems.throwAs(Failure.VALIDATION);
        if (isExternal()) return object;
        return object.put("createdAt", now.toString())
                .put("updatedAt", now.toString())
                .put("createdBy", by.id().toString())
                .put("updatedBy", by.id().toString());
    }
}
