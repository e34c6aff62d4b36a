package dev.sluice.run.journal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntryEncodingTest {
    private static final Instant AT = Instant.parse("2027-01-01T00:00:00Z");

    /** Each entry is a commit of its own, so that a reader has to find those that it is referred to. */
    private record Stored(List<StoredEntry> entries, AtomicInteger reads) implements JournalReader.Source {
        static Stored of(List<String> texts) {
            var encoder = new EntryEncoder();
            return new Stored(
                    IntStream.range(0, texts.size())
                            .mapToObj(i -> encoder.encode(Entry.note(i + 1, AT, Json.of(texts.get(i)), null))
                                    .stored())
                            .map(entry -> EntryBatch.entriesOf(entry.seq(), EntryBatch.bytesOf(List.of(entry)))
                                    .getFirst())
                            .toList(),
                    new AtomicInteger());
        }

        @Override
        public List<StoredEntry> from(int seq) {
            reads.incrementAndGet();
            return entries.stream().skip(seq - 1L).limit(1).toList();
        }

        @Override
        public List<StoredEntry> upTo(int seq) {
            return from(seq);
        }

        @Override
        public byte[] history() {
            throw new AssertionError("It has none");
        }

        JournalReader reader() {
            return new JournalReader(this, Memory.current());
        }

        long bytes() {
            return entries.stream().mapToLong(StoredEntry::weight).sum();
        }
    }

    private static String text(Random random, int length) {
        String letters = random.nextBoolean() ? "ab" : "abcdefgh \"\n€😀";
        int[] points = letters.codePoints().toArray();
        return random.ints(length, 0, points.length)
                .mapToObj(i -> Character.toString(points[i]))
                .collect(joining());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void everyEntryReadsAsItWasWrittenInAnyOrder(int seed) {
        var random = new Random(seed);
        List<String> texts = new ArrayList<>(List.of(text(random, 5_000)));
        while (texts.size() < 150) {
            var next = new StringBuilder();
            for (int parts = random.nextInt(1, 5); parts > 0; parts--) {
                String earlier = texts.get(random.nextInt(texts.size()));
                int from = random.nextInt(earlier.length() + 1) / random.nextInt(1, 20);
                next.append(random.nextInt(4) == 0 ? text(random, random.nextInt(20_000)) : earlier.substring(from));
            }
            texts.add(next.substring(0, Math.min(next.length(), 60_000)));
        }
        Stored stored = Stored.of(texts);
        assertThat(stored.entries()).anyMatch(entry -> entry.has(StoredEntry.PATCH) && entry.has(StoredEntry.DEFLATED));
        assertThat(stored.reader()
                        .entries()
                        .map(entry -> entry.outcome(String.class))
                        .toList())
                .isEqualTo(texts);
        List<StoredEntry> shuffled = new ArrayList<>(stored.entries());
        Collections.shuffle(shuffled, random);
        for (StoredEntry entry : shuffled)
            assertThat(stored.reader().decode(entry, Entry.class).outcome(String.class))
                    .isEqualTo(texts.get(entry.seq() - 1));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 9})
    void textsThatGrowInTurnsAreEachStoredOnce(int howMany) {
        var random = new Random(howMany);
        List<String> texts = new ArrayList<>();
        for (int i = 0; i < 500 * howMany; i++)
            texts.add((i < howMany ? "" : texts.get(i - howMany)) + text(random, 30));
        assertThat(Stored.of(texts).bytes()).isLessThan(400L * texts.size());
    }

    @Test
    void aLargeTextThatGrowsBetweenSmallEntriesIsReadInOnePass() {
        var random = new Random(1);
        List<String> texts = new ArrayList<>(List.of(text(new Random(3), 1_500_000), text(random, 2_000)));
        for (int i = 0; i < 40; i++) texts.add(texts.get(i) + text(random, 30));
        Stored stored = Stored.of(texts);
        assertThat(stored.reader().entries().toList().size()).isEqualTo(texts.size());
        assertThat(stored.reads()).hasValueLessThan(2 * texts.size());
    }

    @Test
    void aLineThatIsAddedAgainAndAgainIsStoredOnce() {
        List<String> texts =
                IntStream.range(0, 1_000).mapToObj("The same line.\n"::repeat).toList();
        assertThat(Stored.of(texts).bytes()).isLessThan(400L * texts.size());
    }

    @Test
    void anEntryThatIsTooLargeToCompareIsCompressed() {
        List<String> texts = List.of("A line.\n".repeat(2 << 20));
        Stored stored = Stored.of(texts);
        assertThat(stored.bytes()).isLessThan(1 << 20);
        assertThat(stored.reader()
                        .entries()
                        .map(entry -> entry.outcome(String.class))
                        .toList()
                        .equals(texts))
                .isTrue();
    }
}
