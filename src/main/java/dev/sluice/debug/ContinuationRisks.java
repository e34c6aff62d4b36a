package dev.sluice.debug;

import dev.sluice.flow.Restart;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a person must look into before a failed run goes on, as Sluice can't tell whether it is safe. */
final class ContinuationRisks {
    private ContinuationRisks() {}

    /** @param copy those of the entries that the next run takes over */
    static List<String> about(List<Entry> entries, List<Entry> copy, NodeRuns nodes) {
        Stream<String> calls = mayHaveTakenEffect(entries)
                .filter(entry -> copy.get(entry.seq() - 1).isNote())
                .map(entry -> "The failed call of %s may have taken effect, and would be made again."
                        .formatted(entry.node()));
        Stream<String> keys = entries.stream()
                .filter(entry -> entry.step().equals("lock.joined")
                        && nodes.around(entry.path()).map(NodeRun::isUnfinished).orElse(true))
                .filter(lock -> copy.stream()
                        .anyMatch(entry -> Restart.isWithin(entry.path(), lock.path())
                                && entry.exchanges().stream()
                                        .anyMatch(sent -> sent.gate().equals(Exchange.QUERY))))
                .map(_ -> "Other calls may have had its oneAtATime key since, and changed what it had read.");
        return Stream.concat(calls, keys).distinct().toList();
    }

    /** The failed outcome of each call that can't be repeated, or its mark if it has none, unless that shows a refusal. */
    private static Stream<Entry> mayHaveTakenEffect(List<Entry> entries) {
        Map<String, Entry> open = new LinkedHashMap<>();
        for (Entry entry : entries) {
            String key = entry.key() + Entry.MARK;
            Failure.Info error = entry.error();
            if (entry.step().endsWith(Entry.MARK)) open.put(entry.key(), entry);
            else if (error != null && error.code().equals(Failure.OUTCOME_UNKNOWN)) open.put(key, entry);
            else if (entry.stop() == null && (error == null || isRefusal(error))) open.remove(key);
            else open.replace(key, entry);
        }
        return open.values().stream();
    }

    /** A failure counts as passing only where nothing was done. A server's own fault may come after it has made the change. */
    private static boolean isRefusal(Failure.Info error) {
        return error.passingMs() != null
                || Json.of(error.details()).path("status").intValue(500) < 500;
    }
}
