package dev.sluice.data;

import dev.sluice.access.User;
import dev.sluice.data.classes.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A run's changes, for a commit or an undo under the caller's present grants.
 *
 * @param then the classes as the changes know them
 * @param undoes the objects that they create have been stored before, and get back their ids
 */
public record ChangesToApply(User caller, Schema then, Schema now, List<Change> changes, UUID run, boolean undoes) {
    /** The connected databases that they are in. In the order that the run came to them, as a later one may hold the keys that an earlier one makes. */
    public List<String> databases() {
        return changes.stream()
                .flatMap(change -> databaseOf(change).stream())
                .distinct()
                .toList();
    }

    /** @param database nothing for Sluice's own */
    public ChangesToApply in(Optional<String> database) {
        return with(changes.stream()
                .filter(change -> databaseOf(change).equals(database))
                .toList());
    }

    /** @param ids the keys that have been made since, by their stand-ins */
    public ChangesToApply following(Map<String, String> ids) {
        return with(
                changes.stream().map(change -> StandInIds.replaced(change, ids)).toList());
    }

    public ChangesToApply with(List<Change> others) {
        return new ChangesToApply(caller, then, now, others, run, undoes);
    }

    private Optional<String> databaseOf(Change change) {
        return then.get(change.objectClass()).database();
    }
}
