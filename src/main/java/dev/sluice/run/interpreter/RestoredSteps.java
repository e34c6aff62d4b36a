package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.run.journal.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a resumed run had done: the verbs that are finished, and their changes by the scope that they belong to. */
public final class RestoredSteps {
    private final Map<String, Entry> finished = new ConcurrentHashMap<>();
    private final Map<String, List<Entry.Staged>> deltas = new ConcurrentHashMap<>();

    void add(Entry entry) {
        finished.put(entry.key(), entry);
        for (Entry.Staged staged : entry.allDeltas()) {
            deltas.computeIfAbsent(staged.scope(), _ -> new ArrayList<>()).add(staged);
        }
    }

    /** Each is asked for once, and then let go of. */
    @Nullable
    public Entry take(String path, String step) {
        return finished.isEmpty() ? null : finished.remove(Entry.key(path, step));
    }

    /** Brings a new scope to where it was. Its steps aren't run again, as branches would interleave differently. */
    void restore(VariableScope scope) {
        requireNonNullElse(deltas.remove(scope.path()), List.<Entry.Staged>of())
                .forEach(staged -> scope.apply(staged.name(), staged.delta()));
        scope.forgetSent();
    }
}
