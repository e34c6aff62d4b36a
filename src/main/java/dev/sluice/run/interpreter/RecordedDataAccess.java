package dev.sluice.run.interpreter;

import dev.sluice.data.Aggregate;
import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The data gate, reached through an errand. It gathers a write's changes for its journal entry. */
final class RecordedDataAccess implements Writes {
    private final EffectExecutor executor;
    private final List<Change> changes = new ArrayList<>();

    RecordedDataAccess(EffectExecutor executor) {
        this.executor = executor;
    }

    List<Change> changes() {
        return changes;
    }

    @Override
    public List<JsonNode> find(Query query) {
        return List.of(executor.ask(
                Exchange.Gate.QUERY,
                RequestDescriptions.objects(query),
                JsonNode[].class,
                reach -> reach.data().find(query).toArray(JsonNode[]::new)));
    }

    @Override
    public long count(Query query) {
        return executor.ask(
                Exchange.Gate.QUERY,
                RequestDescriptions.figure(query, "count"),
                Long.class,
                reach -> reach.data().count(query));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        String function = "%s of %s by %s".formatted(aggregate.function(), aggregate.property(), aggregate.groupBy());
        return List.of(executor.ask(
                Exchange.Gate.QUERY,
                RequestDescriptions.figure(query, function),
                Aggregate.Group[].class,
                reach -> reach.data().aggregate(query, aggregate).toArray(Aggregate.Group[]::new)));
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        return executor.content(file, reach -> reach.data().content(dataClass, file, staged));
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        if (writes.isEmpty()) return List.of();
        try {
            List<Change> made = executor.save(writes, now);
            changes.addAll(made);
            return made;
        } catch (Failure failure) {
            // The flow has the object in hand, so someone must have deleted it or moved it out of reach.
            throw failure.code().equals(Failure.NOT_FOUND) ? Failure.conflict(failure.getMessage()) : failure;
        }
    }

    @Override
    public UUID stage(FileContent file) {
        return executor.ask(
                Exchange.Gate.FILE,
                RequestDescriptions.of(file),
                UUID.class,
                reach -> reach.data().stage(file));
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        executor.ifLive(reach -> reach.data().lockValuesOf(dataClass, property));
    }
}
