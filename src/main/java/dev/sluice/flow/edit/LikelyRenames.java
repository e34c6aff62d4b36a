package dev.sluice.flow.edit;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Node;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.edit.Outline.Part;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds what was renamed between two versions, which nothing records, and makes those renames in the earlier one. What then
 * still differs is a real change. So a wrong guess hides nothing.
 */
final class LikelyRenames {
    /** Each of these reads the flow again. Further ones show as removed and added. */
    private static final int MAX_RENAMES = 50;

    private static final int MAX_CANDIDATES = 100;
    private static final Set<String> DECLARED = Set.of("param", "variable", "data source");
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}_]+");
    private static final CatalogSnapshot NO_CATALOG =
            new CatalogSnapshot(0, new TreeMap<>(), new Schema(List.of()), new TreeMap<>());

    private record Pair(Part was, Part now, double score) {}

    private final SequencedMap<String, Part> later;
    private final JsonNode document;
    private SequencedMap<String, Part> earlier;
    /** By the place of a part in the earlier version, the names that it had, by their keys. */
    private final Map<String, ObjectNode> oldNames = new HashMap<>();

    private int made;

    LikelyRenames(JsonNode earlierDocument, SequencedMap<String, Part> later) {
        this.later = later;
        document = earlierDocument.deepCopy();
        earlier = Outline.of(document);
        // From the outside in, as a part's identity has the names of what it is in.
        rename(Set.of("action"), "name");
        rename(DECLARED, "name");
        rename(Set.of("node"), "id");
        renameLoopItems();
        // A tool that now has another subject is that tool, changed.
        var identities = new IdentityHashMap<Part, String>();
        Stream.of(earlier, later).forEach(parts -> parts.forEach((identity, part) -> identities.put(part, identity)));
        for (Pair pair : pairs(Set.of("tool"))) {
            earlier.remove(identities.get(pair.was()));
            earlier.put(identities.get(pair.now()), pair.was());
        }
    }

    /** The earlier version's parts, by the identities that they have in the later one. */
    SequencedMap<String, Part> earlier() {
        return earlier;
    }

    /** Empty unless that part of the earlier version was renamed. */
    ObjectNode oldNames(Part was) {
        return oldNames.getOrDefault(was.place(), Json.object());
    }

    private void rename(Set<String> sorts, String key) {
        int before = made;
        pairs(sorts)
                .forEach(pair ->
                        rename(pair.was(), key, pair.was().name(), pair.now().name()));
        if (made > before) earlier = Outline.of(document);
    }

    private void renameLoopItems() {
        int before = made;
        earlier.forEach((identity, was) -> {
            Part now = later.get(identity);
            if (now == null
                    || !(was.value() instanceof Node old)
                    || !(now.value() instanceof Node node)
                    || old.type().getClass() != node.type().getClass()) return;
            for (Setting setting : Shapes.settings(node.type().getClass())) {
                if (setting.shape().equals(new Shape.Text(true))
                        && setting.valueIn(old.type()) instanceof String from
                        && setting.valueIn(node.type()) instanceof String to
                        && !from.equals(to)) rename(was, setting.key(), from, to);
            }
        });
        if (made > before) earlier = Outline.of(document);
    }

    private void rename(Part was, String key, String from, String to) {
        if (made == MAX_RENAMES || !document.at(was.place()).isObject()) return;
        made++;
        String place = Json.pointer(was.place(), key);
        // Nothing uses a node's id. Where the uses of a name can't follow it, they show as changes.
        if (key.equals("id") || !renameWithUses(place, to)) JsonEdits.put(document, place, Json.of(to));
        oldNames.computeIfAbsent(was.place(), _ -> Json.object()).put(key, from);
    }

    private boolean renameWithUses(String place, String to) {
        try {
            Renaming.apply(
                    CheckedFlow.of(document.deepCopy(), NO_CATALOG, SchemaChanges.NONE, Optional.empty()),
                    document,
                    place,
                    to);
            return true;
        } catch (Failure _) {
            return false;
        }
    }

    /** Each part that is gone with the new one that is most like it, if one is like enough. */
    private List<Pair> pairs(Set<String> sorts) {
        List<Part> gone = only(earlier, later, sorts);
        List<Part> added = only(later, earlier, sorts);
        if (gone.isEmpty() || added.isEmpty()) return List.of();
        var features = new IdentityHashMap<Part, Set<String>>();
        gone.forEach(part -> features.put(part, features(part, earlier)));
        added.forEach(part -> features.put(part, features(part, later)));
        Set<List<String>> swaps = swappedNames(gone, added);
        List<Pair> candidates = new ArrayList<>();
        for (Part was : gone) {
            for (Part now : added) {
                if (!family(was).equals(family(now))) continue;
                double score = likeness(requireNonNull(features.get(was)), requireNonNull(features.get(now)))
                        + (lastStep(was).equals(lastStep(now)) ? 0.5 : 0)
                        + (swaps.contains(List.of(was.name(), now.name())) ? 0.75 : 0);
                if (score >= 1) candidates.add(new Pair(was, now, score));
            }
        }
        candidates.sort(Comparator.comparingDouble(Pair::score).reversed());
        List<Pair> best = new ArrayList<>();
        for (Pair pair : candidates) {
            if (best.stream()
                    .noneMatch(other -> other.was().place().equals(pair.was().place())
                            || other.now().place().equals(pair.now().place()))) best.add(pair);
        }
        return best;
    }

    private static List<Part> only(Map<String, Part> here, Map<String, Part> there, Set<String> sorts) {
        return here.entrySet().stream()
                .filter(one -> sorts.contains(one.getValue().sort()) && !there.containsKey(one.getKey()))
                .map(Map.Entry::getValue)
                .limit(MAX_CANDIDATES)
                .toList();
    }

    /** What a rename never changes. */
    private static List<String> family(Part part) {
        return switch (part.value()) {
            case Action _ -> List.of();
            case Node node -> List.of(part.action(), node.kind().name());
            case ListedTool _ -> List.of(part.action(), part.name().replaceFirst(" [^ ]*$", ""));
            default -> List.of(part.action(), part.sort());
        };
    }

    private static String lastStep(Part part) {
        return part.lane() + part.place().substring(part.place().lastIndexOf('/'));
    }

    /** Its settings with their values, and for an action what is in it. */
    private static Set<String> features(Part part, Map<String, Part> all) {
        Set<String> features = new HashSet<>();
        part.own().forEachEntry((key, value) -> {
            if (!key.equals(part.value() instanceof Node ? "id" : "name")) features.add(key + value);
        });
        if (part.value() instanceof Action)
            all.values().stream()
                    .filter(inner -> inner.place().startsWith(part.place() + "/"))
                    .forEach(inner -> features.add(inner.sort() + " " + inner.name()));
        return features;
    }

    /** From 0 to 1. */
    private static double likeness(Set<String> one, Set<String> other) {
        int both = one.size() + other.size();
        return both == 0 ? 1 : 2.0 * one.stream().filter(other::contains).count() / both;
    }

    /** The pairs of an old and a new name of which some part has lost the one and gained the other. */
    private Set<List<String>> swappedNames(List<Part> gone, List<Part> added) {
        Set<List<String>> swaps = new HashSet<>();
        earlier.forEach((identity, was) -> {
            Part now = later.get(identity);
            if (now == null || now.own().equals(was.own())) return;
            List<String> gained = namesOnlyIn(now, was, added);
            namesOnlyIn(was, now, gone).forEach(from -> gained.forEach(to -> swaps.add(List.of(from, to))));
        });
        return swaps;
    }

    private static List<String> namesOnlyIn(Part part, Part other, List<Part> named) {
        Set<String> words = words(part);
        words.removeAll(words(other));
        return named.stream().map(Part::name).filter(words::contains).toList();
    }

    private static Set<String> words(Part part) {
        return WORD.matcher(Json.text(part.own()))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
