package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlResult;
import dev.sluice.value.Failure;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Sends each request to the database that has its class. No reference leads from one to another, so a request never needs two. */
final class RoutedAccess implements DataWriter {
    private final Function<Optional<String>, DataWriter> open;
    private final Map<Optional<String>, DataWriter> opened = new ConcurrentHashMap<>();

    /** @param open is given a connected database's name, or nothing for Sluice's own */
    RoutedAccess(Function<Optional<String>, DataWriter> open) {
        this.open = open;
    }

    private DataWriter of(DataClass dataClass) {
        return opened.computeIfAbsent(dataClass.database(), open);
    }

    @Override
    public List<JsonNode> find(Query query) {
        return of(query.from()).find(query);
    }

    @Override
    public long count(Query query) {
        return of(query.from()).count(query);
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        return of(query.from()).aggregate(query, aggregate);
    }

    @Override
    public SqlResult query(SqlQuery query) {
        return of(query.anyClass()).query(query);
    }

    @Override
    public Dialect dialect(DataClass dataClass) {
        return of(dataClass).dialect(dataClass);
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        return of(dataClass).content(dataClass, file, staged);
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        if (writes.stream()
                        .map(write -> write.dataClass().database())
                        .distinct()
                        .count()
                > 1) throw Failure.configuration("One save can't span two databases.");
        return writes.isEmpty() ? List.of() : of(writes.getFirst().dataClass()).save(writes, now);
    }

    @Override
    public UUID stage(FileContent file) {
        return opened.computeIfAbsent(Optional.empty(), open).stage(file);
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        of(dataClass).lockValuesOf(dataClass, property);
    }
}
