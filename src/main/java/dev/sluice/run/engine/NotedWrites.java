package dev.sluice.run.engine;

import dev.sluice.data.Aggregate;
import dev.sluice.data.Change;
import dev.sluice.data.FileContent;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Gathers a write's changes for its journal entry. */
record NotedWrites(Writes writes, List<Change> changes) implements Writes {
    @Override
    public List<Change> save(List<Write> wanted, Instant now) {
        try {
            List<Change> made = writes.save(wanted, now);
            changes.addAll(made);
            return made;
        } catch (Failure failure) {
            // The flow has the object in hand, so someone must have deleted it or moved it out of reach.
            throw failure.code().equals(Failure.NOT_FOUND) ? Failure.conflict(failure.getMessage()) : failure;
        }
    }

    @Override
    public List<JsonNode> find(Query query) {
        return writes.find(query);
    }

    @Override
    public FileContent content(ClassTable table, JsonNode file, @Nullable UUID staged) {
        return writes.content(table, file, staged);
    }

    @Override
    public UUID stage(FileContent file) {
        return writes.stage(file);
    }

    @Override
    public void lockValuesOf(ClassTable table, Property property) {
        writes.lockValuesOf(table, property);
    }

    @Override
    public long count(Query query) {
        return writes.count(query);
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        return writes.aggregate(query, aggregate);
    }
}
