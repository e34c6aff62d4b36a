package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.model.Usage;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.math.BigDecimal;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The conditions and statements that several parts of a batch's work share. */
final class BatchTables {
    static final Condition UNDER_WAY = DSL.condition(BATCHES.REHEARSING).or(BATCHES.APPLYING.isNotNull());
    static final Condition IN_REHEARSAL =
            is(BatchRow.Status.RUNNING, BatchRow.Status.WAITING, BatchRow.Status.APPROVAL);
    /** Its rehearsal has ended, but not all the runs that that started. */
    static final Condition FOLLOWED = BATCH_ROWS.FOLLOWED_AT.isNotNull();

    static final Condition OPEN = is(BatchRow.Status.SUCCEEDED, BatchRow.Status.FAILED, BatchRow.Status.CANCELLED);
    static final Condition CAN_BE_TICKED =
            DSL.and(OPEN, BATCH_ROWS.CHANGES.gt(0), BATCH_ROWS.INPUT.isNotNull(), BATCH_ROWS.TO_APPLY.isFalse());
    private static final int MAX_MESSAGE = 2_000;

    private BatchTables() {}

    static Condition is(BatchRow.Status... statuses) {
        return BATCH_ROWS.STATUS.in(
                Stream.of(statuses).map(status -> DSL.inline(status.toString())).toList());
    }

    static Condition of(BatchRow.Selection selection) {
        return switch (selection) {
            case ALL -> DSL.noCondition();
            case TICKED -> BATCH_ROWS.TICKED.isTrue();
            case CHANGING -> BATCH_ROWS.CHANGES.gt(0);
            case FAILED -> is(BatchRow.Status.FAILED);
            case CONFLICT -> BATCH_ROWS.CONFLICT.isNotNull();
            case APPROVAL -> is(BatchRow.Status.APPROVAL);
            case COMMITTED -> is(BatchRow.Status.COMMITTED);
        };
    }

    static Condition row(UUID batch, int number) {
        return BATCH_ROWS.BATCH_ID.eq(batch).and(BATCH_ROWS.NUMBER.eq(number));
    }

    /** Whoever changes what a batch is doing takes this first. */
    static BatchesRecord lock(DSLContext transaction, UUID id) {
        return transaction
                .selectFrom(BATCHES)
                .where(BATCHES.ID.eq(id))
                .forNoKeyUpdate()
                .fetchOptional()
                .orElseThrow(() -> Failure.notFound("batch", id));
    }

    /** Starts no more rows. Those that have begun are cancelled by the batch's server. */
    static void cancelRehearsals(DSLContext transaction, UUID id, @Nullable String why) {
        transaction
                .update(BATCHES)
                .set(BATCHES.CANCELLED, true)
                .set(BATCHES.STOPPED, message(why))
                .where(BATCHES.ID.eq(id))
                .execute();
        transaction
                .update(BATCH_ROWS)
                .set(BATCH_ROWS.STATUS, BatchRow.Status.CANCELLED.toString())
                .where(BATCH_ROWS.BATCH_ID.eq(id), is(BatchRow.Status.PENDING))
                .execute();
    }

    /** Ends a commit or an undo. The rows that it has not come to stay as they are, ticks included. */
    static void endApplying(DSLContext transaction, UUID id, @Nullable String why) {
        transaction
                .update(BATCHES)
                .setNull(BATCHES.APPLYING)
                .setNull(BATCHES.APPLYING_USER)
                .set(BATCHES.APPLYING_ROWS, 0)
                .set(BATCHES.OWNER, DSL.when(BATCHES.REHEARSING, BATCHES.OWNER))
                .set(BATCHES.STOPPED, message(why))
                .set(BATCHES.LAST_ACTIVE_AT, DSL.currentOffsetDateTime())
                .where(BATCHES.ID.eq(id))
                .execute();
        transaction
                .update(BATCH_ROWS)
                .set(BATCH_ROWS.TO_APPLY, false)
                .where(BATCH_ROWS.BATCH_ID.eq(id), DSL.condition(BATCH_ROWS.TO_APPLY))
                .execute();
    }

    static @Nullable String message(@Nullable String text) {
        return text == null ? null : Texts.storable(Texts.shorten(text, MAX_MESSAGE));
    }

    static Usage earlierUsage(BatchesRecord batch) {
        return batch.getEarlierUsage() == null
                ? Usage.NONE
                : Json.MAPPER.readValue(batch.getEarlierUsage().data(), Usage.class);
    }

    static Usage usage(DSLContext sql, Condition rows) {
        return sql.select(sum(BATCH_ROWS.INPUT_TOKENS), sum(BATCH_ROWS.OUTPUT_TOKENS), sum(BATCH_ROWS.COST))
                .from(BATCH_ROWS)
                .where(rows)
                .fetchSingle(sums ->
                        new Usage(sums.value1().longValue(), sums.value2().longValue(), sums.value3()));
    }

    static Field<BigDecimal> sum(Field<? extends Number> field) {
        return DSL.coalesce(DSL.sum(field), BigDecimal.ZERO);
    }

    static void audit(DSLContext transaction, User caller, Audit.Action action, BatchesRecord batch, String detail) {
        BatchDefinition definition = BatchDefinition.of(batch);
        Audit.add(
                transaction,
                caller.name(),
                action,
                batch.getId(),
                "%s / %s: %s".formatted(definition.flow(), definition.action(), detail));
    }
}
