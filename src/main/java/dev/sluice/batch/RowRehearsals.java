package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.provenance.CallerProvenance;
import dev.sluice.flow.provenance.ExpectedLabels;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.model.Usage;
import dev.sluice.rehearsal.RunChanges;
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
        BatchFlows flows,
        Users users,
        TimeZones zones,
        DataGate data,
        RunnableActions actions,
        Runner runner,
        RunChanges changes,
        RowOutcomes outcomes) {
    private static final int FOLLOWED_AT_A_TIME = 32;

    /** Gives whether any row has begun or ended. */
    boolean advance(BatchesRecord batch, RowTries tries) {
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

        boolean hasMoved = followStartedRuns(batch) || left < begun.size();

        BatchDefinition definition = BatchDefinition.of(batch);
        List<BatchRowsRecord> next = left >= definition.atOnce() || !tries.isDue()
                ? List.of()
                : SizedReads.fetch(
                        database.sql(),
                        DSL.selectFrom(BATCH_ROWS)
                                .where(
                                        BATCH_ROWS.BATCH_ID.eq(id),
                                        BatchTables.is(BatchRow.Status.PENDING),
                                        DSL.not(BatchTables.FOLLOWED))
                                .orderBy(BATCH_ROWS.NUMBER)
                                .limit(definition.atOnce() - left),
                        row -> row);
        if (!next.isEmpty()) begin(batch, definition, next, tries);
        else if (left == 0) finish(id);
        return hasMoved || !next.isEmpty();
    }

    /**
     * Counts and cancels the runs that ended rows have left under way. Those may wait for days, so their rows keep no place, and are looked
     * at in turn. Gives whether to go on at once.
     */
    private boolean followStartedRuns(BatchesRecord batch) {
        var rows = database.sql()
                .select(BATCH_ROWS.NUMBER, BATCH_ROWS.RUN_ID, BATCH_ROWS.STATUS)
                .from(BATCH_ROWS)
                .where(BATCH_ROWS.BATCH_ID.eq(batch.getId()), BatchTables.FOLLOWED)
                .orderBy(BATCH_ROWS.FOLLOWED_AT)
                .limit(FOLLOWED_AT_A_TIME)
                .fetch();
        boolean hasMoved = batch.getCancelled() && rows.size() == FOLLOWED_AT_A_TIME;
        for (var row : rows) {
            List<UUID> underWay = outcomes.follow(batch.getId(), row.value1(), row.value2());
            hasMoved |= underWay.isEmpty();
            // A row that is rehearsed again starts them anew.
            if (batch.getCancelled() || BatchRow.Status.of(row.value3()) == BatchRow.Status.PENDING)
                underWay.forEach(runner::cancel);
        }
        return hasMoved;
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
                                            BatchTables.IN_REHEARSAL.or(BatchTables.is(BatchRow.Status.PENDING)))),
                            DSL.notExists(DSL.selectOne()
                                    .from(BATCH_ROWS)
                                    .where(BATCH_ROWS.BATCH_ID.eq(id), BatchTables.FOLLOWED)))
                    .execute();
        });
    }

    private void begin(BatchesRecord batch, BatchDefinition definition, List<BatchRowsRecord> rows, RowTries tries) {
        User user = users.get(batch.getUserId());
        try {
            FlowContext context = flows.action(batch, definition, user);
            for (BatchRowsRecord row : rows)
                try (var _ = Memory.scope()) {
                    begin(batch, definition, user, context, row);
                } catch (Failure | MemoryRefusal refused) {
                    if (tries.putOff(row.getNumber(), refused)) return;
                    fail(row, RowFailures.own(refused));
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

    /** The run is queued in the transaction that gives it to its row, so each row has exactly one. */
    private void begin(
            BatchesRecord batch, BatchDefinition definition, User user, FlowContext context, BatchRowsRecord row) {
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
        UUID earlier = row.getRunId();
        Condition mayBegin = isPending(row).and(BATCH_ROWS.INPUT.isNotNull());
        database.transaction(sql -> {
            BatchesRecord locked = BatchTables.lock(sql, batch.getId());
            // A run is locked before its row, as a commit does it.
            if (earlier != null)
                sql.selectOne()
                        .from(RUNS)
                        .where(RUNS.ID.eq(earlier))
                        .forNoKeyUpdate()
                        .execute();
            if (sql.selectOne()
                    .from(BATCH_ROWS)
                    .where(mayBegin)
                    .forNoKeyUpdate()
                    .fetchOptional()
                    .isEmpty()) return false;

            if (earlier != null)
                sql.update(BATCHES)
                        .set(
                                BATCHES.EARLIER_USAGE,
                                Database.json(BatchTables.earlierUsage(locked).plus(BatchTables.usage(sql, mayBegin))))
                        .where(BATCHES.ID.eq(batch.getId()))
                        .execute();
            RowOutcomes.update(sql, BatchRow.Status.RUNNING, Usage.NONE)
                    .set(
                            BATCH_ROWS.RUN_ID,
                            runner.queue(sql, List.of(start)).getFirst().id())
                    .where(mayBegin)
                    .execute();
            // The batch would not know of its commit, and so could not undo that.
            if (earlier != null) changes.discardReplaced(sql, earlier);
            return true;
        });
    }

    private void fail(BatchRowsRecord row, Failure failure) {
        database.sql()
                .update(BATCH_ROWS)
                .set(BATCH_ROWS.STATUS, BatchRow.Status.FAILED.toString())
                .set(BATCH_ROWS.ERROR, BatchTables.message("It could not be started. " + failure.inWords()))
                .where(isPending(row))
                .execute();
    }

    private static Condition isPending(BatchRowsRecord row) {
        return BatchTables.row(row.getBatchId(), row.getNumber()).and(BatchTables.is(BatchRow.Status.PENDING));
    }

    /** A row's next rehearsal is its last one's repeat, so that they are erased together and no fork of one is committed on top of another. */
    private RunOrigin origin(BatchesRecord batch, User user, BatchRowsRecord row) {
        String words = "row %d of a batch".formatted(row.getNumber());
        Rehearsal rehearsal = Rehearsal.by(user).inBatch(batch.getId());
        RunOrigin origin = RunOrigin.of(words).in(zones.of(user)).as(rehearsal);
        return row.getRunId() == null ? origin : origin.again(words, row.getRunId(), rehearsal);
    }

    private Arguments arguments(BatchDefinition definition, User user, FlowContext context, JsonNode ofRow) {
        ObjectNode given = Json.copy(definition.params());
        BatchDefinition.ObjectSource objects = definition.objects();
        ObjectNode own = objects == null
                ? ofRow.asObject()
                : Json.object().set(objects.param(), object(objects, user, context, ofRow));
        given.setAll(own);

        // Anyone may have written what is in an object or a cell, as for a data change.
        CallerProvenance triggered = ExpectedLabels.asTriggered(context.action());
        Map<String, Label> labels = new HashMap<>(triggered.labels());
        own.propertyNames().forEach(name -> labels.put(name, Label.PRIVATE));
        return actions.arguments(user, context)
                .read(given, ValueType.Spelling.TEXT_TOO, "")
                .from(triggered.passing(labels, List.of()));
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
