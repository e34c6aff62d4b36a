package dev.sluice.run.journal;

import static dev.sluice.server.jooq.Tables.JOURNAL;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** Reads a run's journal, from the database or from memory. */
public interface JournalReader {
    /** Some of them, from this entry on. None, past the end. */
    List<Entry> read(int fromSeq);

    /** The commit that starts with this entry. */
    List<Entry> commit(int firstSeq);

    /** All of them from this entry on, read as they are asked for. */
    default Stream<Entry> stream(int fromSeq) {
        return Stream.iterate(
                        read(fromSeq),
                        some -> !some.isEmpty(),
                        some -> read(some.getLast().seq() + 1))
                .flatMap(List::stream);
    }

    record Stored(DSLContext sql, UUID run) implements JournalReader {
        private static final int AT_A_TIME = 16;

        @Override
        public List<Entry> read(int fromSeq) {
            var holding = DSL.select(DSL.coalesce(DSL.max(JOURNAL.SEQ), 0))
                    .from(JOURNAL)
                    .where(JOURNAL.RUN_ID.eq(run), JOURNAL.SEQ.le(fromSeq));
            List<Entry> entries = new ArrayList<>();
            // A run without logs keeps its commits as empty ones, so there may be many to get past.
            for (Condition from = JOURNAL.SEQ.ge(holding); entries.isEmpty(); ) {
                List<EntryBatch> batches = batches(from);
                if (batches.isEmpty()) break;
                batches.forEach(batch -> batch.entries().stream()
                        .filter(entry -> entry.seq() >= fromSeq)
                        .forEach(entries::add));
                from = JOURNAL.SEQ.gt(batches.getLast().firstSeq());
            }
            return entries;
        }

        @Override
        public List<Entry> commit(int firstSeq) {
            return batches(JOURNAL.SEQ.eq(firstSeq)).stream()
                    .flatMap(batch -> batch.entries().stream())
                    .toList();
        }

        private List<EntryBatch> batches(Condition which) {
            return sql.selectFrom(JOURNAL)
                    .where(JOURNAL.RUN_ID.eq(run), which)
                    .orderBy(JOURNAL.SEQ)
                    .limit(AT_A_TIME)
                    .fetch(row -> new EntryBatch(row.getSeq(), row.getEntries(), List.of()));
        }
    }
}
