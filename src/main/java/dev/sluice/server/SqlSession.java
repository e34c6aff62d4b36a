package dev.sluice.server;

import static java.util.Objects.requireNonNullElse;

import java.util.function.Function;
import org.jooq.DSLContext;

/** A transaction on Sluice's own database, or its pool, for code that passes one on and has no SQL itself. */
public record SqlSession(DSLContext sql) {
    /** Of each statement. */
    public int timeLimitSeconds() {
        int seconds = requireNonNullElse(sql.settings().getQueryTimeout(), 0);
        return seconds == 0 ? Integer.MAX_VALUE : seconds;
    }

    public <T> T inTransaction(Function<SqlSession, T> work) {
        return sql.transactionResult(transaction -> work.apply(new SqlSession(transaction.dsl())));
    }
}
