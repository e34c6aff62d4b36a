package dev.sluice.data;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Tells from the rows whether a transaction was committed, where its database can't be asked. */
record CommitEvidence(DataStore store, Schema schema) {
    /**
     * Others may have changed some rows since, so the majority decides, and a tie counts as committed. The rows are read with a lock, which waits
     * for a transaction that is still open.
     */
    boolean shows(List<Change> changes) {
        int votes = 0;
        for (List<Change> ofClass : changes.stream()
                .collect(Collectors.groupingBy(Change::objectClass))
                .values()) {
            Filter changed = Filter.Test.in(
                    ObjectClass.ID, ofClass.stream().map(Change::id).toList());
            Map<String, JsonNode> rows = store
                    .select(schema.get(ofClass.getFirst().objectClass()), changed, List.of(), DataStore.Lock.FOR_UPDATE)
                    .stream()
                    .collect(Collectors.toMap(DataStore.Row::id, DataStore.Row::object));
            for (Change change : ofClass) {
                JsonNode row = rows.getOrDefault(change.id(), Json.NULL);
                if (isAs(change.after(), row, change)) votes++;
                if (isAs(change.before(), row, change)) votes--;
            }
        }
        return votes >= 0;
    }

    private static boolean isAs(JsonNode state, JsonNode row, Change change) {
        if (state.isNull() || row.isNull()) return state.isNull() && row.isNull();
        return !change.op().equals("update")
                || change.changed().stream().allMatch(name -> Json.same(row.path(name), state.path(name)));
    }
}
