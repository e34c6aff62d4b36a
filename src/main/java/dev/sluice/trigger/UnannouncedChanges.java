package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.UNANNOUNCED_CHANGES;

import dev.sluice.catalog.Catalog;
import dev.sluice.data.Change;
import dev.sluice.data.ChangeListener;
import dev.sluice.data.DataGate;
import dev.sluice.data.ExternalChangeListener;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.data.external.ExternalTransaction.Outcome;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.UnannouncedChangesRecord;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Gives each change in a connected database its triggers' runs once, though two databases can't commit together. The changes are stored before
 * their commit there, and deleted as their runs are queued: by the server that saves or, if that doesn't get so far, by any.
 */
@Component
final class UnannouncedChanges implements ExternalChangeListener {
    private static final Logger LOG = LoggerFactory.getLogger(UnannouncedChanges.class);
    private static final Duration LEFT_TO_SAVER = Duration.ofSeconds(10);
    private static final int PART_SIZE = 1_000;

    /**
     * This is a stored format.
     *
     * @param revision of the catalog, whose names the changes have
     */
    private record Part(long revision, List<Change> changes, ChangeListener.@Nullable Cause cause) {}

    private final Database database;
    private final Catalog catalog;
    private final DataGate data;
    private final DataChanges triggers;
    private final Set<String> recovering = ConcurrentHashMap.newKeySet();

    UnannouncedChanges(
            Database database, Catalog catalog, DataGate data, DataChanges triggers, PeriodicTasks periodicTasks) {
        this.database = database;
        this.catalog = catalog;
        this.data = data;
        this.triggers = triggers;
        periodicTasks.every(Duration.ofSeconds(2), "start the runs for changes in connected databases", this::recover);
    }

    @Override
    public Announcement beforeCommit(
            ExternalTransaction transaction,
            Schema schema,
            Supplier<Stream<Change>> changes,
            ChangeListener.@Nullable Cause cause) {
        Predicate<Change> awaited =
                triggers.awaitedIn(transaction.database(), schema).orElse(null);
        if (awaited == null || changes.get().noneMatch(awaited)) return () -> {};
        UUID save = Ids.at(Ids.now());
        ExternalTransaction.Receipt receipt = transaction.receipt();
        CatalogSnapshot now = catalog.snapshot();
        database.transaction(sql -> {
            var parts = new AtomicInteger();
            following(changes.get().filter(awaited), schema, now.schema())
                    .gather(Gatherers.windowFixed(PART_SIZE))
                    .forEach(some ->
                            add(sql, save, parts.getAndIncrement(), receipt, new Part(now.revision(), some, cause)));
            return true;
        });
        return () -> {
            // It may be saved, so nothing may be refused any more.
            try (var _ = MemoryAccount.NONE.enter()) {
                settle(save, transaction.outcome());
            } catch (RuntimeException e) {
                LOG.warn(
                        "The runs for a save in the database {} will start later: {}",
                        receipt.database(),
                        Database.describe(e));
            }
        };
    }

    /** With the names that their classes have now. Those of a deleted class are left out. */
    private static Stream<Change> following(Stream<Change> changes, Schema then, Schema now) {
        return changes.flatMap(change -> {
            DataClass was = then.get(change.objectClass());
            return now.same(was).map(is -> change.following(was, is)).stream();
        });
    }

    private static void add(DSLContext sql, UUID save, int number, ExternalTransaction.Receipt receipt, Part part) {
        try (var _ = Memory.scope()) {
            sql.insertInto(UNANNOUNCED_CHANGES)
                    .set(UNANNOUNCED_CHANGES.SAVE_ID, save)
                    .set(UNANNOUNCED_CHANGES.PART, number)
                    .set(
                            UNANNOUNCED_CHANGES.DUE_AT,
                            OffsetDateTime.now(ZoneOffset.UTC).plus(LEFT_TO_SAVER))
                    .set(UNANNOUNCED_CHANGES.RECEIPT, Database.json(receipt))
                    .set(UNANNOUNCED_CHANGES.DATABASE, receipt.database())
                    .set(UNANNOUNCED_CHANGES.CONTENT, Json.bytes(part))
                    .execute();
        }
    }

    /** Each database by itself, as one that is away keeps its own saves waiting and no others. */
    void recover() {
        Map<String, List<UUID>> due = database.sql()
                .selectDistinct(UNANNOUNCED_CHANGES.DATABASE, UNANNOUNCED_CHANGES.SAVE_ID)
                .from(UNANNOUNCED_CHANGES)
                .where(UNANNOUNCED_CHANGES.DUE_AT.le(OffsetDateTime.now(ZoneOffset.UTC)))
                .orderBy(UNANNOUNCED_CHANGES.SAVE_ID)
                .fetchGroups(UNANNOUNCED_CHANGES.DATABASE, UNANNOUNCED_CHANGES.SAVE_ID);
        due.forEach((name, saves) -> {
            if (!recovering.add(name)) return;
            Thread.startVirtualThread(() -> {
                try {
                    saves.forEach(this::recover);
                } finally {
                    recovering.remove(name);
                }
            });
        });
    }

    private void recover(UUID save) {
        PeriodicTasks.runLoggingFailure("start the runs for a save in a connected database yet", () -> {
            // For the next try, if this one fails.
            database.sql()
                    .update(UNANNOUNCED_CHANGES)
                    .set(
                            UNANNOUNCED_CHANGES.DUE_AT,
                            OffsetDateTime.now(ZoneOffset.UTC).plus(LEFT_TO_SAVER))
                    .where(UNANNOUNCED_CHANGES.SAVE_ID.eq(save))
                    .execute();
            firstPart(save).ifPresent(row -> settle(save, outcomeOf(row)));
        });
    }

    private Optional<UnannouncedChangesRecord> firstPart(UUID save) {
        return SizedReads.fetch(
                        database.sql(),
                        DSL.selectFrom(UNANNOUNCED_CHANGES)
                                .where(UNANNOUNCED_CHANGES.SAVE_ID.eq(save))
                                .orderBy(UNANNOUNCED_CHANGES.PART)
                                .limit(1),
                        row -> row)
                .stream()
                .findFirst();
    }

    private Outcome outcomeOf(UnannouncedChangesRecord row) {
        if (row.getReceipt() == null) return Outcome.COMMITTED;
        Outcome told = data.outcome(
                Json.MAPPER.treeToValue(Database.json(row.getReceipt()), ExternalTransaction.Receipt.class));
        if (told != Outcome.UNKNOWN) return told;
        Part part = Json.read(row.getContent(), Part.class);
        Schema now = catalog.snapshot().schema();
        List<Change> changes = following(
                        part.changes().stream(),
                        catalog.snapshot(part.revision()).schema(),
                        now)
                .toList();
        return data.rowsShow(row.getDatabase(), now, changes) ? Outcome.COMMITTED : Outcome.ROLLED_BACK;
    }

    private void settle(UUID save, Outcome outcome) {
        Condition ofSave = UNANNOUNCED_CHANGES.SAVE_ID.eq(save);
        if (outcome == Outcome.ROLLED_BACK)
            database.sql()
                    .deleteFrom(UNANNOUNCED_CHANGES)
                    .where(ofSave, UNANNOUNCED_CHANGES.RECEIPT.isNotNull())
                    .execute();
        if (outcome != Outcome.COMMITTED) return;
        database.sql()
                .update(UNANNOUNCED_CHANGES)
                .setNull(UNANNOUNCED_CHANGES.RECEIPT)
                .where(ofSave)
                .execute();
        for (int part : database.sql()
                .select(UNANNOUNCED_CHANGES.PART)
                .from(UNANNOUNCED_CHANGES)
                .where(ofSave)
                .orderBy(UNANNOUNCED_CHANGES.PART)
                .fetch(UNANNOUNCED_CHANGES.PART)) announce(ofSave.and(UNANNOUNCED_CHANGES.PART.eq(part)));
    }

    /** Two servers may be at it. The one that deletes the part queues its runs. */
    private void announce(Condition isPart) {
        try (var _ = Memory.scope()) {
            for (Part part : SizedReads.fetch(
                    database.sql(),
                    DSL.selectFrom(UNANNOUNCED_CHANGES).where(isPart),
                    row -> Json.read(row.getContent(), Part.class))) {
                Consumer<DSLContext> queue =
                        triggers.prepare(catalog.snapshot(part.revision()).schema(), part.changes(), part.cause());
                database.transaction(sql -> {
                    if (sql.deleteFrom(UNANNOUNCED_CHANGES).where(isPart).execute() > 0) queue.accept(sql);
                    return true;
                });
            }
        }
    }
}
