package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.FORMER_NAMES;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.jooq.tables.records.FormerNamesRecord;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Named;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What flows, classes and properties were called before, so that a bundle can tell another installation of their renames. */
public final class FormerNames {
    /** The flows, the classes, or the properties of the class that is called so here. */
    private record Group(BundlePart part, @Nullable String ofClass) {}

    private record Rename(String former, String present) {}

    /** The names that another installation has. */
    record Elsewhere(Set<String> flows, Map<String, Set<String>> propertiesByClass) {}

    private static final Group FLOW = new Group(BundlePart.FLOW, null);
    private static final Group CLASS = new Group(BundlePart.CLASS, null);

    /** The oldest first. */
    private final Map<Group, List<Rename>> renames = new HashMap<>();

    private final Map<Group, Set<String>> inUse = new HashMap<>();

    FormerNames(DSLContext sql, Schema schema) {
        Map<UUID, String> flows = sql.select(FLOWS.ID, FLOWS.NAME).from(FLOWS).fetchMap(FLOWS.ID, FLOWS.NAME);
        Map<String, DataClass> classes = new HashMap<>();
        schema.classes().forEach(dataClass -> classes.put(dataClass.id(), dataClass));
        inUse.put(FLOW, Set.copyOf(flows.values()));
        inUse.put(CLASS, Set.copyOf(Named.names(List.copyOf(classes.values()))));
        classes.values()
                .forEach(one ->
                        inUse.put(propertiesOf(one.name()), one.propertyIds().keySet()));
        for (FormerNamesRecord row :
                sql.selectFrom(FORMER_NAMES).orderBy(FORMER_NAMES.ID).fetch()) {
            DataClass dataClass = classes.get(row.getClassId());
            if (dataClass == null) note(FLOW, row.getName(), flows.get(row.getFlowId()));
            else if (row.getPropertyId() == null) note(CLASS, row.getName(), dataClass.name());
            else
                note(
                        propertiesOf(dataClass.name()),
                        row.getName(),
                        nameOf(dataClass, row.getPropertyId()).orElse(null));
        }
    }

    private void note(Group group, String former, @Nullable String present) {
        if (present != null && !present.equals(former))
            renames.computeIfAbsent(group, _ -> new ArrayList<>()).add(new Rename(former, present));
    }

    private static Group propertiesOf(String className) {
        return new Group(BundlePart.CLASS, className);
    }

    private static Optional<String> nameOf(DataClass dataClass, String propertyId) {
        return dataClass.propertyIds().entrySet().stream()
                .filter(property -> property.getValue().equals(propertyId))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** Before it gets another name. */
    public static void add(DSLContext transaction, StoredFlow flow) {
        transaction
                .insertInto(FORMER_NAMES)
                .set(FORMER_NAMES.FLOW_ID, flow.id())
                .set(FORMER_NAMES.NAME, flow.name())
                .execute();
    }

    /** @param renamed the new names of its properties, by the old ones */
    public static void add(DSLContext transaction, DataClass was, DataClass now, Map<String, String> renamed) {
        if (!was.name().equals(now.name()))
            transaction
                    .insertInto(FORMER_NAMES)
                    .set(FORMER_NAMES.CLASS_ID, now.id())
                    .set(FORMER_NAMES.NAME, was.name())
                    .execute();
        was.propertyIds().forEach((name, formerId) -> {
            String id = now.propertyIds().get(renamed.getOrDefault(name, name));
            if (formerId.equals(id) && !renamed.containsKey(name)) return;
            Condition own = FORMER_NAMES.CLASS_ID.eq(now.id()).and(FORMER_NAMES.PROPERTY_ID.eq(formerId));
            if (id == null) {
                transaction.deleteFrom(FORMER_NAMES).where(own).execute();
                return;
            }
            transaction
                    .update(FORMER_NAMES)
                    .set(FORMER_NAMES.PROPERTY_ID, id)
                    .where(own)
                    .execute();
            transaction
                    .insertInto(FORMER_NAMES)
                    .set(FORMER_NAMES.CLASS_ID, now.id())
                    .set(FORMER_NAMES.PROPERTY_ID, id)
                    .set(FORMER_NAMES.FORMER_ID, formerId)
                    .set(FORMER_NAMES.NAME, name)
                    .execute();
        });
    }

    /** The present name of each of the class's properties, by every id that it has had. */
    public static Map<String, String> propertiesByAnyId(DSLContext sql, DataClass dataClass) {
        Map<String, String> names = new HashMap<>();
        dataClass.propertyIds().forEach((name, id) -> names.put(id, name));
        sql.fetch(FORMER_NAMES, FORMER_NAMES.CLASS_ID.eq(dataClass.id()), FORMER_NAMES.FORMER_ID.isNotNull())
                .forEach(row ->
                        nameOf(dataClass, row.getPropertyId()).ifPresent(name -> names.put(row.getFormerId(), name)));
        return names;
    }

    boolean isEmpty() {
        return renames.isEmpty();
    }

    /** A copy for any installation: each part has its last former name, unless something else here has had that since. */
    JsonNode withLastIn(JsonNode bundle) {
        JsonNode copy = bundle.deepCopy();
        write(copy.path("flows"), last(FLOW));
        write(copy.path("classes"), last(CLASS));
        for (JsonNode one : copy.path("classes")) write(one.path("properties"), last(propertiesOf(nameIn(one))));
        return copy;
    }

    private Map<String, String> last(Group group) {
        Set<String> taken = new HashSet<>(inUse.getOrDefault(group, Set.of()));
        Set<String> seen = new HashSet<>();
        Map<String, String> chosen = new HashMap<>();
        for (Rename rename : renames.getOrDefault(group, List.of()).reversed()) {
            boolean isFree = taken.add(rename.former());
            if (seen.add(rename.present()) && isFree) chosen.put(rename.present(), rename.former());
        }
        return chosen;
    }

    /** A copy for that installation: each part that it lacks has the newest of its former names that is there. */
    JsonNode withThoseOf(Elsewhere there, JsonNode bundle) {
        JsonNode copy = bundle.deepCopy();
        write(copy.path("flows"), newestAmong(there.flows(), FLOW));
        Map<String, String> classes = newestAmong(there.propertiesByClass().keySet(), CLASS);
        write(copy.path("classes"), classes);
        for (JsonNode one : copy.path("classes")) {
            String name = nameIn(one);
            Set<String> properties = there.propertiesByClass().getOrDefault(classes.getOrDefault(name, name), Set.of());
            write(one.path("properties"), newestAmong(properties, propertiesOf(name)));
        }
        return copy;
    }

    private Map<String, String> newestAmong(Set<String> there, Group group) {
        List<Rename> possible = renames.getOrDefault(group, List.of()).stream()
                .filter(rename -> there.contains(rename.former()) && !there.contains(rename.present()))
                .toList();
        Map<String, Rename> newest = new HashMap<>();
        possible.forEach(rename -> newest.put(rename.present(), rename));
        // Of two that have had one name, the first is meant: an installation that had got the second would have both.
        Set<String> taken = new HashSet<>();
        Map<String, String> chosen = new HashMap<>();
        for (Rename rename : possible)
            if (rename.equals(newest.get(rename.present())) && taken.add(rename.former()))
                chosen.put(rename.present(), rename.former());
        return chosen;
    }

    private static void write(JsonNode parts, Map<String, String> formerByPresent) {
        for (JsonNode part : parts) {
            if (!(part instanceof ObjectNode object)) continue;
            String former = formerByPresent.get(nameIn(part));
            if (former == null) object.remove("renamedFrom");
            else object.put("renamedFrom", former);
        }
    }

    private static String nameIn(JsonNode part) {
        return part.path("name").stringValue("");
    }
}
