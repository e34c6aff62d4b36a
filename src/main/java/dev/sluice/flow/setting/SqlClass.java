package dev.sluice.flow.setting;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.flow.check.Check;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.FilterReader;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** A class as a table of an SQL node or tool. */
public interface SqlClass extends ClassRef.UsesClass {
    int MAX_CLASSES = 100;

    Conditions filter();

    /** Its columns. */
    List<Property> shown(DataClass dataClass);

    /** @param filter what {@link #filter} has resolved to */
    default SqlQuery.Table table(Schema schema, JsonNode filter, ZoneId zone) {
        DataClass dataClass = schema.get(objectClass().name());
        return new SqlQuery.Table(
                dataClass,
                shown(dataClass),
                FilterReader.of(schema.filterable(dataClass.definition()))
                        .in(zone)
                        .filter(filter, "/filter"));
    }

    /** Those that exist. */
    static List<DataClass> classesOf(List<? extends SqlClass> listed, Schema schema) {
        return listed.stream()
                .flatMap(one -> schema.find(one.objectClass().name()).stream())
                .toList();
    }

    static void check(Object owner, List<? extends SqlClass> listed, Check check) {
        if (listed.size() > MAX_CLASSES)
            check.problem(owner, "classes", "It can have at most %d classes.".formatted(MAX_CLASSES));
        Schema schema = check.context().catalog().schema();
        Set<String> taken = new HashSet<>();
        for (SqlClass one : listed) {
            String name = one.objectClass().name();
            if (schema.find(name).filter(DataClass::isBuiltIn).isPresent())
                check.problem(one.objectClass(), name + " can't be queried with SQL.");
            else if (!name.isEmpty() && !taken.add(name)) check.problem(one.objectClass(), name + " is listed twice.");
        }
        check.catching(owner, "classes", () -> requireOneDatabase(classesOf(listed, schema)));
    }

    static void requireOneDatabase(List<DataClass> classes) {
        for (DataClass other : classes) {
            DataClass first = classes.getFirst();
            if (!other.database().equals(first.database()))
                throw Failure.validation("One query can't span two databases: %s is in %s, and %s in %s."
                        .formatted(
                                first.name(),
                                first.database().orElse("Sluice's own"),
                                other.name(),
                                other.database().orElse("Sluice's own")));
        }
    }
}
