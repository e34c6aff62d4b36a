package dev.sluice.run.waiting;

import static dev.sluice.server.jooq.Tables.CALLBACKS;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.CallbacksRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;

/** The one-time addresses that runs have given out, and the requests that came there. */
public record CallbackStore(DSLContext sql) {
    public static final String PATH = "/callbacks/";

    /** An address that still takes a request. */
    public record Open(UUID id, UUID run, boolean takesGet) {}

    public void add(UUID id, UUID run, String token, Instant until, boolean takesGet) {
        sql.executeInsert(new CallbacksRecord(
                id, run, DigestUtils.sha256(token), takesGet, until.atOffset(ZoneOffset.UTC), null, false, false));
    }

    /** Throws why that address takes no request, if it doesn't. */
    public Open require(String token) {
        return require(CALLBACKS.HASH.eq(DigestUtils.sha256(token)));
    }

    private Open require(Condition which) {
        Field<Boolean> isUsed = DSL.field(CALLBACKS.REQUEST.isNotNull());
        Field<Boolean> isAwaited = DSL.field(isWaiting());
        var row = sql.select(CALLBACKS.ID, CALLBACKS.RUN_ID, CALLBACKS.TAKES_GET, isUsed, isAwaited)
                .from(CALLBACKS)
                .where(which)
                .fetchOptional()
                .orElseThrow(() -> new Failure(Failure.NOT_FOUND, "There is no such callback."));
        if (row.get(isUsed)) throw Failure.conflict("This address takes one request, and has had it.");
        if (!row.get(isAwaited)) throw new Failure(Failure.GONE, "Nothing waits at this address any more.");
        return new Open(row.value1(), row.value2(), row.value3());
    }

    private static Condition isWaiting() {
        return CALLBACKS
                .CLOSED
                .isFalse()
                .and(CALLBACKS.EXPIRES_AT.gt(OffsetDateTime.now(ZoneOffset.UTC)))
                .andExists(DSL.selectOne()
                        .from(RUNS)
                        .where(RUNS.ID.eq(CALLBACKS.RUN_ID), RUNS.ENDED_AT.isNull(), RUNS.CANCEL_REQUESTED.isFalse()));
    }

    /** In a transaction. Stores the request and wakes its run, or throws like {@link #require(String)}. */
    public void deliver(Open callback, byte[] request) {
        // A server that is letting go of the run either sees this request, or has let go by the time the task is added.
        lockRunOf(callback.id());
        Condition it = CALLBACKS.ID.eq(callback.id());
        Optional<Boolean> isAwaited = sql.update(CALLBACKS)
                .set(CALLBACKS.REQUEST, request)
                .where(it, CALLBACKS.REQUEST.isNull(), isWaiting())
                .returning(CALLBACKS.AWAITED)
                .fetchOptional(CALLBACKS.AWAITED);
        if (isAwaited.isEmpty()) require(it);
        if (isAwaited.orElseThrow()) RunTasks.add(sql, RUNS.ID.eq(callback.run()), Instant.now(), RunTasks.Lane.NORMAL);
    }

    /** Before the callback's own row, by all who change that, as the run's commit goes on to write the run's. */
    private void lockRunOf(UUID id) {
        sql.selectOne()
                .from(RUNS)
                .where(RUNS.ID.eq(DSL.select(CALLBACKS.RUN_ID).from(CALLBACKS).where(CALLBACKS.ID.eq(id))))
                .forNoKeyUpdate()
                .execute();
    }

    public void beginWait(UUID id) {
        lockRunOf(id);
        sql.update(CALLBACKS)
                .set(CALLBACKS.AWAITED, true)
                .where(CALLBACKS.ID.eq(id))
                .execute();
    }

    /** Whether its request has come, or its time is up. */
    public boolean isOver(UUID id) {
        return sql.fetchExists(
                CALLBACKS,
                CALLBACKS.ID.eq(id),
                CALLBACKS.REQUEST.isNotNull().or(CALLBACKS.EXPIRES_AT.le(OffsetDateTime.now(ZoneOffset.UTC))));
    }

    /** No request can come after this. */
    public int close(UUID id) {
        lockRunOf(id);
        return sql.update(CALLBACKS)
                .set(CALLBACKS.CLOSED, true)
                .where(CALLBACKS.ID.eq(id))
                .execute();
    }

    public Optional<JsonNode> request(UUID id) {
        return SizedReads.fetch(
                        sql,
                        DSL.selectFrom(CALLBACKS).where(CALLBACKS.ID.eq(id), CALLBACKS.REQUEST.isNotNull()),
                        row -> Json.read(row.getRequest(), JsonNode.class))
                .stream()
                .findFirst();
    }

    /** Whether a request has come that the run waits for and has not seen. */
    public boolean hasUnreadFor(UUID run) {
        return sql.fetchExists(
                CALLBACKS,
                CALLBACKS.RUN_ID.eq(run),
                CALLBACKS.AWAITED.isTrue(),
                CALLBACKS.REQUEST.isNotNull(),
                CALLBACKS.CLOSED.isFalse());
    }
}
