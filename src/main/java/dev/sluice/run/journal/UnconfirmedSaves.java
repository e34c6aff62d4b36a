package dev.sluice.run.journal;

import static dev.sluice.server.jooq.Tables.UNCONFIRMED_SAVES;

import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * A run's saves in connected databases whose outcome its journal doesn't have yet. Two databases can't commit together, so each is noted before its
 * commit there, and deleted together with the journal entry that follows.
 */
public record UnconfirmedSaves(DSLContext sql, UUID run) {
    public record Save(String step, Instant at, ExternalTransaction.Receipt receipt, byte[] content) {}

    /** False if that step has one for that database already. */
    public boolean add(String step, ExternalTransaction.Receipt receipt, byte[] content) {
        return sql.insertInto(UNCONFIRMED_SAVES)
                        .set(UNCONFIRMED_SAVES.RUN_ID, run)
                        .set(UNCONFIRMED_SAVES.STEP, step)
                        .set(UNCONFIRMED_SAVES.DATABASE, receipt.database())
                        .set(UNCONFIRMED_SAVES.RECEIPT, Database.json(receipt))
                        .set(UNCONFIRMED_SAVES.CONTENT, content)
                        .onConflictDoNothing()
                        .execute()
                > 0;
    }

    public List<Save> all() {
        return SizedReads.fetch(
                sql,
                DSL.selectFrom(UNCONFIRMED_SAVES).where(UNCONFIRMED_SAVES.RUN_ID.eq(run)),
                row -> new Save(
                        row.getStep(),
                        row.getAt().toInstant(),
                        Json.MAPPER.treeToValue(Database.json(row.getReceipt()), ExternalTransaction.Receipt.class),
                        row.getContent()));
    }

    /** False if someone else has removed it. */
    public boolean remove(String step, ExternalTransaction.Receipt receipt) {
        return sql.deleteFrom(UNCONFIRMED_SAVES)
                        .where(
                                UNCONFIRMED_SAVES.RUN_ID.eq(run),
                                UNCONFIRMED_SAVES.STEP.eq(step),
                                UNCONFIRMED_SAVES.DATABASE.eq(receipt.database()))
                        .and("{0}::jsonb = {1}::jsonb", UNCONFIRMED_SAVES.RECEIPT, DSL.val(Database.json(receipt)))
                        .execute()
                > 0;
    }

    static void forget(DSLContext transaction, UUID[] runs) {
        transaction
                .deleteFrom(UNCONFIRMED_SAVES)
                .where(UNCONFIRMED_SAVES.RUN_ID.eq(DSL.any(runs)))
                .execute();
    }
}
