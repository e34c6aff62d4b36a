package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.IDEMPOTENCY_KEYS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.cfg.JsonNodeFeature;

/** A caller's name for a run, so that asking again gets that run and not another. It lasts as long as the run is kept. */
public final class IdempotencyKey {
    private static final int MAX_LENGTH = 1_000;
    private static final Condition HAS_FAILED = RUNS.STATUS.eq(Run.Status.FAILED.toString());

    private final byte[] hash;
    private final byte @Nullable [] request;
    private final boolean outlastsFailure;

    private IdempotencyKey(byte[] hash, byte @Nullable [] request, boolean outlastsFailure) {
        this.outlastsFailure = outlastsFailure;
        this.request = request;
        this.hash = hash;
    }

    /**
     * An empty key is none.
     *
     * @param whose the same key from someone else is another key
     */
    public static @Nullable IdempotencyKey of(String key, Object... whose) {
        if (key.length() > MAX_LENGTH)
            throw Failure.validation(
                    "An idempotency key can be at most %s.".formatted(Texts.count(MAX_LENGTH, "character")));
        return key.isBlank()
                ? null
                : new IdempotencyKey(DigestUtils.sha256(Json.bytes(List.of(key, whose))), null, true);
    }

    /** @param request all that was asked for. The same key with another request is refused, as it would get an answer that is not its own */
    public static @Nullable IdempotencyKey forRequest(Supplier<Object> request, String key, Object... whose) {
        IdempotencyKey plain = of(key, whose);
        return plain == null
                ? null
                : new IdempotencyKey(
                        plain.hash,
                        DigestUtils.sha256(Json.MAPPER
                                .writer()
                                .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                                .writeValueAsBytes(Json.of(List.of(key, request.get())))),
                        true);
    }

    /** For a sender who sends an event again both when the answer is late and when it is an error. After a failure it gets a new run. */
    public static @Nullable IdempotencyKey untilFailure(String key, Object... whose) {
        IdempotencyKey plain = of(key, whose);
        return plain == null ? null : new IdempotencyKey(plain.hash, null, false);
    }

    /** Lets a failed run be either run again or continued, once. */
    public static IdempotencyKey toRunAgain(UUID failed) {
        return requireNonNull(of(failed.toString(), "again"));
    }

    /** Whoever repeats the failed run's request gets the run that continues it, and starts no third. */
    public static void handOver(DSLContext transaction, UUID failed, UUID next) {
        transaction
                .update(IDEMPOTENCY_KEYS)
                .set(IDEMPOTENCY_KEYS.RUN_ID, next)
                .where(IDEMPOTENCY_KEYS.RUN_ID.eq(failed))
                .execute();
        toRunAgain(failed).take(transaction, next);
    }

    /** The run that has it, if one has. */
    public Optional<Run> run(DSLContext sql) {
        return sql.select(RUNS, IDEMPOTENCY_KEYS.REQUEST)
                .from(IDEMPOTENCY_KEYS)
                .join(RUNS)
                .on(RUNS.ID.eq(IDEMPOTENCY_KEYS.RUN_ID))
                .where(IDEMPOTENCY_KEYS.HASH.eq(hash), outlastsFailure ? DSL.noCondition() : DSL.not(HAS_FAILED))
                .fetchOptional()
                .map(row -> {
                    if (request != null && row.value2() != null && !Arrays.equals(request, row.value2()))
                        throw Failure.validation(
                                "This Idempotency-Key was used for another request, so nothing was started. Give each request a key of its own.");
                    return RunRows.summary(row.value1());
                });
    }

    /** Throws {@code conflict} if another run has it, having waited for that one's transaction. */
    void take(DSLContext transaction, UUID run) {
        // The new run makes the failed one's call, which must then not be continued as well.
        if (!outlastsFailure)
            transaction
                    .deleteFrom(IDEMPOTENCY_KEYS)
                    .where(IDEMPOTENCY_KEYS.HASH.eq(hash))
                    .andExists(DSL.selectOne().from(RUNS).where(RUNS.ID.eq(IDEMPOTENCY_KEYS.RUN_ID), HAS_FAILED))
                    .returning(IDEMPOTENCY_KEYS.RUN_ID)
                    .fetch()
                    .forEach(failed -> toRunAgain(failed.getRunId()).take(transaction, run));
        if (transaction
                        .insertInto(IDEMPOTENCY_KEYS)
                        .values(hash, run, request)
                        .onConflictDoNothing()
                        .execute()
                == 0) throw Failure.conflict("Another run has this idempotency key.");
    }
}
