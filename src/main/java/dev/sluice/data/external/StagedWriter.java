package dev.sluice.data.external;

import dev.sluice.data.DataStore;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Makes one class's writes among the staged rows, as its database would. */
record StagedWriter(ExternalReads reads, DataClass dataClass) {
    List<String> insert(List<JsonNode> objects, boolean restores) {
        MappedTable table = reads.session().table(dataClass);
        List<String> ids = objects.stream()
                .map(object -> restores ? ObjectClass.idOf(object) : standInId(table, object))
                .toList();
        if (!restores
                && (Set.copyOf(ids).size() < ids.size()
                        || reads.count(
                                        Query.of(dataClass, Filter.Test.in(ObjectClass.ID, ids), 0),
                                        DataStore.ReadFilters.NONE)
                                > 0))
            throw Failure.conflict("Another %s already has this %s."
                    .formatted(
                            dataClass.name(), String.join(" and ", table.info().key())));
        for (int i = 0; i < ids.size(); i++)
            reads.staged().put(dataClass, ids.get(i), Json.copy(objects.get(i)).put("id", ids.get(i)));
        return ids;
    }

    /** In the key's own type. As a number it is the time in microseconds, so it is past the real ones, in order, and exact in JavaScript. */
    private String standInId(MappedTable table, JsonNode object) {
        new TableWriter(reads.session(), table).requireSettable(object, true);
        List<String> parts = new ArrayList<>();
        for (JsonNode given : table.givenKey(object)) {
            MappedColumn part = table.key().get(parts.size());
            if (given.isNull() && !part.column().fillsItself()) throw TableWriter.needsKey(table, part.column());
            Instant now = Ids.now();
            JsonNode standIn = switch (part.kind()) {
                case INTEGER, DECIMAL, FLOAT -> Json.of(String.valueOf(ChronoUnit.MICROS.between(Instant.EPOCH, now)));
                case TIMESTAMP, INSTANT -> Json.of(now.toString());
                case DATE -> Json.of(LocalDate.ofInstant(now, part.zone()).toString());
                default -> TableWriter.uuidFor(part.column(), Ids.at(now));
            };
            parts.add((given.isNull() ? standIn : given).stringValue());
        }
        return MappedTable.id(parts);
    }

    void update(List<JsonNode> values) {
        Map<String, JsonNode> byId = new HashMap<>();
        values.forEach(one -> byId.put(ObjectClass.idOf(one), one));
        for (DataStore.Row row :
                reads.select(dataClass, Filter.Test.in(ObjectClass.ID, byId.keySet()), List.of(), "")) {
            JsonNode given = byId.get(row.id());
            if (given == null) continue; // another spelling of its key
            new TableWriter(reads.session(), reads.session().table(dataClass)).requireSettable(given, false);
            reads.staged().put(dataClass, row.id(), Json.copy(row.object()).setAll(given.asObject()));
        }
    }

    /** With what the foreign keys of other classes' tables would do. */
    void delete(List<String> ids) {
        ids.forEach(id -> reads.staged().put(dataClass, id, Json.NULL));
        for (DataClass other : reads.schema().classes())
            for (Property reference : other.references())
                if (dataClass.name().equals(reference.objectClass()))
                    new StagedWriter(reads, other).follow(reference, ids);
    }

    private void follow(Property reference, List<String> deleted) {
        TableInfo.OnDelete rule = reads.session().table(dataClass).info().foreignKeys().stream()
                .filter(foreign -> foreign.columns().equals(List.of(reference.columnName())))
                .map(TableInfo.ForeignKey::onDelete)
                .findFirst()
                .orElse(TableInfo.OnDelete.OTHER);
        if (rule == TableInfo.OnDelete.OTHER
                || reads.session().table(dataClass).key().isEmpty()) return;
        List<DataStore.Row> referring = reads.select(dataClass, Filter.Test.in(reference, deleted), List.of(), "");
        if (rule == TableInfo.OnDelete.SET_NULL)
            referring.forEach(row -> reads.staged()
                    .put(dataClass, row.id(), Json.copy(row.object()).putNull(reference.name())));
        else if (!referring.isEmpty())
            delete(referring.stream().map(DataStore.Row::id).toList());
    }
}
