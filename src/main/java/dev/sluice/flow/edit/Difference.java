package dev.sluice.flow.edit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.flow.Flow;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Places;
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
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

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
        /** Its settings have the old and the new name, and whatever else has changed in it. The uses of the name are not listed. */
        RENAMED,
        MOVED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * A side is null where the setting is left at its default.
     *
     * @param label the path as the screens name it
     */
    public record Setting(String path, @JsonIgnore String label, JsonNode before, JsonNode after) {}

    /** @param earlier missing for a flow that has no version yet */
    public static List<Difference> between(JsonNode earlier, JsonNode later) {
        List<Flow> before = earlier.isMissingNode() ? List.of() : List.of(new ShapeReader().read(Flow.class, earlier));
        SequencedMap<String, Outline.Part> now = Outline.of(TriggerIds.fill(later, before));
        var renames = new LikelyRenames(TriggerIds.fill(earlier, List.of()), now);
        SequencedMap<String, Outline.Part> old = renames.earlier();
        Set<String> unmoved = unmoved(old, now);
        List<Difference> found = new ArrayList<>();
        now.forEach((identity, part) -> {
            Outline.Part was = old.get(identity);
            if (was == null) {
                found.add(of(How.ADDED, part, null, part.place(), List.of()));
                return;
            }
            if (!unmoved.contains(identity)) found.add(of(How.MOVED, part, was.place(), part.place(), List.of()));
            ObjectNode oldNames = renames.oldNames(was);
            List<Setting> settings =
                    settings(part.value().getClass(), Json.copy(was.own()).setAll(oldNames), part.own());
            boolean isRenamed = !oldNames.isEmpty()
                    || (part.value() instanceof Flow && !part.title().equals(was.title()));
            if (!settings.isEmpty())
                found.add(of(isRenamed ? How.RENAMED : How.CHANGED, part, was.place(), part.place(), settings));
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

    /** What differs between two records of that type, as they are written. */
    public static List<Setting> settings(Class<?> type, JsonNode before, JsonNode after) {
        return settings(new Places(type, after), "", before, after).toList();
    }

    private static Stream<Setting> settings(Places places, String path, JsonNode before, JsonNode after) {
        if (Json.same(before, after)) return Stream.empty();
        if (!Stream.of(before, after).allMatch(side -> side.isObject() || side.isMissingNode()))
            return Stream.of(
                    new Setting(path, places.name(path), before.missingAs(Json.NULL), after.missingAs(Json.NULL)));
        return Stream.concat(after.propertyNames().stream(), before.propertyNames().stream())
                .distinct()
                .flatMap(key -> settings(places, Json.pointer(path, key), before.path(key), after.path(key)));
    }

    private static Set<String> unmoved(SequencedMap<String, Outline.Part> old, SequencedMap<String, Outline.Part> now) {
        Map<String, Integer> positions = new HashMap<>();
        old.keySet().forEach(identity -> positions.put(identity, positions.size()));
        Map<String, List<String>> lists = new HashMap<>();
        now.forEach((identity, part) -> {
            Outline.Part was = old.get(identity);
            if (was != null && was.lane().equals(part.lane()))
                lists.computeIfAbsent(part.place().replaceFirst("/\\d+$", ""), _ -> new ArrayList<>())
                        .add(identity);
        });
        return lists.values().stream()
                .flatMap(list -> unmoved(list, identity -> requireNonNull(positions.get(identity))).stream())
                .collect(Collectors.toSet());
    }

    /** The most items of a list that have kept their order. One that moves past ten others is one move, not ten. */
    public static <T> Set<T> unmoved(List<T> items, ToIntFunction<T> earlierPosition) {
        record Chain<T>(T item, @Nullable Chain<T> previous) {}
        // For each length so far, the chain in the old order that ends earliest, under where it ends.
        TreeMap<Integer, Chain<T>> chains = new TreeMap<>();
        for (T item : items) {
            int position = earlierPosition.applyAsInt(item);
            Optional.ofNullable(chains.higherKey(position)).ifPresent(chains::remove);
            Map.Entry<Integer, Chain<T>> shorter = chains.lowerEntry(position);
            chains.put(position, new Chain<>(item, shorter == null ? null : shorter.getValue()));
        }
        if (chains.isEmpty()) return Set.of();
        return Stream.iterate(chains.lastEntry().getValue(), Objects::nonNull, Chain::previous)
                .map(Chain::item)
                .collect(Collectors.toSet());
    }
}
