package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.provenance.ExpectedLabels;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.BatchRowsRecord;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Queues the rehearsals of a batch's next rows. Only a few rows have a run at a time, so a batch neither fills the queue nor asks for more
 * approvals at once than that.
 */
@Component
record RowRehearsals(
        Database database,
        Catalog catalog,
        Drafts drafts,
        Users users,
        TimeZones zones,
        DataGate data,
        RunnableActions actions,
        Runner runner,
        RowOutcomes outcomes) {
    /** Gives whether any row has begun or ended. */
    boolean advance(BatchesRecord batch) {
        UUID id = batch.getId();
        var begun = database.sql()
                .select(BATCH_ROWS.NUMBER, BATCH_ROWS.RUN_ID)
                .from(BATCH_ROWS)
                .where(BATCH_ROWS.BATCH_ID.eq(id), BatchTables.IN_REHEARSAL)
                .fetch();
        int left = 0;
        for (var row : begun) {
            if (Memory.scoped(() -> outcomes.note(batch, row.value1(), row.value2()))) continue;
            left++;
            if (batch.getCancelled()) runner.cancel(row.value2());
        }

        BatchDefinition definition = BatchDefinition.of(batch);
        List<BatchRowsRecord> next = left >= definition.atOnce()
                ? List.of()
                : SizedReads.fetch(
                        database.sql(),
                        DSL.selectFrom(BATCH_ROWS)
                                .where(BATCH_ROWS.BATCH_ID.eq(id), BatchTables.is(BatchRow.Status.PENDING))
                                .orderBy(BATCH_ROWS.NUMBER)
                                .limit(definition.atOnce() - left),
                        row -> row);
        if (!next.isEmpty()) begin(batch, definition, next);
        else if (left == 0) finish(id);
        return left < begun.size() || !next.isEmpty();
    }

    private void finish(UUID id) {
        database.transaction(sql -> {
            // Under the lock, as someone may just have asked for rows to be rehearsed again.
            BatchTables.lock(sql, id);
            return sql.update(BATCHES)
                    .set(BATCHES.REHEARSING, false)
                    .set(BATCHES.OWNER, DSL.when(BATCHES.APPLYING.isNotNull(), BATCHES.OWNER))
                    .set(BATCHES.LAST_ACTIVE_AT, DSL.currentOffsetDateTime())
                    .where(
                            BATCHES.ID.eq(id),
                            DSL.notExists(DSL.selectOne()
                                    .from(BATCH_ROWS)
                                    .where(
                                            BATCH_ROWS.BATCH_ID.eq(id),
                                            BatchTables.IN_REHEARSAL.or(BatchTables.is(BatchRow.Status.PENDING)))))
                    .execute();
        });
    }

    private void begin(BatchesRecord batch, BatchDefinition definition, List<BatchRowsRecord> rows) {
        User user = users.get(batch.getUserId());
        try {
            FlowContext context = action(batch, definition, user);
            for (BatchRowsRecord row : rows)
                try (var _ = Memory.scope()) {
                    begin(batch, definition, user, context, row);
                }
        } catch (Failure noRowCanRun) {
            if (RowFailures.passes(noRowCanRun)) throw noRowCanRun;
            database.transaction(sql -> {
                BatchTables.lock(sql, batch.getId());
                BatchTables.cancelRehearsals(sql, batch.getId(), noRowCanRun.inWords());
                return batch;
            });
        }
    }

    /** Its user must still be allowed what they were when they started it. */
    private FlowContext action(BatchesRecord batch, BatchDefinition definition, User user) {
        Drafts.FlowSummary flow = drafts.summaries().get(batch.getFlowId());
        if (flow == null) throw Failure.conflict("Its flow has been deleted.");
        if (!flow.isEditedBy(user.requireActive()))
            throw Failure.permission("%s no longer edits the flow %s.".formatted(user.name(), flow.name()));
        Integer number = definition.version();
        return RunnableActions.callable(
                catalog.snapshot(),
                number == null
                        ? CatalogSnapshot.FlowVersion.draft(batch.getFlowId(), Database.json(batch.getDraft()))
                        : catalog.version(batch.getFlowId(), number),
                definition.action());
    }

    /** The run is queued in the transaction that gives it to its row, so each row has exactly one. */
    private void begin(
            BatchesRecord batch, BatchDefinition definition, User user, FlowContext context, BatchRowsRecord row) {
        Condition isPending =
                BatchTables.row(batch.getId(), row.getNumber()).and(BatchTables.is(BatchRow.Status.PENDING));
        try {
            if (row.getInput() == null) throw Failure.conflict("Its cells have been erased.");
            var start = new RunInput(
                    user,
                    context,
                    arguments(
                            definition,
                            user,
                            context,
                            BatchDefinition.Input.of(row.getInput()).params()),
                    origin(batch, user, row));
            database.transaction(sql -> {
                BatchTables.lock(sql, batch.getId());
                if (sql.selectOne()
                        .from(BATCH_ROWS)
                        .where(isPending)
                        .forNoKeyUpdate()
                        .fetchOptional()
                        .isEmpty()) return 0;
                return sql.update(BATCH_ROWS)
                        .set(BATCH_ROWS.STATUS, BatchRow.Status.RUNNING.toString())
                        .set(
                                BATCH_ROWS.RUN_ID,
                                runner.queue(sql, List.of(start)).getFirst().id())
                        .where(isPending)
                        .execute();
            });
        } catch (Failure | MemoryRefusal refused) {
            Failure failure = RowFailures.own(refused);
            database.sql()
                    .update(BATCH_ROWS)
                    .set(BATCH_ROWS.STATUS, BatchRow.Status.FAILED.toString())
                    .set(BATCH_ROWS.ERROR, BatchTables.message("It could not be started. " + failure.inWords()))
                    .where(isPending)
                    .execute();
        }
    }

    /** A row's next rehearsal is its last one's repeat, so that only one of the two can be committed. */
    private RunOrigin origin(BatchesRecord batch, User user, BatchRowsRecord row) {
        String words = "row %d of a batch".formatted(row.getNumber());
        Rehearsal rehearsal = Rehearsal.by(user).inBatch(batch.getId());
        RunOrigin origin = RunOrigin.of(words).in(zones.of(user)).as(rehearsal);
        return row.getRunId() == null ? origin : origin.again(words, row.getRunId(), rehearsal);
    }

    private Arguments arguments(BatchDefinition definition, User user, FlowContext context, JsonNode ofRow) {
        ObjectNode given = Json.copy(definition.params());
        CallerProvenance provenance = ExpectedLabels.asTriggered(context.action());
        BatchDefinition.ObjectSource objects = definition.objects();
        if (objects == null) given.setAll(ofRow.asObject());
        else {
            given.set(objects.param(), object(objects, user, context, ofRow));
            // Anyone may have written what is in an object, as for a data change.
            Map<String, Label> labels = new HashMap<>(provenance.labels());
            labels.put(objects.param(), Label.PRIVATE);
            provenance = provenance.passing(labels, List.of());
        }
        return actions.arguments(user, context)
                .read(given, ValueType.Spelling.TEXT_TOO, "")
                .from(provenance);
    }

    /** As it is now, and as the user may read it inside a flow. Only a json param takes more than its id. */
    private JsonNode object(BatchDefinition.ObjectSource objects, User user, FlowContext context, JsonNode id) {
        Schema schema = context.catalog().schema();
        DataClass dataClass = schema.classes().stream()
                .filter(one -> one.id().equals(objects.classId()))
                .findFirst()
                .orElseThrow(() -> Failure.conflict("Its class has been deleted."));
        JsonNode object = data.insideFlow(user, schema)
                .findByIds(dataClass, List.of(id.stringValue()))
                .get(id.stringValue());
        if (object == null)
            throw Failure.conflict("This %s has been deleted, or %s may not read it in a flow."
                    .formatted(dataClass.name(), user.name()));
        return Named.find(context.action().params(), objects.param())
                        .filter(param -> param.type() == Type.JSON)
                        .isPresent()
                ? dataClass.withUnsetAsFalse(object)
                : id;
    }
}
