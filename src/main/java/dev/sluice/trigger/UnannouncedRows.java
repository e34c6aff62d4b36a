package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.UNANNOUNCED_CHANGES;

import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.server.Database;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What is stored of one save in a connected database until its triggers' runs are queued. */
record UnannouncedRows(DSLContext sql, UUID save) {
    /**
     * Some of its changes. This is a stored format.
     *
     * @param revision of the catalog, whose names the changes have
     */
    record Changes(long revision, List<Change> changes, ChangeListener.@Nullable Cause cause) {}

    /** @param receipt null once the save is known to be committed */
    record Part(int number, ExternalTransaction.@Nullable Receipt receipt, Changes content) {}

    /** By database, the oldest first. */
    static Map<String, List<UUID>> due(DSLContext sql) {
        return sql.selectDistinct(UNANNOUNCED_CHANGES.DATABASE, UNANNOUNCED_CHANGES.SAVE_ID)
                .from(UNANNOUNCED_CHANGES)
                .where(UNANNOUNCED_CHANGES.DUE_AT.le(after(Duration.ZERO)))
                .orderBy(UNANNOUNCED_CHANGES.SAVE_ID)
                .fetchGroups(UNANNOUNCED_CHANGES.DATABASE, UNANNOUNCED_CHANGES.SAVE_ID);
    }

    private static OffsetDateTime after(Duration wait) {
        return OffsetDateTime.now(ZoneOffset.UTC).plus(wait);
    }

    private Condition isOwn() {
        return UNANNOUNCED_CHANGES.SAVE_ID.eq(save);
    }

    void add(int number, ExternalTransaction.Receipt receipt, Changes content, Duration dueIn) {
        sql.insertInto(UNANNOUNCED_CHANGES)
                .set(UNANNOUNCED_CHANGES.SAVE_ID, save)
                .set(UNANNOUNCED_CHANGES.PART, number)
                .set(UNANNOUNCED_CHANGES.DUE_AT, after(dueIn))
                .set(UNANNOUNCED_CHANGES.RECEIPT, Database.json(receipt))
                .set(UNANNOUNCED_CHANGES.DATABASE, receipt.database())
                .set(UNANNOUNCED_CHANGES.CONTENT, Json.bytes(content))
                .execute();
    }

    Optional<Part> first() {
        var first = DSL.selectFrom(UNANNOUNCED_CHANGES)
                .where(isOwn())
                .orderBy(UNANNOUNCED_CHANGES.PART)
                .limit(1);
        List<Part> found = SizedReads.fetch(
                sql,
                first,
                row -> new Part(
                        row.getPart(),
                        row.getReceipt() == null
                                ? null
                                : Json.MAPPER.treeToValue(
                                        Database.json(row.getReceipt()), ExternalTransaction.Receipt.class),
                        Json.read(row.getContent(), Changes.class)));
        return found.stream().findFirst();
    }

    void makeDueIn(Duration wait) {
        sql.update(UNANNOUNCED_CHANGES)
                .set(UNANNOUNCED_CHANGES.DUE_AT, after(wait))
                .where(isOwn())
                .execute();
    }

    void markCommitted() {
        sql.update(UNANNOUNCED_CHANGES)
                .setNull(UNANNOUNCED_CHANGES.RECEIPT)
                .where(isOwn())
                .execute();
    }

    /** False if someone else has removed it. */
    boolean remove(Part part) {
        return sql.deleteFrom(UNANNOUNCED_CHANGES)
                        .where(isOwn(), UNANNOUNCED_CHANGES.PART.eq(part.number()))
                        .execute()
                > 0;
    }

    /** The server that saves may know better by now. */
    void removeUnlessCommitted() {
        sql.deleteFrom(UNANNOUNCED_CHANGES)
                .where(isOwn(), UNANNOUNCED_CHANGES.RECEIPT.isNotNull())
                .execute();
    }

    void removeAll() {
        sql.deleteFrom(UNANNOUNCED_CHANGES).where(isOwn()).execute();
    }
}
