package dev.sluice.flow.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimingTest {
    private static ScheduleTimes timing(String cron, String zone) {
        return new ScheduleTimes(new Cron(cron), null, new Zone(zone));
    }

    private static List<String> times(ScheduleTimes timing, String after, int count) {
        return timing.after(Instant.parse(after))
                .limit(count)
                .map(time -> time.toOffsetDateTime().toString())
                .toList();
    }

    @Test
    void aTimeThatIsSkippedFiresRightAfterTheGap() {
        assertThat(times(timing("30 2 * * *", "Europe/Oslo"), "2027-03-27T00:00:00Z", 3))
                .containsExactly("2027-03-27T02:30+01:00", "2027-03-28T03:00+02:00", "2027-03-29T02:30+02:00");
        assertThat(times(timing("*/30 * * * *", "Europe/Oslo"), "2027-03-28T00:15:00Z", 3))
                .containsExactly("2027-03-28T01:30+01:00", "2027-03-28T03:00+02:00", "2027-03-28T03:30+02:00");
    }

    @Test
    void oneThatIsForEveryHourKeepsItsPaceThroughAClockChange() {
        assertThat(times(timing("*/30 * * * *", "Europe/Oslo"), "2027-10-31T00:15:00Z", 4))
                .containsExactly(
                        "2027-10-31T02:30+02:00",
                        "2027-10-31T02:00+01:00",
                        "2027-10-31T02:30+01:00",
                        "2027-10-31T03:00+01:00");
        assertThat(times(timing("30 * * * *", "Europe/Oslo"), "2027-03-28T00:15:00Z", 2))
                .containsExactly("2027-03-28T01:30+01:00", "2027-03-28T03:30+02:00");
    }

    @Test
    void aTimeThatIsRepeatedFiresOnce() {
        ScheduleTimes nightly = timing("30 2 * * *", "Europe/Oslo");
        assertThat(times(nightly, "2027-10-30T12:00:00Z", 2))
                .containsExactly("2027-10-31T02:30+02:00", "2027-11-01T02:30+01:00");
        assertThat(times(nightly, "2027-10-31T01:10:00Z", 1))
                .as("from within the second 02:10")
                .containsExactly("2027-11-01T02:30+01:00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 9 * * 0        | 2027-01-03T09:00Z, 2027-01-10T09:00Z
            0 9 * * 7        | 2027-01-03T09:00Z, 2027-01-10T09:00Z
            0 9 * jan sun    | 2027-01-03T09:00Z, 2027-01-10T09:00Z
            0 9 * * 6-7      | 2027-01-02T09:00Z, 2027-01-03T09:00Z
            0 9 * * */2      | 2027-01-02T09:00Z, 2027-01-03T09:00Z
            0 9 5 * 1        | 2027-01-04T09:00Z, 2027-01-05T09:00Z
            0 9 L * *        | 2027-01-31T09:00Z, 2027-02-28T09:00Z
            0 0 29 2 *       | 2028-02-29T00:00Z, 2032-02-29T00:00Z
            */20   * * * * * | 2027-01-01T00:00:20Z, 2027-01-01T00:00:40Z
            @daily           | 2027-01-02T00:00Z, 2027-01-03T00:00Z""")
    void readsAsCronDoes(String cron, String expected) {
        assertThat(String.join(", ", times(timing(cron, "UTC"), "2027-01-01T00:00:00Z", 2)))
                .isEqualTo(expected);
    }

    @Test
    void oneTimeOnlyIsOnItsZonesClockUnlessItHasAnOffset() {
        var zone = new Zone("Europe/Oslo");
        assertThat(times(new ScheduleTimes(null, "2027-03-28 02:30", zone), "2027-01-01T00:00:00Z", 5))
                .containsExactly("2027-03-28T03:00+02:00");
        assertThat(times(new ScheduleTimes(null, "2027-06-01T12:00:00Z", zone), "2027-01-01T00:00:00Z", 5))
                .containsExactly("2027-06-01T14:00+02:00");
        assertThat(times(new ScheduleTimes(null, "2026-06-01 12:00", zone), "2027-01-01T00:00:00Z", 5))
                .isEmpty();
    }

    /** The preview takes many times at once, and the scheduler one after each tick, a little late. */
    @Test
    void thePreviewIsWhatTheSchedulerDoes() {
        var random = new Random(6);
        List<String> zones =
                List.of("Europe/Oslo", "America/Santiago", "Australia/Lord_Howe", "America/Havana", "Africa/Cairo");
        for (int i = 0; i < 200; i++) {
            String zone = zones.get(random.nextInt(zones.size()));
            ScheduleTimes timing = timing(
                    "%s %s * * *"
                            .formatted(
                                    random.nextBoolean() ? "*/" + random.nextInt(5, 31) : random.nextInt(60),
                                    random.nextBoolean() ? "*" : random.nextInt(4)),
                    zone);
            Instant now = ZoneId.of(zone)
                    .getRules()
                    .nextTransition(Instant.parse("2027-01-01T00:00:00Z").plus(Duration.ofDays(random.nextInt(700))))
                    .getInstant()
                    .minusSeconds(random.nextInt(10_000));
            List<ZonedDateTime> preview = timing.after(now).limit(40).toList();
            assertThat(preview.stream()
                            .map(time -> timing.cron().hasAllHours()
                                    ? time.toInstant()
                                    : time.toLocalDateTime().toInstant(ZoneOffset.UTC)))
                    .as(timing::toString)
                    .doesNotHaveDuplicates()
                    .isSorted();
            for (ZonedDateTime time : preview) {
                assertThat(timing.next(now)).as(timing::toString).contains(time.toInstant());
                now = time.toInstant().plusMillis(random.nextInt(5_000));
            }
        }
    }
}
