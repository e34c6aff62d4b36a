package dev.sluice.server;

import java.util.function.Function;
import org.jooq.DSLContext;

/** A transaction on Sluice's own database, or its pool, for code that passes one on and has no SQL itself. */
public record SqlSession(DSLContext sql) {
    public <T> T inTransaction(Function<SqlSession, T> work) {
        return sql.transactionResult(transaction -> work.apply(new SqlSession(transaction.dsl())));
    }
}
