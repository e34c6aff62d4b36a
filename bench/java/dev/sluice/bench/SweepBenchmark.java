package dev.sluice.bench;

import static dev.sluice.bench.Figures.median;
import static dev.sluice.bench.Figures.millis;
import static dev.sluice.bench.Figures.report;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.log.RunRetention;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.value.Ids;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import org.jooq.DSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What deleting old runs costs, among few runs and among many. They are copies of one real run, four to a second. */
class SweepBenchmark {
    private static final Duration APART = Duration.ofMillis(250);
    private static final int IN_AN_HOUR = (int) Duration.ofHours(1).dividedBy(APART);
    private static final int HOURS = 5;
    private static final int COPIES_AT_A_TIME = 100_000;

    private final DSLContext sql = App.bean(Database.class).sql();
    private final RunRetention retention = App.bean(RunRetention.class);

    @AfterEach
    void deleteAll() {
        sql.execute("truncate runs, journal cascade");
    }

    private void store(int runs, Instant first) {
        var original = UUID.fromString(App.flow("{nodes: [{id: 'l', type: 'log', message: 'A line.'}]}")
                .run(ADMIN, "{}")
                .path("id")
                .stringValue());
        for (int from = 0; from < runs; from += COPIES_AT_A_TIME)
            sql.execute(
                    """
                    with copies as (select (lpad(to_hex(ms), 12, '0') || '70008000000000000000')::uuid id, to_timestamp(ms / 1000.0) ended
                                    from generate_series(?::int, ?::int) n, lateral (select ?::bigint + n * ?::bigint ms) times),
                         logs as (insert into journal (run_id, seq, entries) select id, seq, entries from copies, journal where run_id = ?)
                    insert into runs (id, flow_id, action, user_id, private, status, termination_reasons, ended_at, summary)
                    select copies.id, flow_id, action, user_id, private, status, termination_reasons, ended, summary from copies, runs where runs.id = ?""", from, from + COPIES_AT_A_TIME - 1, first.toEpochMilli(), APART.toMillis(), original, original);
        sql.execute("analyze runs, journal");
        sql.execute("checkpoint");
    }

    private int runsBefore(Instant time) {
        return sql.fetchCount(RUNS, RUNS.ID.lt(Ids.firstAt(time)));
    }

    @ParameterizedTest
    @ValueSource(ints = {100_000, 10_000_000})
    void sweep(int runs) {
        Instant first = Instant.now().truncatedTo(ChronoUnit.SECONDS).minus(APART.multipliedBy(runs));
        store(runs, first);
        String among = String.format(Locale.ROOT, ", among %,d", runs);
        report("A sweep that finds no old run" + among, median(11, _ -> retention.deleteRuns(first)), "ms");
        double[] hours = new double[HOURS];
        for (int hour = 0; hour < HOURS; hour++) {
            Instant until = first.plus(Duration.ofHours(hour + 1));
            assertThat(runsBefore(until)).isEqualTo(IN_AN_HOUR);
            hours[hour] = millis(() -> retention.deleteRuns(until));
            assertThat(runsBefore(until)).isZero();
        }
        Arrays.sort(hours);
        report("A sweep of an hour's %d runs".formatted(IN_AN_HOUR) + among, hours[HOURS / 2], "ms");
        report(
                "The storage report" + among,
                median(3, _ -> ADMIN.get("settings/storage").ok()),
                "ms");
    }
}
