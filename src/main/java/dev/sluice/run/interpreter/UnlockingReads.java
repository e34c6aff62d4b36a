package dev.sluice.run.interpreter;

import dev.sluice.data.Aggregate;
import dev.sluice.data.FileContent;
import dev.sluice.data.Query;
import dev.sluice.data.Reads;
import dev.sluice.data.classes.DataClass;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Lets go of the run's lock for as long as each query takes. */
record UnlockingReads(Reads reads, EffectExecutor executor, JournalWriter writer) implements Reads {
    @Override
    public List<JsonNode> find(Query query) {
        return unlocked(() -> reads.find(query));
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        return unlocked(() -> reads.content(dataClass, file, staged));
    }

    @Override
    public long count(Query query) {
        return unlocked(() -> reads.count(query));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        return unlocked(() -> reads.aggregate(query, aggregate));
    }

    private <T> T unlocked(Supplier<T> query) {
        executor.pause();
        return writer.unlocked(query);
    }
}
