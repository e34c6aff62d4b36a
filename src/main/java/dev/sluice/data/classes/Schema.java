package dev.sluice.data.classes;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.Unreadable;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.FilterableProperties;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Every class, at one moment. */
public final class Schema {
    private final Map<String, DataClass> byName = new TreeMap<>();
    private final Map<String, DataClass> byId = new HashMap<>();

    private final List<Unreadable> unreadable;

    public Schema(Collection<DataClass> classes) {
        this(classes, List.of());
    }

    /** @param unreadable those among the classes that were only partly read */
    public Schema(Collection<DataClass> classes, List<Unreadable> unreadable) {
        this.unreadable = unreadable;
        classes.forEach(dataClass -> byName.put(dataClass.name(), dataClass));
        byName.values().forEach(dataClass -> byId.putIfAbsent(dataClass.id(), dataClass));
    }

    /** What a data source can hold: the classes, and messages. */
    public List<String> names() {
        return Stream.concat(byName.keySet().stream(), Stream.of(MessageClass.NAME))
                .toList();
    }

    /** Without the built-in ones. */
    public Collection<DataClass> classes() {
        return Collections.unmodifiableCollection(byName.values());
    }

    public Optional<DataClass> find(@Nullable String name) {
        if (name == null) return Optional.empty();
        return name.startsWith("$") ? BuiltInClasses.find(name) : Optional.ofNullable(byName.get(name));
    }

    /** Whatever it has been renamed to. */
    public Optional<DataClass> same(DataClass dataClass) {
        return Optional.ofNullable(byId.get(dataClass.id()));
    }

    /** Its types and grants may not be those that were meant, so its objects are out of reach. */
    public void requireReadable(String name) {
        for (Unreadable one : unreadable) if (one.name().equals(name)) throw Failure.conflict(one.message());
    }

    public DataClass get(String name) {
        return find(name).orElseThrow(() -> Failure.notFound("class", name));
    }

    /** One that they may not open is like one that doesn't exist. */
    public DataClass openTo(User user, String name) {
        return Optional.ofNullable(byName.get(name))
                .filter(dataClass -> dataClass.isOpenTo(user))
                .orElseThrow(() -> Failure.notFound("class", name));
    }

    public DataClass target(Typed reference) {
        return get(requireNonNull(reference.objectClass()));
    }

    /** Its type, with the ids that its class has if it is a reference. */
    public ValueType typeOf(Typed declared) {
        return find(declared.objectClass())
                .map(target -> declared.valueType().withAnyKey(target.isExternal()))
                .orElseGet(declared::valueType);
    }

    /** Like {@link Typed#accept}, by {@link #typeOf}. */
    public JsonNode accept(Typed declared, JsonNode value, ValueType.Spelling spelling) {
        return declared instanceof Property
                ? declared.accept(value, spelling)
                : declared.acceptAs(typeOf(declared), value, spelling);
    }

    /** Every property, and those of every class that references lead to. */
    public FilterableProperties filterable(ObjectClass objectClass) {
        return new FilterableProperties() {
            @Override
            public List<Property> properties() {
                return objectClass.allProperties();
            }

            @Override
            public Optional<FilterableProperties> behind(Typed reference) {
                return find(reference.objectClass()).map(target -> filterable(target.definition()));
            }
        };
    }

    public void checkReference(Typed declaration, String place, Problems problems) {
        String target = declaration.objectClass();
        if (target != null && !byName.containsKey(target)) {
            problems.add(
                    place + "/class",
                    "There is no class %s. %s".formatted(Json.quoted(target), Texts.choices(byName.keySet())));
        }
    }
}
