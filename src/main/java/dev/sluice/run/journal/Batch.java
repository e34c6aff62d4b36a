package dev.sluice.run.journal;

import static dev.sluice.store.jooq.Tables.JOURNAL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** The entries of one commit, as they are stored: {@code {"format":1,"entries":[…]}}. */
public final class Batch {
    static final byte[] OPENING = "{\"format\":1,\"entries\":[".getBytes(UTF_8);
    static final byte[] CLOSING = "]}".getBytes(UTF_8);

    private record Stored(int format, List<Entry> entries) {}

    private final int firstSeq;
    private final byte[] bytes;

    private final List<Entry> events;

    Batch(int firstSeq, byte[] bytes, List<Entry> events) {
        this.events = events;
        this.firstSeq = firstSeq;
        this.bytes = bytes;
    }

    /** Some of a run's commits, starting with the one that holds this entry. None, past the end of the journal. */
    public static List<Entry> read(DSLContext sql, UUID run, int fromSeq) {
        var holding = DSL.select(DSL.coalesce(DSL.max(JOURNAL.SEQ), 0))
                .from(JOURNAL)
                .where(JOURNAL.RUN_ID.eq(run), JOURNAL.SEQ.le(fromSeq));
        List<Entry> entries = new ArrayList<>();
        // A run without logs keeps its commits as empty ones, so there may be many to get past.
        for (org.jooq.Condition from = JOURNAL.SEQ.ge(holding); entries.isEmpty(); ) {
            List<Batch> batches = sql.selectFrom(JOURNAL)
                    .where(JOURNAL.RUN_ID.eq(run), from)
                    .orderBy(JOURNAL.SEQ)
                    .limit(16)
                    .fetch(row -> new Batch(row.getSeq(), row.getEntries(), List.of()));
            if (batches.isEmpty()) break;
            batches.forEach(batch -> batch.entries().stream()
                    .filter(entry -> entry.seq() >= fromSeq)
                    .forEach(entries::add));
            from = JOURNAL.SEQ.gt(batches.getLast().firstSeq);
        }
        return entries;
    }

    public static List<Entry> one(DSLContext sql, UUID run, int firstSeq) {
        return sql.fetchOptional(JOURNAL, JOURNAL.RUN_ID.eq(run), JOURNAL.SEQ.eq(firstSeq))
                .map(row -> new Batch(firstSeq, row.getEntries(), List.of()).entries())
                .orElse(List.of());
    }

    /** A run's entries from this one on, read as they are asked for. */
    public static Stream<Entry> stream(DSLContext sql, UUID run, int fromSeq) {
        return Stream.iterate(
                        read(sql, run, fromSeq),
                        some -> !some.isEmpty(),
                        some -> read(sql, run, some.getLast().seq() + 1))
                .flatMap(List::stream);
    }

    public int firstSeq() {
        return firstSeq;
    }

    /** Of a commit that has just been made here: its entries that are events, at no cost for parsing. */
    public List<Entry> events() {
        return events;
    }

    byte[] bytes() {
        return bytes;
    }

    public List<Entry> entries() {
        return Json.MAPPER.readValue(bytes, Stored.class).entries();
    }
}
