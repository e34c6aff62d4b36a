package dev.sluice.data;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes, sorted by their objects' references to each other.
 *
 * @param ordered each refers only to objects of earlier rounds
 * @param inCycles those that are in a cycle of references, or refer to one
 */
record WriteRounds(List<List<Write>> ordered, List<Write> inCycles) {
    static WriteRounds of(List<Write> writes, Function<Write, Stream<Write>> targets) {
        Map<ObjectKey, Integer> positions = new HashMap<>();
        writes.forEach(write -> positions.put(write.key(), positions.size()));
        int[] waitsFor = new int[writes.size()];
        Map<Integer, List<Integer>> waiting = new HashMap<>();
        for (int i = 0; i < writes.size(); i++)
            for (Write target : targets.apply(writes.get(i)).toList()) {
                Integer position = positions.get(target.key());
                if (position == null) continue;
                waitsFor[i]++;
                waiting.computeIfAbsent(position, _ -> new ArrayList<>()).add(i);
            }
        List<List<Write>> ordered = new ArrayList<>();
        List<Integer> ready = IntStream.range(0, writes.size())
                .filter(i -> waitsFor[i] == 0)
                .boxed()
                .toList();
        while (!ready.isEmpty()) {
            ordered.add(ready.stream().map(writes::get).toList());
            List<Integer> next = new ArrayList<>();
            for (int done : ready)
                for (int other : waiting.getOrDefault(done, List.of())) if (--waitsFor[other] == 0) next.add(other);
            ready = next.stream().sorted().toList();
        }
        return new WriteRounds(
                ordered,
                IntStream.range(0, writes.size())
                        .filter(i -> waitsFor[i] > 0)
                        .mapToObj(writes::get)
                        .toList());
    }

    List<List<Write>> all() {
        return Stream.concat(ordered.stream(), Stream.of(inCycles)).toList();
    }
}
