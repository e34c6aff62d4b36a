package dev.sluice.server;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * Reads rows that may be large. The driver takes in a whole answer before any of it can be counted, so the database is asked how much memory
 * the rows will need, and sends them only if that is little, or has been taken.
 */
public final class SizedReads {
    public static final int MAX_MB = 400;

    /** So most reads are one statement. */
    public static final long SENT_AT_ONCE = 4 << 20;

    private static final int ROW = 200;

    /** The name that a {@link Plan}'s fields know the rows by. */
    public static final String ROWS = "t";

    /**
     * @param fields what to read of each row
     * @param bytes how many a row has in its texts and binary values
     * @param perByte how much memory each of those takes on its way in
     * @param perRow what a row takes besides
     */
    public record Plan(Select<?> rows, List<? extends Field<?>> fields, Field<?> bytes, int perByte, long perRow) {}

    private SizedReads() {}

    /** Binary values travel as hex, so they take three times their size. */
    public static <R extends Record, T> List<T> fetch(DSLContext sql, Select<R> rows, Function<R, T> read) {
        List<Field<?>> fields = rows.getSelect().stream()
                .<Field<?>>map(field -> DSL.field(DSL.name(ROWS, field.getName()), field.getDataType()))
                .toList();
        var texts = fields.stream()
                .filter(field -> field.getDataType().isString()
                        || field.getDataType().isBinary()
                        || field.getDataType().isJSON())
                .map(field -> field.getDataType().isJSON() ? DSL.field("{0}::text", field) : field);
        var table = rows.asTable(ROWS);
        return fetch(sql, new Plan(rows, fields, bytesOf(texts), 3, ROW), row -> read.apply(row.into(table)));
    }

    public static Field<?> bytesOf(Stream<? extends Field<?>> texts) {
        List<Field<Object>> each = texts.map(text -> DSL.field("coalesce(octet_length({0}), 0)", text))
                .toList();
        return DSL.field(
                "0::bigint"
                        + IntStream.range(0, each.size())
                                .mapToObj(" + {%d}"::formatted)
                                .collect(joining()),
                each.toArray());
    }

    /** Each record has the plan's fields first. The memory stays taken in the current scope. */
    public static <T> List<T> fetch(DSLContext sql, Plan plan, Function<Record, T> read) {
        for (long taken = 0; ; ) {
            Answer answer = ask(sql, plan, Math.max(taken, SENT_AT_ONCE));
            if (answer.isWhole() && Memory.tryTake(answer.needed() - taken)) return answer.read(read);
            answer.rows().clear();
            Memory.take(answer.needed() - taken);
            taken = answer.needed();
        }
    }

    /** Nothing if they are not sent at once. */
    public static <T> Optional<List<T>> fetchIfFew(DSLContext sql, Plan plan, Function<Record, T> read) {
        Answer answer = ask(sql, plan, SENT_AT_ONCE);
        return answer.isWhole() && Memory.tryTake(answer.needed()) ? Optional.of(answer.read(read)) : Optional.empty();
    }

    /**
     * @param needed the memory for all the rows
     * @param passing how much of that is only for their way in
     */
    private record Answer(Deque<Record> rows, long needed, long passing, boolean isWhole) {
        <T> List<T> read(Function<Record, T> read) {
            List<T> all = new ArrayList<>(rows.size());
            // Each is let go of once it has been read, so that no row is in memory twice.
            while (!rows.isEmpty()) all.add(read.apply(rows.removeFirst()));
            Memory.give(passing);
            return all;
        }
    }

    private static Answer ask(DSLContext sql, Plan plan, long allowed) {
        var rows = DSL.name(ROWS).asMaterialized(plan.rows());
        List<Record> found = sql.with(rows)
                .select(plan.fields())
                .select(DSL.field("total.count", Long.class), DSL.field("total.bytes", Long.class))
                .from(
                        "(select count(*), coalesce(sum({0}), 0)::bigint bytes from {1}) total",
                        plan.bytes(), rows.getQualifiedName())
                .leftJoin(rows)
                .on("total.bytes * ? + total.count * ? <= ?", plan.perByte(), plan.perRow(), allowed)
                .fetch();
        Record first = requireNonNull(found.getFirst());
        long count = first.get(first.size() - 2, Long.class);
        long bytes = first.get(first.size() - 1, Long.class);
        if (bytes > (long) MAX_MB << 20) throw tooLarge();
        // With no rows, the join gives one that has only the totals.
        if (count == 0) found.clear();
        long needed = bytes * plan.perByte() + count * plan.perRow();
        return new Answer(new ArrayDeque<>(found), needed, bytes * (plan.perByte() - 1), needed <= allowed);
    }

    public static Failure tooLarge() {
        return Failure.limit("One read can be at most %d MB. Ask for fewer at a time.".formatted(MAX_MB));
    }
}
