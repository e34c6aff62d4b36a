package dev.sluice.batch;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.batch.BatchDefinition.Column;
import dev.sluice.batch.BatchDefinition.Input;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sheet.ImportHints;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.data.sheet.SheetParams;
import dev.sluice.data.sheet.Upload;
import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.flow.variable.Param;
import dev.sluice.run.RunnableActions;
import dev.sluice.server.Database;
import dev.sluice.server.LongWork;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Spool;
import dev.sluice.value.shape.ShapeWriter;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Starts batches. Every row is read and checked before the first is stored, so that a mistake costs no model calls. */
@Service
public class BatchStarter {
    private static final int MAX_MB = 512;
    private static final int PREVIEWED = 5;
    private static final int STORED_AT_A_TIME = 1_000;

    private final Database database;
    private final DataGate data;
    private final RunnableActions actions;
    private final Batches batches;
    private final BatchRunner runner;

    BatchStarter(Database database, DataGate data, RunnableActions actions, Batches batches, BatchRunner runner) {
        this.database = database;
        this.data = data;
        this.actions = actions;
        this.batches = batches;
        this.runner = runner;
    }

    /** Throws unless the caller may rehearse it, which is best known before a large file is taken in. */
    public FlowContext action(User caller, NewBatch wanted) {
        return actions.toRehearse(caller, wanted.flow(), wanted.action(), wanted.isDraft());
    }

    public Batch ofObjects(User caller, NewBatch wanted, ObjectRows source) {
        FlowContext context = action(caller, wanted);
        Schema schema = context.catalog().schema();
        DirectObjects objects = data.directly(caller, schema, source.objectClass());
        String taker = source.taker(context.action());
        checkFixed(caller, context, wanted.params(), List.of(taker));
        requireRoom(objects.count(source.criteria()), "No object matches.");

        List<Property> columns = Stream.concat(
                        Stream.of(objects.dataClass().definition().id()), SheetExport.readableColumns(objects).stream())
                .toList();
        Spool rows = spool();
        var count = new AtomicInteger();
        Memory.account().waitFromNowOn();
        objects.forEachPage(source.criteria(), (page, _) -> {
            requireRoom(count.get() + Math.max(1L, page.size()), "");
            for (JsonNode object : page)
                add(
                        rows,
                        new Input(
                                count.incrementAndGet(),
                                columns.stream()
                                        .map(column ->
                                                object.path(column.name()).missingAs(Json.NULL))
                                        .toList(),
                                object.path("id")));
        });
        requireRoom(count.get(), "No object matches.");

        boolean isNarrowed = !source.criteria().filter().isEmpty()
                || !source.criteria().fullText().isEmpty();
        return store(
                caller,
                context,
                definition(
                        context,
                        wanted,
                        source.objectClass() + (isNarrowed ? ", filtered" : ""),
                        new BatchDefinition.ObjectSource(objects.dataClass().id(), taker),
                        columns),
                rows);
    }

    /** @param name what the batch's page calls the file */
    public Batch ofSheet(User caller, NewBatch wanted, String name, Upload file, ImportHints hints) throws IOException {
        FlowContext context = action(caller, wanted);
        Spool rows = spool();
        List<Property> columns = read(caller, context, file, hints, sheet -> {
            requireRoom(sheet.scan(), "The sheet has no rows under its header.");
            for (Param param : context.action().params())
                if (param.isNeeded()
                        && !sheet.params().contains(param.name())
                        && !wanted.params().hasNonNull(param.name()))
                    throw Failure.validation(
                            "Row %d has no column %s, which is required. Add one, or give it one value for every row."
                                    .formatted(sheet.headerRow(), param.name()));
            checkFixed(caller, context, wanted.params(), sheet.params());
            sheet.forEach(
                    Long.MAX_VALUE,
                    row -> add(rows, new Input(Math.toIntExact(row.number()), row.cells(), row.params())));
            return sheet.columns();
        });
        return store(caller, context, definition(context, wanted, Texts.shorten(name, 200), null, columns), rows);
    }

    /** How the sheet would be read. The params that have no column are not looked at. */
    public ImportPreview preview(User caller, NewBatch wanted, Upload file, ImportHints hints) throws IOException {
        return read(caller, action(caller, wanted), file, hints, sheet -> {
            List<JsonNode> first = new ArrayList<>();
            List<Problem> problems = List.of();
            long count = 0;
            try {
                count = sheet.scan();
                requireRoom(count, "The sheet has no rows under its header.");
                sheet.forEach(ImportPreview.CHECKED, row -> {
                    if (first.size() < PREVIEWED) first.add(row.params());
                });
            } catch (Failure refused) {
                problems = refused.asProblems();
            }
            return new ImportPreview(sheet.headerRow(), sheet.described(), count, 0, first, problems);
        });
    }

    /** What a sheet's columns can go to, as the properties of a class that has no objects. */
    public DirectObjects columns(User caller, FlowContext context) {
        Schema schema = context.catalog().schema();
        return data.forFlow(caller, schema, ParamColumns.of(context.action(), schema, caller));
    }

    private <T> T read(
            User caller, FlowContext context, Upload file, ImportHints hints, IOFunction<SheetParams, T> work)
            throws IOException {
        Action action = context.action();
        if (ArgumentReader.names(action).isEmpty())
            throw Failure.validation("%s has no params, so a sheet has nothing to give it.".formatted(action.name()));
        Schema schema = context.catalog().schema();
        return SheetParams.read(
                file,
                columns(caller, context),
                Set.copyOf(Named.names(
                        action.params().stream().filter(Param::isNeeded).toList())),
                ValueReader.of(data.insideFlow(caller, schema)),
                hints,
                work);
    }

    /** @param ofRows the params that each row gives */
    private void checkFixed(User caller, FlowContext context, JsonNode fixed, List<String> ofRows) {
        var problems = new Problems();
        for (String name : ofRows)
            if (fixed.hasNonNull(name))
                problems.add(
                        Json.pointer("/params", name),
                        name + " comes from each row, so it can't also have one value for all.");
        try {
            actions.arguments(caller, context).read(fixed, ValueType.Spelling.TEXT_TOO, "/params");
        } catch (Failure refused) {
            for (Problem problem : refused.asProblems())
                if (ofRows.stream().noneMatch(name -> problem.isAtOrUnder(Json.pointer("/params", name))))
                    problems.add(problem.path(), problem.message());
        }
        problems.throwAs(Failure.VALIDATION);
    }

    private static void requireRoom(long rows, String ifNone) {
        if (rows == 0) throw Failure.validation(ifNone);
        if (rows > NewBatch.MAX_ROWS)
            throw Failure.validation("A batch can have at most %s, and this has %,d. Run it in parts."
                    .formatted(Texts.count(NewBatch.MAX_ROWS, "row"), rows));
    }

    private static Spool spool() {
        return new Spool(
                MAX_MB << 20,
                () -> Failure.limit("A batch's rows can take at most %d MB. Run it in parts.".formatted(MAX_MB)));
    }

    private static void add(Spool rows, Input row) {
        try (var _ = Memory.scope()) {
            rows.addLine(row);
        }
    }

    private static BatchDefinition definition(
            FlowContext context,
            NewBatch wanted,
            String source,
            BatchDefinition.@Nullable ObjectSource objects,
            List<Property> columns) {
        Action action = context.action();
        List<Column> results = Named.names(action.returns()).stream()
                .map(name -> Named.<Named>find(action.locals().declared(), name).orElse(null) instanceof Typed value
                        ? Column.of(value)
                        : new Column(name, false))
                .toList();
        return new BatchDefinition(
                context.flow().name(),
                action.name(),
                context.version().isDraft() ? null : context.version().number(),
                context.catalog().revision(),
                source,
                objects,
                columns.stream().map(Column::of).toList(),
                results,
                wanted.params(),
                wanted.atOnce());
    }

    private Batch store(User caller, FlowContext context, BatchDefinition definition, Spool rows) {
        Instant now = Ids.now();
        var batch = new BatchesRecord();
        batch.setId(Ids.at(now));
        batch.setFlowId(context.version().flowId());
        batch.setUserId(caller.id());
        batch.setDefinition(Database.json(definition));
        if (context.version().isDraft()) batch.setDraft(Database.json(ShapeWriter.write(context.flow())));
        batch.setLastActiveAt(now.atOffset(ZoneOffset.UTC));

        try (var _ = LongWork.IMPORT.awaitTurn()) {
            database.transaction(sql -> {
                sql.executeInsert(batch);
                int count = 0;
                for (Iterator<Input> left = rows.lines(Input.class).iterator(); left.hasNext(); )
                    count += Memory.scoped(() -> insertSome(sql, batch.getId(), left));
                BatchTables.audit(sql, caller, Audit.Action.BATCH_STARTED, batch, Texts.count(count, "row"));
                return count;
            });
        }
        runner.wake(batch.getId());
        return batches.get(caller, batch.getId());
    }

    private static int insertSome(DSLContext transaction, UUID batch, Iterator<Input> rows) {
        List<Integer> numbers = new ArrayList<>();
        List<String> inputs = new ArrayList<>();
        for (long size = 0;
                rows.hasNext() && numbers.size() < STORED_AT_A_TIME && size < 1 << 20;
                size += inputs.getLast().length()) {
            Input row = rows.next();
            numbers.add(row.number());
            inputs.add(Json.text(row));
        }
        return transaction.execute(
                "insert into batch_rows (batch_id, number, input) select {0}, number, input::json from unnest({1}, {2}) given(number, input)",
                DSL.val(batch), DSL.val(numbers.toArray(Integer[]::new)), DSL.val(inputs.toArray(String[]::new)));
    }
}
