package dev.sluice.ui.data;

import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the caller may do with a class's objects. Finding that out may have to ask a connected database, so it is done once for a page.
 *
 * @param properties by each operation that they may do, the properties that their grants list for it
 */
record ClassAccess(
        DataClass dataClass,
        Map<Grant.Operation, List<Property>> properties,
        Optional<String> whyReadOnly,
        List<String> keyColumns) {

    static ClassAccess of(DirectObjects objects) {
        DataClass dataClass = objects.dataClass();
        return new ClassAccess(
                dataClass,
                Stream.of(Grant.Operation.values())
                        .filter(objects::may)
                        .collect(Collectors.toMap(
                                operation -> operation, operation -> objects.properties(dataClass, operation))),
                objects.whyReadOnly(),
                objects.keyColumns());
    }

    boolean may(Grant.Operation operation) {
        return properties.containsKey(operation);
    }

    List<Property> listedFor(Grant.Operation operation) {
        return properties.getOrDefault(operation, List.of());
    }

    /** Whether an object can be found by its id. */
    boolean hasKey() {
        return !dataClass.isExternal() || !keyColumns.isEmpty();
    }

    /** Whether an id says something that no property of the object does. */
    boolean showsId() {
        return !listedFor(Grant.Operation.READ).stream()
                .map(Property::columnName)
                .toList()
                .containsAll(keyColumns);
    }

    /** Why the caller can't change that property of any stored object, if they can't. */
    Optional<String> whyFixed(Property property) {
        String name = property.name();
        if (whyReadOnly.isPresent()) return whyReadOnly;
        if (!may(Grant.Operation.UPDATE)) return Optional.of("You may read these objects, but not change them.");
        if (property.isId() || keyColumns.contains(property.columnName()))
            return Optional.of(name + " is part of the table's key, so it can't be changed.");
        if (property.readOnly()) return Optional.of(name + " is read only.");
        if (!dataClass.isWritable(name)) return Optional.of(name + " is a fact of the file.");
        return listedFor(Grant.Operation.UPDATE).contains(property)
                ? Optional.empty()
                : Optional.of("None of your grants lets you change %s.".formatted(name));
    }
}
