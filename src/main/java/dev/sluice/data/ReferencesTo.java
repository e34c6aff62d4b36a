package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.Filter;
import java.util.List;

/** What refers to objects of a class that are being deleted, whether or not the caller may read it. */
record ReferencesTo(DataClass target, DataStore store, Schema schema) {
    void requireNone(List<String> ids) {
        for (DataClass other : schema.classes()) requireNoneFrom(other, ids);
    }

    /** Throws for a reference from any other class, and tells whether the class itself has one. */
    boolean remainWithinClass(List<String> ids) {
        for (DataClass other : schema.classes()) if (!other.id().equals(target.id())) requireNoneFrom(other, ids);
        return target.definition().properties().stream().anyMatch(property -> refers(target, property, ids));
    }

    private void requireNoneFrom(DataClass other, List<String> ids) {
        for (Property property : other.definition().properties())
            if (refers(other, property, ids))
                throw Failure.conflict("%s %s can't be deleted while an object of %s refers to it by %s."
                        .formatted(ids.size() == 1 ? "This" : "A", target.name(), other.name(), property.name()));
    }

    private boolean refers(DataClass other, Property property, List<String> ids) {
        return target.name().equals(property.objectClass())
                && store.count(Query.of(other, Filter.Test.in(property, ids), 0), DataStore.ReadFilters.NONE) > 0;
    }
}
