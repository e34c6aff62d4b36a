package dev.sluice.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The ids that a database has given to new objects, by those that they had until they were saved. */
public final class NewIds {
    private final Map<ObjectKey, String> ids = new HashMap<>();

    /** @param changes what came of the writes. Those of one class's new objects are in the same order */
    public static NewIds of(List<Write> writes, List<Change> changes) {
        var made = new NewIds();
        Map<String, Deque<Change>> created = changes.stream()
                .filter(change -> change.before().isNull())
                .collect(Collectors.groupingBy(Change::objectClass, Collectors.toCollection(ArrayDeque::new)));
        for (Write write : writes)
            if (write instanceof Write.Create && write.dataClass().isExternal())
                made.put(
                        write.key(),
                        requireNonNull(created.get(write.dataClass().name()))
                                .remove()
                                .id());
        return made;
    }

    void put(ObjectKey before, String id) {
        if (!before.id().equals(id)) ids.put(before, id);
    }

    void putAll(NewIds others) {
        ids.putAll(others.ids);
    }

    /** By the ids that they had, which no two of them share. The parts of a key of several columns are there too. */
    public Map<String, String> byId() {
        Map<String, String> all = new HashMap<>();
        ids.forEach((before, id) -> {
            all.put(before.id(), id);
            String[] parts = before.id().split(",", -1);
            String[] now = id.split(",", -1);
            for (int i = 0; i < parts.length && parts.length == now.length; i++)
                if (!parts[i].equals(now[i])) all.put(parts[i], now[i]);
        });
        return all;
    }

    public String idOf(ObjectKey object) {
        return ids.getOrDefault(object, object.id());
    }

    /** New values for those of its references that lead to such objects. */
    private ObjectNode redirected(DataClass dataClass, JsonNode values) {
        ObjectNode followed = Json.object();
        if (ids.isEmpty() || !dataClass.isExternal()) return followed;
        for (Property reference : dataClass.references())
            ObjectKey.behind(reference, values)
                    .filter(ids::containsKey)
                    .forEach(target -> followed.put(reference.name(), idOf(target)));
        return followed;
    }

    /** The write, with its own id and its references as they now are. */
    Write follow(Write write) {
        if (ids.isEmpty()) return write;
        DataClass dataClass = write.dataClass();
        String id = idOf(write.key());
        return switch (write) {
            case Write.Create create ->
                new Write.Create(dataClass, follow(dataClass, create.object()).put("id", id), create.content());
            case Write.Update update ->
                new Write.Update(
                        dataClass,
                        id,
                        new NewValues(
                                follow(dataClass, update.values().set()),
                                update.values().added()),
                        follow(dataClass, update.read()),
                        update.content());
            case Write.Delete delete -> new Write.Delete(dataClass, id, follow(dataClass, delete.read()));
        };
    }

    ObjectNode follow(DataClass dataClass, JsonNode values) {
        return Json.copy(values).setAll(redirected(dataClass, values));
    }
}
