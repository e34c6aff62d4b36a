package dev.sluice.run.interpreter;

import dev.sluice.data.Aggregate;
import dev.sluice.data.Change;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlResult;
import dev.sluice.effect.EffectDescriptions;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A step's queries and saves, which go through its executor. It gathers the changes for the step's journal entry. */
final class RecordedDataAccess implements DataWriter {
    private final EffectExecutor executor;
    private final @Nullable RunLock released;
    private final List<Change> changes = new ArrayList<>();

    private RecordedDataAccess(EffectExecutor executor, @Nullable RunLock released) {
        this.executor = executor;
        this.released = released;
    }

    static RecordedDataAccess of(EffectExecutor executor) {
        return new RecordedDataAccess(executor, null);
    }

    /** It releases the run's lock for as long as each query takes. */
    static DataReader releasing(RunLock lock, EffectExecutor executor) {
        return new RecordedDataAccess(executor, lock);
    }

    List<Change> changes() {
        return changes;
    }

    @Override
    public List<JsonNode> find(Query query) {
        return List.of(query(
                EffectDescriptions.objects(query),
                JsonNode[].class,
                data -> data.find(query).toArray(JsonNode[]::new)));
    }

    @Override
    public long count(Query query) {
        return query(RequestDescriptions.figure(query, "count"), Long.class, data -> data.count(query));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        String function = "%s of %s by %s".formatted(aggregate.function(), aggregate.property(), aggregate.groupBy());
        return List.of(query(
                RequestDescriptions.figure(query, function),
                Aggregate.Group[].class,
                data -> data.aggregate(query, aggregate).toArray(Aggregate.Group[]::new)));
    }

    @Override
    public SqlResult query(SqlQuery query) {
        return query(RequestDescriptions.sql(query), SqlResult.class, data -> data.query(query));
    }

    @Override
    public Dialect dialect(DataClass dataClass) {
        JsonNode usual = Json.of(Dialect.POSTGRESQL.name());
        return Dialect.valueOf(reading(() -> executor.lookUp(
                        Exchange.DIALECT,
                        usual,
                        live -> Json.of(live.data().dialect(dataClass).name())))
                .stringValue());
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        return reading(() -> executor.content(file, live -> live.data().content(dataClass, file, staged)));
    }

    private <T> T query(JsonNode request, Class<T> type, Function<DataReader, T> query) {
        return reading(() -> executor.ask(Exchange.QUERY, request, type, live -> query.apply(live.data())));
    }

    private <T> T reading(Supplier<T> read) {
        if (released == null) return read.get();
        executor.yieldToBranches();
        return released.callReleased(read);
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        if (writes.isEmpty()) return List.of();
        try {
            List<Change> made = executor.save(writes, now);
            changes.addAll(made);
            return made.stream().map(Change::shown).toList();
        } catch (Failure failure) {
            // The flow has read the object, so someone must have deleted it or moved it outside the caller's grants.
            throw failure.code().equals(Failure.NOT_FOUND) ? Failure.conflict(failure.getMessage()) : failure;
        }
    }

    @Override
    public UUID stage(FileContent file) {
        return executor.ask(
                Exchange.FILE,
                RequestDescriptions.newFile(file),
                UUID.class,
                live -> live.data().stage(file));
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        executor.ifLive(live -> live.data().lockValuesOf(dataClass, property));
    }
}
