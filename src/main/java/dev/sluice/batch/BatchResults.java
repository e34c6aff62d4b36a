package dev.sluice.batch;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.User;
import dev.sluice.batch.BatchDefinition.Column;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.data.sheet.SheetWriter;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.BatchRowsRecord;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Writes a batch's rows as a sheet: what each was given, what it returned, and what has become of it. */
@Service
public class BatchResults {
    private static final int AT_A_TIME = 100;

    private final Database database;
    private final Batches batches;

    BatchResults(Database database, Batches batches) {
        this.database = database;
        this.batches = batches;
    }

    public void write(User caller, UUID id, SheetExport.Format format, OutputStream out) throws IOException {
        BatchDefinition definition = BatchDefinition.of(batches.open(caller, id));
        // The prefixes keep them apart from a sheet's or a class's own columns, which often have a status.
        List<Property> columns = Stream.of(
                        definition.columns().stream().map(column -> property("", column)),
                        definition.results().stream().map(column -> property("result.", column)),
                        Stream.of("number", "status", "changes", "error")
                                .map(name -> property("row.", new Column(name, false))))
                .flatMap(some -> some)
                .toList();

        SheetWriter.write(out, format, columns, sheet -> {
            for (int last = 0, found = AT_A_TIME; found == AT_A_TIME; )
                try (var _ = Memory.scope()) {
                    List<StoredRow> rows = StoredRow.after(database.sql(), id, DSL.noCondition(), last, AT_A_TIME);
                    rows.forEach(row -> sheet.accept(cells(definition, row)));
                    found = rows.size();
                    if (found > 0) last = rows.getLast().row().getNumber();
                }
        });
    }

    private static Property property(String prefix, Column column) {
        return Property.of(prefix + column.name(), column.isDate() ? Type.DATE : Type.STRING);
    }

    private static List<JsonNode> cells(BatchDefinition definition, StoredRow stored) {
        BatchRowsRecord row = stored.row();
        List<JsonNode> cells = new ArrayList<>(stored.cells());
        if (cells.isEmpty())
            cells.addAll(Collections.nCopies(definition.columns().size(), Json.NULL));
        JsonNode result = requireNonNullElse(stored.result(), Json.NULL);
        definition.results().forEach(column -> cells.add(result.path(column.name())));
        String error = Stream.of(row.getError(), row.getConflict())
                .filter(Objects::nonNull)
                .collect(joining(" "));
        Stream.of(row.getNumber(), row.getStatus(), row.getChanges(), error)
                .map(Json::of)
                .forEach(cells::add);
        return cells;
    }
}
