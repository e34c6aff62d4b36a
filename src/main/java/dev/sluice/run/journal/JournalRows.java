package dev.sluice.run.journal;

import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.AUDIT_QUOTES;
import static dev.sluice.server.jooq.Tables.CALLBACKS;
import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.server.jooq.Tables.JOURNAL;
import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.server.SizedReads;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** A run's rows in the journal table. */
public record JournalRows(DSLContext sql, UUID run) implements JournalReader.Source {
    private static final int AT_A_TIME = 64;
    private static final int PAGE_BYTES = 256 << 10;
    private static final Field<Integer> BYTES = DSL.field("octet_length({0})", Integer.class, JOURNAL.ENTRIES);

    @Override
    public List<StoredEntry> from(int seq) {
        var holding = DSL.select(DSL.coalesce(DSL.max(JOURNAL.SEQ), 0))
                .from(JOURNAL)
                .where(JOURNAL.RUN_ID.eq(run), JOURNAL.SEQ.le(seq));
        List<StoredEntry> entries = List.of();
        // A run without logs keeps its commits as empty ones, so there may be many to get past.
        for (Condition which = JOURNAL.SEQ.ge(holding);
                entries.isEmpty() || entries.getLast().seq() < seq; ) {
            var rows = rows(which, JOURNAL.SEQ.asc());
            if (rows.isEmpty()) break;
            entries = entriesOf(rows);
            which = JOURNAL.SEQ.gt(rows.lastKey());
        }
        return entries;
    }

    @Override
    public List<StoredEntry> upTo(int seq) {
        return entriesOf(rows(JOURNAL.SEQ.le(seq), JOURNAL.SEQ.desc()));
    }

    /** The last commits, as far as they make no more than a page. */
    public List<StoredEntry> smallEnd() {
        return entriesOf(rows(
                DSL.noCondition(),
                JOURNAL.SEQ.desc(),
                DSL.condition("before + octet_length(entries) < ?", 2 * PAGE_BYTES)));
    }

    private static List<StoredEntry> entriesOf(Map<Integer, byte[]> rows) {
        return rows.entrySet().stream()
                .flatMap(row -> EntryBatch.entriesOf(row.getKey(), row.getValue()).stream())
                .toList();
    }

    /** The first row in that order, and as many more as make a page. */
    private NavigableMap<Integer, byte[]> rows(Condition which, org.jooq.SortField<Integer> order) {
        return rows(which, order, DSL.condition("before < ?", PAGE_BYTES));
    }

    /** @param wanted may use {@code before}, the bytes of the rows before each */
    private NavigableMap<Integer, byte[]> rows(Condition which, org.jooq.SortField<Integer> order, Condition wanted) {
        Field<Integer> before = DSL.field("sum({0}) over (order by {1}) - {0}", Integer.class, BYTES, order);
        var next = DSL.select(JOURNAL.SEQ, JOURNAL.ENTRIES, before.as("before"))
                .from(JOURNAL)
                .where(JOURNAL.RUN_ID.eq(run), which)
                .orderBy(order)
                .limit(AT_A_TIME)
                .asTable(JOURNAL.getName());
        return SizedReads.fetch(
                        sql,
                        DSL.select(requireNonNull(next.field(JOURNAL.SEQ)), requireNonNull(next.field(JOURNAL.ENTRIES)))
                                .from(next)
                                .where(wanted),
                        row -> row)
                .stream()
                .collect(Collectors.toMap(row -> row.value1(), row -> row.value2(), (one, _) -> one, TreeMap::new));
    }

    @Override
    public byte[] history() {
        return ChatHistory.read(sql, run);
    }

    /** For a run that no server has. The primary key refuses a second entry of the same {@code seq}. */
    public void add(Entry entry) {
        new JournalCommit(
                        run,
                        entry.seq(),
                        EntryBatch.bytesOf(entry),
                        entry.allChanges().stream()
                                .map(change -> change.key().indexed().toString())
                                .collect(Collectors.toSet()),
                        null)
                .store(sql);
    }

    public int nextSeq() {
        return upTo(Integer.MAX_VALUE).getLast().seq() + 1;
    }

    /** For a run that has only been queued. */
    public void replaceOnlyCommit(List<Entry> entries) {
        sql.update(JOURNAL)
                .set(JOURNAL.ENTRIES, EntryBatch.bytesOf(entries.toArray(Entry[]::new)))
                .where(JOURNAL.RUN_ID.eq(run), JOURNAL.SEQ.eq(1))
                .execute();
    }

    /** Empties every commit, and drops the start of the params, what people were asked and changed, what came to callbacks and the files that were kept for an undo. The rows stay, as they are what keeps an earlier owner from appending. */
    public static void erase(DSLContext transaction, List<UUID> runs) {
        transaction.deleteFrom(APPROVALS).where(APPROVALS.RUN_ID.in(runs)).execute();
        transaction.deleteFrom(AUDIT_QUOTES).where(AUDIT_QUOTES.RUN_ID.in(runs)).execute();
        transaction.deleteFrom(CALLBACKS).where(CALLBACKS.RUN_ID.in(runs)).execute();
        transaction
                .deleteFrom(FILES)
                .where(FILES.RUN_ID.in(runs), FILES.KEPT.isTrue())
                .execute();
        transaction
                .update(JOURNAL)
                .set(JOURNAL.ENTRIES, EntryBatch.bytesOf())
                .setNull(JOURNAL.OBJECTS)
                .where(JOURNAL.RUN_ID.in(runs))
                .execute();
        transaction
                .update(RUNS)
                .setNull(RUNS.INPUT)
                .where(RUNS.ID.in(runs), RUNS.INPUT.isNotNull())
                .execute();
        ChatHistory.forget(transaction, runs.toArray(UUID[]::new));
        UnconfirmedSaves.forget(transaction, runs.toArray(UUID[]::new));
    }

    /** For runs that are being deleted. */
    public static void delete(DSLContext transaction, UUID[] runs) {
        transaction.deleteFrom(JOURNAL).where(JOURNAL.RUN_ID.eq(DSL.any(runs))).execute();
        ChatHistory.forget(transaction, runs);
        UnconfirmedSaves.forget(transaction, runs);
    }
}
