package dev.sluice.run;

import static dev.sluice.store.jooq.Tables.IDEMPOTENCY_KEYS;
import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A caller's name for a run, so that asking again gets that run and not another. It lasts as long as the run is kept. */
public final class IdempotencyKey {
    private static final int MAX_LENGTH = 1_000;

    private final byte[] hash;

    private IdempotencyKey(byte[] hash) {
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
        return key.isBlank() ? null : new IdempotencyKey(DigestUtils.sha256(Json.bytes(List.of(key, whose))));
    }

    Optional<Run> run(DSLContext sql) {
        return sql.selectFrom(RUNS)
                .where(RUNS.ID.eq(DSL.select(IDEMPOTENCY_KEYS.RUN_ID)
                        .from(IDEMPOTENCY_KEYS)
                        .where(IDEMPOTENCY_KEYS.HASH.eq(hash))))
                .fetchOptional(Runs::summary);
    }

    /** Throws {@code conflict} if another run has it, having waited for that one's transaction. */
    void take(DSLContext transaction, UUID run) {
        if (transaction
                        .insertInto(IDEMPOTENCY_KEYS)
                        .values(hash, run)
                        .onConflictDoNothing()
                        .execute()
                == 0) throw Failure.conflict("Another run has this idempotency key.");
    }
}
