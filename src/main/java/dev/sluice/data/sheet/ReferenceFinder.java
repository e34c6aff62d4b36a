package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.DecimalNode;

/** Finds the objects that texts may name, by their ids and unique properties. Only those that the caller may read are ever found. */
final class ReferenceFinder {
    /** An object that a cell may mean, and the value that it was found by. */
    record Match(String id, Property key, String value) {}

    private final @Nullable DataClass target;
    private final List<Property> keys;
    private final List<Property> textKeys;
    private final LooseIndex index = new LooseIndex();

    /** @param target null only where there are no keys */
    ReferenceFinder(@Nullable DataClass target, List<Property> keys) {
        this.target = target;
        this.keys = keys;
        textKeys = keys.stream()
                .filter(key -> key.type() == Type.STRING || key.type() == Type.ENUM)
                .toList();
    }

    /** The objects that have exactly each of these texts. An id comes before any other value. */
    Map<String, List<Match>> findExactly(ValueReader data, Set<String> texts) {
        Map<String, List<Match>> found = new HashMap<>();
        if (keys.isEmpty()) return found;
        findBy(requireNonNull(target).definition().id(), data, texts, found);
        Set<String> others = missing(texts, found);
        keys.forEach(key -> findBy(key, data, others, found));
        return found;
    }

    /** As {@link #findExactly}, and for the texts that no object has, those that have the same {@link LooseIndex#formOf form}. */
    Map<String, List<Match>> find(ValueReader data, Set<String> texts) {
        Map<String, List<Match>> found = findExactly(data, texts);
        found.putAll(findLoosely(data, missing(texts, found)));
        return found;
    }

    /** What {@link #find} would give if these rows were saved, each with the id that its number leads to. */
    Map<String, List<Match>> findAsIfSaved(
            ValueReader data, Set<String> texts, Stream<SheetRows.Row> rows, LongFunction<String> idOfRow) {
        Map<String, List<Match>> exact = findExactly(data, texts);
        Map<String, List<Match>> looseRows = new HashMap<>();
        Map<String, List<String>> byForm = byForm(texts);
        Map<Property, Map<JsonNode, List<String>>> wanted =
                keys.stream().collect(Collectors.toMap(key -> key, key -> byValue(key, texts)));
        rows.forEach(row -> wanted.forEach((key, byValue) -> {
            if (!row.values().hasNonNull(key.name())) return;
            Failure.attempt(() -> key.accept(row.values().get(key.name()), ValueType.Spelling.EXACT))
                    .ifPresent(value -> {
                        var match = new Match(idOfRow.apply(row.number()), key, Json.spliced(value));
                        add(exact, byValue.get(Filter.Test.plain(value)), match);
                        if (textKeys.contains(key)) add(looseRows, byForm.get(LooseIndex.formOf(match.value())), match);
                    });
        }));
        // Last, as it reads the whole class.
        Map<String, List<Match>> loose = findLoosely(data, missing(texts, exact));
        looseRows.forEach((text, matches) -> matches.forEach(match -> add(loose, List.of(text), match)));
        loose.forEach(exact::putIfAbsent);
        return exact;
    }

    /** The {@link LooseIndex#formOf forms} of the keys' values that the text may be. */
    Stream<String> formsOf(String text) {
        return Stream.concat(
                        Stream.of(text),
                        keys.stream()
                                .flatMap(key -> Failure.attempt(() -> valueOf(key, text)).stream())
                                .map(value -> Json.spliced(Filter.Test.plain(value))))
                .map(LooseIndex::formOf);
    }

    private void findBy(Property key, ValueReader data, Set<String> texts, Map<String, List<Match>> found) {
        Map<JsonNode, List<String>> wanted = byValue(key, texts);
        if (wanted.isEmpty()) return;
        data.forEachValue(
                requireNonNull(target),
                new Filter.Test(PropertyPath.of(key), Op.IN, wanted.keySet()),
                key,
                (id, value) ->
                        add(found, wanted.get(Filter.Test.plain(value)), new Match(id, key, Json.spliced(value))));
    }

    private Map<String, List<Match>> findLoosely(ValueReader data, Set<String> texts) {
        Map<String, List<Match>> found = new HashMap<>();
        if (texts.isEmpty()) return found;
        Map<String, List<String>> byForm = byForm(texts);
        index.search(
                byForm.keySet(),
                reader -> readAllTexts(data, reader),
                match -> add(found, byForm.get(LooseIndex.formOf(match.value())), match));
        return found;
    }

    private void readAllTexts(ValueReader data, Consumer<Match> reader) {
        for (Property key : textKeys)
            data.forEachValue(
                    requireNonNull(target),
                    new Filter.Test(PropertyPath.of(key), Op.IS_NOT_EMPTY, Set.of()),
                    key,
                    (id, value) -> reader.accept(new Match(id, key, value.stringValue())));
    }

    private static Set<String> missing(Set<String> texts, Map<String, List<Match>> found) {
        return texts.stream().filter(text -> !found.containsKey(text)).collect(Collectors.toSet());
    }

    private static Map<String, List<String>> byForm(Set<String> texts) {
        return texts.stream().collect(Collectors.groupingBy(LooseIndex::formOf));
    }

    /** The texts that can be values of the key, by those values. */
    private static Map<JsonNode, List<String>> byValue(Property key, Set<String> texts) {
        Map<JsonNode, List<String>> wanted = new HashMap<>();
        for (String text : texts)
            Failure.attempt(() -> valueOf(key, text))
                    .ifPresent(value -> wanted.computeIfAbsent(Filter.Test.plain(value), _ -> new ArrayList<>())
                            .add(text));
        return wanted;
    }

    /** Throws if the key can have no such value. */
    private static JsonNode valueOf(Property key, String text) {
        // As a whole number, 25.000 has a mark between thousands, and is not 25.
        Optional<JsonNode> whole = Stream.of(ImportHints.Decimal.values())
                .filter(_ -> key.type() == Type.INTEGER)
                .flatMap(mark -> NumberParser.read(text, mark).stream())
                .max(Comparator.comparing(BigDecimal::abs))
                .map(DecimalNode::valueOf);
        return ValueType.storable(
                key.valueType().single().accept(whole.orElse(Json.of(text)), ValueType.Spelling.TEXT_TOO));
    }

    /** As keys are unique, a row with the value of a stored object is that object. */
    private static void add(Map<String, List<Match>> found, @Nullable List<String> texts, Match match) {
        if (texts == null) return;
        for (String text : texts) {
            List<Match> matches = found.computeIfAbsent(text, _ -> new ArrayList<>());
            if (matches.stream()
                    .noneMatch(known ->
                            known.key().equals(match.key()) && known.value().equals(match.value()))) matches.add(match);
        }
    }
}
