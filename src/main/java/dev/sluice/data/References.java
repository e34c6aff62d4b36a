package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Type;
import dev.sluice.value.filter.Filter;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Checks references: a new one must lead to an object that the caller can read, and none may be left dangling. */
record References(DataStore store, Grants grants) {

    /** Runs after the writes, with each object as it was before and after them, by id. */
    void check(DataClass dataClass, List<Write> writes, Map<String, JsonNode> before, Map<String, JsonNode> after) {
        for (Property property : dataClass.definition().properties()) {
            if (property.type() != Type.REFERENCE) continue;
            Set<String> added = new HashSet<>();
            for (Write write : writes) {
                Set<String> had = targets(before.get(write.id()), property);
                targets(after.get(write.id()), property).stream()
                        .filter(id -> !had.contains(id))
                        .forEach(added::add);
            }
            if (!added.isEmpty()) requireReadable(property, added);
        }
        List<String> deleted = writes.stream()
                .filter(Write.Delete.class::isInstance)
                .map(Write::id)
                .toList();
        if (!deleted.isEmpty()) requireUnused(dataClass, deleted);
    }

    private static Set<String> targets(@Nullable JsonNode object, Property reference) {
        JsonNode value = object == null ? Json.NULL : object.path(reference.name());
        return Json.items(value).stream()
                .flatMap(id -> id.stringValueOpt().stream())
                .collect(Collectors.toSet());
    }

    private void requireReadable(Property reference, Set<String> ids) {
        DataClass target = grants.schema().target(reference);

        // The lock keeps the targets from being deleted before we commit; a list has no foreign key to do that.
        ids.removeAll(store.lockAgainstDelete(
                target, Filter.Test.in(ObjectClass.ID, ids).and(grants.allowing(target, Grant.Operation.READ))));
        if (ids.isEmpty()) return;
        String message = "There is no %s with the id %s."
                .formatted(target.name(), ids.iterator().next());
        throw new Failure(Failure.VALIDATION, List.of(new Problem(Json.pointer("", reference.name()), message)));
    }

    private void requireUnused(DataClass dataClass, List<String> ids) {
        for (DataClass other : grants.schema().classes()) {
            for (Property property : other.definition().properties()) {
                if (!dataClass.name().equals(property.objectClass())) continue;
                if (store.count(Query.of(other, Filter.Test.in(property, ids), 0), DataStore.ReadFilters.NONE) > 0) {
                    throw Failure.conflict("This %s can't be deleted while a %s refers to it by %s."
                            .formatted(dataClass.name(), other.name(), property.name()));
                }
            }
        }
    }
}
