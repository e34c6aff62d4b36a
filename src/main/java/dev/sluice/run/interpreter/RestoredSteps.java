package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.sluice.flow.Stop;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.StoredEntry;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a resumed run had done: the verbs that are finished, and their changes by the scope that they belong to. It holds them as they are
 * stored and decodes each when the run gets to it, so a resumed run needs little more memory than it had.
 */
public final class RestoredSteps {
    /** A larger entry is read again. */
    private static final int KEPT_BYTES = 2 << 10;

    /** What an entry's place in the maps takes, besides its key's characters. */
    private static final int INDEXED = 120;

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Finished(
            @Nullable JsonNode result,
            Failure.@Nullable Info error,
            @Nullable String stop) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    private record Changed(List<Entry.Staged> deltas) {}

    private record Kept(Supplier<StoredEntry> entry, int weight) {}

    private final Map<String, Kept> finished = new ConcurrentHashMap<>();
    private final Map<String, List<Kept>> byScope = new ConcurrentHashMap<>();
    private final MemoryAccount memory;
    private final RunContext run;
    private @Nullable JournalReader reader;

    RestoredSteps(MemoryAccount memory, RunContext run) {
        this.memory = memory;
        this.run = run;
    }

    void add(JournalReader from, StoredEntry stored, Entry entry) {
        reader = from;
        var kept = new Kept(
                from.later(stored, KEPT_BYTES), INDEXED + entry.key().length() + Math.min(stored.weight(), KEPT_BYTES));
        List<String> scopes =
                entry.allDeltas().stream().map(Entry.Staged::scope).distinct().toList();
        int places = scopes.size() + (entry.isNote() ? 0 : 1);
        Memory.await((long) places * kept.weight());
        memory.add((long) places * kept.weight());
        if (!entry.isNote()) finished.put(entry.key(), kept);
        scopes.forEach(
                scope -> byScope.computeIfAbsent(scope, _ -> new ArrayList<>()).add(kept));
    }

    boolean has(String path, String step) {
        return finished.containsKey(Entry.key(path, step));
    }

    /** Each is asked for once, and then let go of. */
    @Nullable
    Finished take(String path, String step) {
        Kept kept = finished.isEmpty() ? null : finished.remove(Entry.key(path, step));
        return kept == null ? null : decode(kept, Finished.class);
    }

    /** Gives what the verb gave, or throws what it threw. */
    <T> T outcome(Finished verb, Class<T> type) {
        try {
            return Entry.outcome(verb.result(), verb.error(), verb.stop(), type);
        } catch (MemoryRefusal refusal) {
            throw leaving(refusal);
        }
    }

    /** Whether the journal has the mark of that call. */
    public boolean wasSent(String path, String call) {
        return take(path, call + Entry.MARK) != null;
    }

    /** Brings a new scope to where it was. Its steps aren't run again, as branches would interleave differently. */
    void restore(VariableScope scope) {
        for (Kept kept : requireNonNullElse(byScope.remove(scope.path()), List.<Kept>of())) {
            try (var _ = Memory.scope()) {
                List<Entry.Staged> deltas = decode(kept, Changed.class).deltas();
                Memory.current().keepRegardless(deltas);
                deltas.stream()
                        .filter(staged -> staged.scope().equals(scope.path()))
                        .forEach(scope::restore);
            }
        }
        scope.forgetSent();
    }

    /** What is recorded can't fail now, so no flow may catch a lack of memory here and take another way than it took. */
    private RuntimeException leaving(MemoryRefusal refusal) {
        return refusal.isTooLarge() ? new Stop(Stop.MEMORY) : run.giveWay();
    }

    private <T> T decode(Kept kept, Class<T> type) {
        try {
            return requireNonNull(reader).decode(kept.entry().get(), type);
        } catch (MemoryRefusal refusal) {
            throw leaving(refusal);
        } catch (Failure _) {
            // Its journal has been erased, so another server has ended it.
            throw run.lock().close();
        } finally {
            memory.add(-kept.weight());
        }
    }
}
