package dev.sluice.run.log;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.value.Ids;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.RecordMapper;
import org.jooq.Result;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * How the runs of a period went, in equal slices of time. Each row is one slice, named by its start, and only those
 * that have something to count are there.
 */
public record Overview(List<Instant> slices, List<Count> runs, List<Count> terminationReasons, List<Used> usage) {

    public enum Period {
        HOUR(60, ChronoUnit.MINUTES),
        DAY(24, ChronoUnit.HOURS),
        WEEK(7, ChronoUnit.DAYS),
        MONTH(30, ChronoUnit.DAYS);

        private final int count;
        private final ChronoUnit slice;

        Period(int count, ChronoUnit slice) {
            this.count = count;
            this.slice = slice;
        }

        public Duration length() {
            return slice.getDuration().multipliedBy(count);
        }

        /** The last is the one that has now in it. Days begin at midnight in that zone. */
        List<Instant> slices(ZonedDateTime now) {
            return IntStream.range(0, count)
                    .mapToObj(i ->
                            now.truncatedTo(slice).minus(count - 1L - i, slice).toInstant())
                    .toList();
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param of a status, or a termination reason, which counts once in a run however many agents gave it */
    public record Count(Instant at, String flow, String of, long runs) {}

    public record Used(Instant at, String flow, String model, long inputTokens, long outputTokens, BigDecimal cost) {}

    /** @param flowName gives a flow's name for its id */
    static Overview of(
            DSLContext sql,
            Condition wanted,
            List<Instant> slices,
            @Nullable String model,
            Function<UUID, String> flowName) {
        // Ids sort by time, so the slices are ranges of the primary key.
        UUID[] bounds = slices.stream().map(Ids::firstAt).toArray(UUID[]::new);
        Field<Integer> slice = DSL.field("width_bucket({0}, {1}::uuid[]) - 1", Integer.class, RUNS.ID, DSL.val(bounds));
        Condition within = wanted.and(RUNS.ID.ge(bounds[0]));
        BiFunction<String, String, Result<org.jooq.Record>> grouped = (columns, join) -> sql.fetch(
                "select {0}, flow_id, %s from runs %s where {1} group by 1, 2, 3 order by 1, 3"
                        .formatted(columns, join),
                slice,
                within);
        Function<org.jooq.Record, Instant> at = row -> slices.get(row.get(0, int.class));
        Function<org.jooq.Record, String> flow = row -> flowName.apply(row.get(1, UUID.class));
        RecordMapper<org.jooq.Record, Count> count =
                row -> new Count(at.apply(row), flow.apply(row), row.get(2, String.class), row.get(3, long.class));
        List<Used> usage = grouped.apply(
                        "key, sum((value->>'inputTokens')::bigint), sum((value->>'outputTokens')::bigint), sum((value->>'cost')::numeric)",
                        ", jsonb_each(usage)")
                .map(row -> new Used(
                        at.apply(row),
                        flow.apply(row),
                        row.get(2, String.class),
                        row.get(3, long.class),
                        row.get(4, long.class),
                        row.get(5, BigDecimal.class)));
        return new Overview(
                slices,
                grouped.apply("status, count(*)", "").map(count),
                grouped.apply("reason, count(*)", ", unnest(termination_reasons) reason")
                        .map(count),
                usage.stream()
                        .filter(used -> model == null || used.model().equals(model))
                        .toList());
    }
}
