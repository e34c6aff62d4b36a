package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.UNCONFIRMED_SAVES;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Drafts;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** The batches that a caller may work with: as for their rehearsals, an admin all, and an editor of a flow their own. */
@Service
public class Batches {
    private static final Condition RETRYABLE = DSL.and(
            BatchTables.OPEN,
            BATCH_ROWS.INPUT.isNotNull(),
            BatchTables.is(BatchRow.Status.FAILED, BatchRow.Status.CANCELLED).or(BATCH_ROWS.CONFLICT.isNotNull()),
            // Part of its commit may be in a connected database, and only committing that same rehearsal leaves the
            // part out.
            DSL.notExists(
                    DSL.selectOne().from(UNCONFIRMED_SAVES).where(UNCONFIRMED_SAVES.RUN_ID.eq(BATCH_ROWS.RUN_ID))));

    private final Database database;
    private final Drafts drafts;
    private final Users users;
    private final BatchFlows batchFlows;
    private final BatchRunner runner;

    Batches(Database database, Drafts drafts, Users users, BatchFlows batchFlows, BatchRunner runner) {
        this.batchFlows = batchFlows;
        this.database = database;
        this.drafts = drafts;
        this.users = users;
        this.runner = runner;
    }

    /** Newest first. */
    public Page<Batch> list(User caller, @Nullable String after, int limit) {
        List<UUID> ids = database.sql()
                .select(BATCHES.ID)
                .from(BATCHES)
                .where(visibleTo(caller), after == null ? DSL.noCondition() : BATCHES.ID.lt(Page.id(after)))
                .orderBy(BATCHES.ID.desc())
                .limit(limit + 1)
                .fetch(BATCHES.ID);
        Page<UUID> page = Page.of(ids, limit, UUID::toString);
        Map<UUID, Drafts.FlowSummary> flows = drafts.summaries();
        return new Page<>(
                page.items().stream()
                        .flatMap(id -> Memory.scoped(() -> describe(id, flows)).stream())
                        .toList(),
                page.next());
    }

    public Batch get(User caller, UUID id) {
        requireVisible(caller, id);
        return describe(id, drafts.summaries()).orElseThrow(() -> Failure.notFound("batch", id));
    }

    void requireVisible(User caller, UUID id) {
        if (!database.sql().fetchExists(BATCHES, BATCHES.ID.eq(id), visibleTo(caller)))
            throw Failure.notFound("batch", id);
    }

    BatchesRecord open(User caller, UUID id) {
        return database.sql()
                .fetchOptional(BATCHES, BATCHES.ID.eq(id), visibleTo(caller))
                .orElseThrow(() -> Failure.notFound("batch", id));
    }

    private Condition visibleTo(User caller) {
        return caller.isAdmin()
                ? DSL.noCondition()
                : BATCHES.USER_ID
                        .eq(caller.id())
                        .and(BATCHES.FLOW_ID.in(drafts.flowsWhere(flow -> flow.isEditedBy(caller))));
    }

    /** The batch is read before its rows, so one that is said to be at rest has its final numbers. */
    private Optional<Batch> describe(UUID id, Map<UUID, Drafts.FlowSummary> flows) {
        return database.sql()
                .fetchOptional(BATCHES, BATCHES.ID.eq(id))
                .map(batch -> describe(batch, flows.get(batch.getFlowId())));
    }

    private Batch describe(BatchesRecord batch, Drafts.@Nullable FlowSummary flow) {
        Field<Integer> count = DSL.count().as("count");
        Field<Integer> ticked = DSL.count().filterWhere(BATCH_ROWS.TICKED).as("ticked");
        Field<Integer> conflicts = DSL.count(BATCH_ROWS.CONFLICT).as("conflicts");
        Field<Integer> retryable = DSL.count().filterWhere(RETRYABLE).as("retryable");
        Field<Integer> toApply = DSL.count().filterWhere(BATCH_ROWS.TO_APPLY).as("to_apply");
        Field<BigDecimal> heldBack = DSL.sum(BATCH_ROWS.HELD_BACK).as("held_back");
        Field<BigDecimal> startedRuns = DSL.sum(BATCH_ROWS.STARTED_RUNS).as("started_runs");
        Condition its = BATCH_ROWS.BATCH_ID.eq(batch.getId());
        var groups = database.sql()
                .select(BATCH_ROWS.STATUS, count, ticked, conflicts, retryable, toApply, heldBack, startedRuns)
                .from(BATCH_ROWS)
                .where(its)
                .groupBy(BATCH_ROWS.STATUS)
                .orderBy(BATCH_ROWS.STATUS)
                .fetch();
        ToIntFunction<Field<? extends Number>> total = field ->
                groups.stream().mapToInt(group -> group.get(field).intValue()).sum();

        BatchDefinition definition = BatchDefinition.of(batch);
        int applying = batch.getApplyingRows();
        return new Batch(
                batch.getId(),
                flow == null ? definition.flow() : flow.name(),
                definition.action(),
                definition.version(),
                users.get(batch.getUserId()).name(),
                definition.source(),
                definition.columns().stream().map(BatchDefinition.Column::name).toList(),
                Ids.timeOf(batch.getId()),
                status(batch),
                batch.getStopped(),
                total.applyAsInt(count),
                groups.stream()
                        .filter(group -> BatchRow.Status.of(group.value1()).hasEnded())
                        .mapToInt(group -> group.get(count))
                        .sum(),
                groups.intoMap(BATCH_ROWS.STATUS, count),
                total.applyAsInt(ticked),
                total.applyAsInt(conflicts),
                total.applyAsInt(retryable),
                total.applyAsInt(heldBack),
                total.applyAsInt(startedRuns),
                BatchTables.usage(database.sql(), its).plus(BatchTables.earlierUsage(batch)),
                batch.getApplying() == null
                        ? null
                        : new Batch.Progress(Math.max(0, applying - total.applyAsInt(toApply)), applying));
    }

    static Batch.Status status(BatchesRecord batch) {
        if (batch.getApplying() != null)
            return Batch.Status.valueOf(batch.getApplying().toUpperCase(Locale.ROOT));
        if (batch.getRehearsing()) return Batch.Status.REHEARSING;
        return batch.getCancelled() ? Batch.Status.CANCELLED : Batch.Status.DONE;
    }

    /** Stops the commit or the undo that is under way, or else the rehearsals. What has been done stays. */
    public Batch cancel(User caller, UUID id) {
        return change(caller, id, (sql, batch) -> {
            if (batch.getApplying() != null) BatchTables.endApplying(sql, id, null);
            else if (batch.getRehearsing() && !batch.getCancelled()) BatchTables.cancelRehearsals(sql, id, null);
            else return;
            BatchTables.audit(sql, caller, Audit.Action.BATCH_CANCELLED, batch, "while " + status(batch));
        });
    }

    /** Rehearses the rows that failed, were cancelled or could not be committed once more, on the data as it is now. */
    public Batch retry(User caller, UUID id) {
        BatchesRecord stored = open(caller, id);
        try {
            var _ = batchFlows.action(stored, BatchDefinition.of(stored), users.get(stored.getUserId()));
        } catch (Failure refused) {
            // It is about the batch's user, who may not be the caller.
            throw RowFailures.passes(refused)
                    ? refused
                    : Failure.conflict("No row can be rehearsed again. " + refused.inWords());
        }

        return change(caller, id, (sql, batch) -> {
            if (batch.getApplying() != null || (batch.getRehearsing() && batch.getCancelled()))
                throw stillAtWork(batch);
            Condition again = BATCH_ROWS.BATCH_ID.eq(id).and(RETRYABLE);

            int rows = sql.update(BATCH_ROWS)
                    .set(BATCH_ROWS.STATUS, BatchRow.Status.PENDING.toString())
                    .set(BATCH_ROWS.CHANGES, 0)
                    .set(BATCH_ROWS.HELD_BACK, 0)
                    .set(BATCH_ROWS.STARTED_RUNS, 0)
                    .setNull(BATCH_ROWS.ERROR)
                    .setNull(BATCH_ROWS.CONFLICT)
                    .set(BATCH_ROWS.TICKED, false)
                    .where(again)
                    .execute();
            if (rows == 0) return;
            sql.update(BATCHES)
                    .set(BATCHES.REHEARSING, true)
                    .set(BATCHES.CANCELLED, false)
                    .setNull(BATCHES.STOPPED)
                    .where(BATCHES.ID.eq(id))
                    .execute();
            BatchTables.audit(sql, caller, Audit.Action.BATCH_RETRIED, batch, Texts.count(rows, "row"));
        });
    }

    /** Its runs stay, and so does what has been committed. */
    public void delete(User caller, UUID id) {
        requireVisible(caller, id);
        database.transaction(sql -> {
            BatchesRecord batch = BatchTables.lock(sql, id);
            if (status(batch).isUnderWay()) throw stillAtWork(batch);
            BatchTables.audit(
                    sql,
                    caller,
                    Audit.Action.BATCH_DELETED,
                    batch,
                    BatchDefinition.of(batch).objects() == null ? "of a sheet" : "of a class");
            return sql.deleteFrom(BATCHES).where(BATCHES.ID.eq(id)).execute();
        });
    }

    /** Makes the change while the batch is locked, and has it take effect at once. */
    Batch change(User caller, UUID id, BiConsumer<DSLContext, BatchesRecord> change) {
        requireVisible(caller, id);
        database.transaction(sql -> {
            change.accept(sql, BatchTables.lock(sql, id));
            return id;
        });
        runner.wake(id);
        return get(caller, id);
    }

    static Failure stillAtWork(BatchesRecord batch) {
        return Failure.conflict(
                "This batch is still %s. Stop it, or wait until it has finished.".formatted(status(batch)));
    }
}
