package dev.sluice.flow.edit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.flow.Flow;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One way in which a version of a flow differs from another.
 *
 * @param sort what it is, such as node, tool or param
 * @param action empty for the flow's own settings
 * @param before its place in the earlier version; null if it was added
 * @param after its place in the later one; null if it was removed
 */
public record Difference(
        How how,
        String sort,
        String action,
        String title,
        @Nullable String before,
        @Nullable String after,
        List<Setting> settings) {

    public enum How {
        ADDED,
        REMOVED,
        CHANGED,
        MOVED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A side is null where the setting is left at its default. */
    public record Setting(String path, JsonNode before, JsonNode after) {}

    /** @param earlier missing for a flow that has no version yet */
    public static List<Difference> between(JsonNode earlier, JsonNode later) {
        List<Flow> before = earlier.isMissingNode() ? List.of() : List.of(new ShapeReader().read(Flow.class, earlier));
        SequencedMap<String, Outline.Part> old = Outline.of(TriggerIds.fill(earlier, List.of()));
        SequencedMap<String, Outline.Part> now = Outline.of(TriggerIds.fill(later, before));
        Set<String> unmoved = unmoved(old, now);
        List<Difference> found = new ArrayList<>();
        now.forEach((identity, part) -> {
            Outline.Part was = old.get(identity);
            if (was == null) {
                found.add(of(How.ADDED, part, null, part.place(), List.of()));
                return;
            }
            if (!part.lane().isEmpty() && !unmoved.contains(identity))
                found.add(of(How.MOVED, part, was.place(), part.place(), List.of()));
            List<Setting> settings = settings("", was.own(), part.own()).toList();
            if (!settings.isEmpty()) found.add(of(How.CHANGED, part, was.place(), part.place(), settings));
        });
        old.forEach((identity, part) -> {
            if (!now.containsKey(identity)) found.add(of(How.REMOVED, part, part.place(), null, List.of()));
        });
        return found;
    }

    private static Difference of(
            How how, Outline.Part part, @Nullable String before, @Nullable String after, List<Setting> settings) {
        return new Difference(how, part.sort(), part.action(), part.title(), before, after, settings);
    }

    private static Stream<Setting> settings(String path, JsonNode before, JsonNode after) {
        if (Json.same(before, after)) return Stream.empty();
        if (!Stream.of(before, after).allMatch(side -> side.isObject() || side.isMissingNode()))
            return Stream.of(new Setting(path, before.missingAs(Json.NULL), after.missingAs(Json.NULL)));
        return Stream.concat(after.propertyNames().stream(), before.propertyNames().stream())
                .distinct()
                .flatMap(key -> settings(Json.pointer(path, key), before.path(key), after.path(key)));
    }

    /** In each lane, the most nodes that have kept their order. One that moves past ten others is one move, not ten. */
    private static Set<String> unmoved(SequencedMap<String, Outline.Part> old, SequencedMap<String, Outline.Part> now) {
        record Chain(String identity, @Nullable Chain previous) {}
        Map<String, Integer> positions = new HashMap<>();
        old.keySet().forEach(identity -> positions.put(identity, positions.size()));
        // By lane: for each length so far, the chain in the old order that ends earliest, under where it ends.
        Map<String, TreeMap<Integer, Chain>> lanes = new HashMap<>();
        now.forEach((identity, part) -> {
            Outline.Part was = old.get(identity);
            if (was == null || part.lane().isEmpty() || !was.lane().equals(part.lane())) return;
            TreeMap<Integer, Chain> chains =
                    lanes.computeIfAbsent(part.action() + "\n" + part.lane(), _ -> new TreeMap<>());
            int position = requireNonNull(positions.get(identity));
            Optional.ofNullable(chains.higherKey(position)).ifPresent(chains::remove);
            Map.Entry<Integer, Chain> shorter = chains.lowerEntry(position);
            chains.put(position, new Chain(identity, shorter == null ? null : shorter.getValue()));
        });
        return lanes.values().stream()
                .flatMap(chains -> Stream.iterate(chains.lastEntry().getValue(), Objects::nonNull, Chain::previous))
                .map(Chain::identity)
                .collect(Collectors.toSet());
    }
}
