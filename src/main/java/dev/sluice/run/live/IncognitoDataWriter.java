package dev.sluice.run.live;

import dev.sluice.data.Aggregate;
import dev.sluice.data.Change;
import dev.sluice.data.DataWriter;
import dev.sluice.data.FileContent;
import dev.sluice.data.Query;
import dev.sluice.data.Write;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Keeps files in memory until they are persisted, where a run would otherwise stage them in the database. */
record IncognitoDataWriter(DataWriter writes, Map<UUID, byte[]> files, Runnable requireRoom) implements DataWriter {
    @Override
    public UUID stage(FileContent file) {
        requireRoom.run();
        UUID id = UUID.randomUUID();
        files.put(id, file.bytes());
        return id;
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        byte[] bytes = staged == null ? null : files.get(staged);
        return bytes == null
                ? writes.content(dataClass, file, staged)
                : new FileContent(
                        file.path("name").stringValue(), file.path("mimeType").stringValue(), bytes);
    }

    @Override
    public List<Change> save(List<Write> wanted, Instant now) {
        return writes.save(
                wanted.stream()
                        .map(write -> switch (write) {
                            case Write.Create(DataClass dataClass, JsonNode object, UUID content) ->
                                new Write.Create(dataClass, object, staged(content));
                            case Write.Update update ->
                                new Write.Update(
                                        update.dataClass(),
                                        update.id(),
                                        update.values(),
                                        update.read(),
                                        staged(update.content()));
                            case Write.Delete _ -> write;
                        })
                        .toList(),
                now);
    }

    private @Nullable UUID staged(@Nullable UUID held) {
        byte[] bytes = held == null ? null : files.get(held);
        return bytes == null ? held : writes.stage(new FileContent("file", "", bytes));
    }

    @Override
    public List<JsonNode> find(Query query) {
        return writes.find(query);
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        writes.lockValuesOf(dataClass, property);
    }

    @Override
    public long count(Query query) {
        return writes.count(query);
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        return writes.aggregate(query, aggregate);
    }

    @Override
    public SqlResult query(SqlQuery query) {
        return writes.query(query);
    }

    @Override
    public Dialect dialect(DataClass dataClass) {
        return writes.dialect(dataClass);
    }
}
