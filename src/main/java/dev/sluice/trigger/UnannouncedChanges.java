package dev.sluice.trigger;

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
import dev.sluice.value.Ids;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryAccount;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jooq.DSLContext;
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
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration KEPT = Duration.ofDays(30);
    private static final int PART_SIZE = 1_000;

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
                    .map(some -> new UnannouncedRows.Changes(now.revision(), some, cause))
                    .forEach(content -> {
                        try (var _ = Memory.scope()) {
                            new UnannouncedRows(sql, save)
                                    .add(parts.getAndIncrement(), receipt, content, LEFT_TO_SAVER);
                        }
                    });
            return true;
        });
        return () -> {
            // It may be saved, so nothing may be refused any more.
            try (var _ = MemoryAccount.NONE.enter()) {
                var rows = new UnannouncedRows(database.sql(), save);
                if (!settle(rows, transaction.outcome())) rows.makeDueIn(Duration.ZERO);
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

    /** Each database by itself, as one that is away keeps its own saves waiting and no others. */
    void recover() {
        UnannouncedRows.due(database.sql()).forEach((name, saves) -> {
            if (!recovering.add(name)) return;
            Thread.startVirtualThread(() -> {
                try {
                    for (UUID save : saves)
                        PeriodicTasks.runLoggingFailure(
                                "start the runs for a save in the database %s yet".formatted(name),
                                () -> recover(name, new UnannouncedRows(database.sql(), save)));
                } finally {
                    recovering.remove(name);
                }
            });
        });
    }

    private void recover(String name, UnannouncedRows rows) {
        Duration age = Duration.between(Ids.timeOf(rows.save()), Instant.now());
        if (age.compareTo(KEPT) > 0) {
            LOG.error(
                    "A save in the database {} starts no runs, as its rows could not be read for {} days.",
                    name,
                    KEPT.toDays());
            rows.removeAll();
            return;
        }
        // For the next try, if this one fails.
        rows.makeDueIn(Collections.min(List.of(age, LONGEST_PAUSE)));
        rows.first().ifPresent(part -> settle(rows, outcomeOf(part)));
    }

    private Outcome outcomeOf(UnannouncedRows.Part part) {
        ExternalTransaction.Receipt receipt = part.receipt();
        if (receipt == null) return Outcome.COMMITTED;
        Schema now = catalog.snapshot().schema();
        List<Change> changes = following(part.content().changes().stream(), schemaOf(part), now)
                .toList();
        // No trigger waits for the changes of a deleted class, whatever came of them.
        if (changes.isEmpty()) return Outcome.COMMITTED;
        Outcome told = data.outcome(receipt);
        if (told != Outcome.UNKNOWN) return told;
        boolean isShown = data.rowsShow(receipt.database(), now, changes);
        LOG.warn(
                "The database {} can't tell whether it has committed a save of {}. By its rows, {}.",
                receipt.database(),
                changes.getFirst().objectClass(),
                isShown ? "it has, so triggers fire" : "it has not, so no trigger fires");
        return isShown ? Outcome.COMMITTED : Outcome.ROLLED_BACK;
    }

    private Schema schemaOf(UnannouncedRows.Part part) {
        return catalog.snapshot(part.content().revision()).schema();
    }

    /** False if the outcome is not known. */
    private boolean settle(UnannouncedRows rows, Outcome outcome) {
        switch (outcome) {
            case ROLLED_BACK -> rows.removeUnlessCommitted();
            case COMMITTED -> {
                rows.markCommitted();
                for (boolean hasMore = true; hasMore; ) hasMore = announceFirst(rows);
            }
            case NOT_YET_KNOWN, UNKNOWN -> {
                return false;
            }
        }
        return true;
    }

    /** False if no part is left. Two servers may be at it, and the one that removes the part queues its runs. */
    private boolean announceFirst(UnannouncedRows rows) {
        try (var _ = Memory.scope()) {
            UnannouncedRows.Part part = rows.first().orElse(null);
            if (part == null) return false;
            Consumer<DSLContext> queue = triggers.prepare(
                    schemaOf(part), part.content().changes(), part.content().cause());
            return database.transaction(sql -> {
                if (new UnannouncedRows(sql, rows.save()).remove(part)) queue.accept(sql);
                return true;
            });
        }
    }
}
