package dev.sluice.run;

import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Change;
import dev.sluice.data.Conflicts;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.policy.ApprovalStore;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Finds the questions whose changes can't be saved any more, as someone has changed the same properties while they waited. */
@Component
record StaleApprovals(Catalog catalog, DataGate data, Users users) {

    /**
     * Says why, without the present values, which whoever is asked may have no grant for. This only informs: the save itself
     * checks again, under the objects' locks.
     */
    Optional<String> reason(ApprovalStore.StoredQuestion filed) {
        // A rehearsal's changes count from what it has staged.
        if (filed.rehearsal() || filed.question().overwrites()) return Optional.empty();
        List<Change> updates = filed.question().changes().stream()
                .filter(change -> change.op().equals("update"))
                .toList();
        Schema schema = catalog.snapshot().schema();
        return updates.stream()
                .findFirst()
                .flatMap(first -> schema.find(first.objectClass()))
                // Shown without their ids, they go by aliases, which find nothing.
                .filter(dataClass -> dataClass.definition().personalKey().isEmpty()
                        || updates.getFirst().after().has(ObjectClass.ID.name()))
                .flatMap(dataClass -> {
                    Map<String, JsonNode> stored = data.insideFlow(users.admin().unrestricted(), schema)
                            .findByIds(
                                    dataClass, updates.stream().map(Change::id).toList());
                    return updates.stream()
                            .filter(_ -> !dataClass.isBuiltIn())
                            .flatMap(change -> reason(change, stored.get(change.id())).stream())
                            .findFirst();
                })
                .map("This is out of date, so approving it saves nothing: %s since it was asked."::formatted);
    }

    private static Optional<String> reason(Change change, @Nullable JsonNode stored) {
        if (stored == null) return Optional.of("its %s has been deleted".formatted(change.objectClass()));
        JsonNode read = Json.copy(change.before())
                .retain(change.changed().stream()
                        .filter(name -> stored.has(name) && !change.added().contains(name))
                        .toList());
        return Optional.of(Conflicts.between(read, change.after(), stored))
                .filter(present -> !present.isEmpty())
                .map(present -> "someone has changed the %s of its %s"
                        .formatted(String.join(", ", present.propertyNames()), change.objectClass()));
    }
}
