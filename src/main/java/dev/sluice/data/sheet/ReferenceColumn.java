package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.BulkAccess;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.DecimalNode;

/**
 * A column whose cells name objects of another class, each by its id or by the value of a unique property. Only objects that
 * the caller may read are ever found.
 */
final class ReferenceColumn {
    /** An object that a cell may mean, and the value that it was found by. */
    record Match(String id, Property key, String value) {}

    private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}]+");

    private final Property reference;
    private final @Nullable DataClass target;
    private final List<Property> keys;
    /** The keys that every cell so far has fitted. */
    private final Set<Property> fitting;

    /** @param chosen the property to match by, or null for any unique one */
    private ReferenceColumn(Property reference, @Nullable DataClass target, @Nullable String chosen) {
        this.reference = reference;
        this.target = target;
        List<Property> unique = target == null ? List.of() : target.definition().keys();
        keys = unique.stream()
                .filter(key -> chosen == null || key.name().equals(chosen))
                .toList();
        if (chosen != null && keys.isEmpty() && !chosen.equals("id"))
            throw Failure.validation("%s can't be matched by %s, which is no unique property that you may read. %s"
                    .formatted(
                            reference.name(),
                            Json.quoted(chosen),
                            Texts.choices(Stream.concat(Named.names(unique).stream(), Stream.of("id"))
                                    .toList())));
        fitting = new LinkedHashSet<>(keys);
    }

    /** One for each of the class's references. */
    static List<ReferenceColumn> allOf(DirectObjects objects, Map<String, String> matchBy) {
        List<Property> references = objects.dataClass().definition().properties().stream()
                .filter(property -> property.type() == Type.REFERENCE)
                .toList();
        for (String name : matchBy.keySet())
            if (Named.find(references, name).isEmpty())
                throw Failure.validation("%s has no reference %s. %s"
                        .formatted(
                                objects.dataClass().name(), Json.quoted(name), Texts.choices(Named.names(references))));
        return references.stream()
                .map(reference -> new ReferenceColumn(
                        reference, objects.readableTarget(reference).orElse(null), matchBy.get(reference.name())))
                .toList();
    }

    Property property() {
        return reference;
    }

    /** The texts in an object's or a row's value for this column. */
    Stream<String> textsIn(JsonNode values) {
        return Json.items(values.path(reference.name())).stream()
                .filter(item -> !Json.isAbsent(item))
                .map(Json::spliced);
    }

    /** The value, with another text in place of each of those. */
    JsonNode replaced(JsonNode values, UnaryOperator<String> replace) {
        List<String> texts = textsIn(values).map(replace).toList();
        JsonNode value = values.path(reference.name());
        return value.isArray() ? Json.of(texts) : texts.isEmpty() ? value : Json.of(texts.getFirst());
    }

    /** The objects that have exactly each of these texts. An id comes before any other value. */
    Map<String, List<Match>> findExactly(BulkAccess data, Set<String> texts) {
        Map<String, List<Match>> found = new HashMap<>();
        if (keys.isEmpty()) return found;
        findBy(ObjectClass.ID, data, texts, found);
        Set<String> others =
                texts.stream().filter(text -> !found.containsKey(text)).collect(Collectors.toSet());
        keys.forEach(key -> findBy(key, data, others, found));
        return found;
    }

    private void findBy(Property key, BulkAccess data, Set<String> texts, Map<String, List<Match>> found) {
        Map<JsonNode, List<String>> wanted = new HashMap<>();
        for (String text : texts)
            Failure.attempt(() -> valueOf(key, text))
                    .ifPresent(value -> wanted.computeIfAbsent(Filter.Test.plain(value), _ -> new ArrayList<>())
                            .add(text));
        if (wanted.isEmpty()) return;
        data.forEachValue(
                requireNonNull(target),
                new Filter.Test(PropertyPath.of(key), Op.IN, wanted.keySet()),
                key,
                (id, value) ->
                        add(found, wanted.get(Filter.Test.plain(value)), new Match(id, key, Json.spliced(value))));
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

    /** As {@link #findExactly}, and for the texts that no object has, those that differ only in case, spacing, or the shape of quotes and dashes. */
    Map<String, List<Match>> find(BulkAccess data, Set<String> texts) {
        Map<String, List<Match>> found = findExactly(data, texts);
        Map<String, List<String>> missed = texts.stream()
                .filter(text -> !found.containsKey(text))
                .collect(Collectors.groupingBy(ReferenceColumn::loose));
        for (Property key : keys) {
            if (missed.isEmpty() || (key.type() != Type.STRING && key.type() != Type.ENUM)) continue;
            // No index has this form of the values, so they are all read.
            data.forEachValue(
                    requireNonNull(target),
                    new Filter.Test(PropertyPath.of(key), Op.IS_NOT_EMPTY, Set.of()),
                    key,
                    (id, value) -> add(
                            found, missed.get(loose(value.stringValue())), new Match(id, key, value.stringValue())));
        }
        return found;
    }

    private static void add(Map<String, List<Match>> found, @Nullable List<String> texts, Match match) {
        if (texts != null)
            texts.forEach(
                    text -> found.computeIfAbsent(text, _ -> new ArrayList<>()).add(match));
    }

    private static String loose(String text) {
        String folded = Texts.fold(Normalizer.normalize(text, Normalizer.Form.NFC));
        return SPACES.matcher(StringUtils.replaceChars(folded, "‘’“”–—", "''\"\"--"))
                .replaceAll(" ")
                .strip();
    }

    /** The id of the one object that the text means. Throws with the cause if there is none, or several. */
    String idOf(String text, Map<String, List<Match>> found) {
        List<Match> matches = found.get(text);
        if (matches == null) {
            // Saving checks an id. An update may keep one that the caller can't read.
            if (ValueType.id(text).isPresent()) return text;
            throw unknown(text);
        }
        List<Property> by = matches.stream().map(Match::key).distinct().toList();
        if (matches.stream().map(Match::id).distinct().count() > 1) {
            String which = matches.stream()
                    .limit(3)
                    .map(match -> "the %s %s".formatted(match.key().name(), Json.quoted(match.value())))
                    .collect(joining(", and one has "));
            String message = "%s can be more than one %s: one has %s."
                    .formatted(Json.quoted(text), reference.objectClass(), which);
            throw by.size() > 1
                    ? needsChoice(message)
                    : Failure.validation(message + " Spell it exactly as one of them.");
        }
        if (!by.contains(ObjectClass.ID)) {
            // Otherwise a mistyped number could silently find the object that has it as another kind of number.
            if (Collections.disjoint(fitting, by))
                throw needsChoice("%s is a %s's %s, but the rows above have its %s."
                        .formatted(Json.quoted(text), reference.objectClass(), either(by), either(fitting)));
            fitting.retainAll(by);
        }
        return matches.getFirst().id();
    }

    private Failure needsChoice(String message) {
        return ImportHints.needed(
                Problem.Code.GENERAL,
                message + " Choose which property this column has.",
                "Say it with matchBy={\"%s\":\"%s\"}."
                        .formatted(reference.name(), keys.getFirst().name()));
    }

    private Failure unknown(String text) {
        String name = reference.objectClass();
        String quoted = Json.quoted(text);
        if (target == null)
            return Failure.validation("%s can't be looked up, as you may not read any %s.".formatted(quoted, name));
        if (target.definition().keys().isEmpty())
            return Failure.validation(
                    "%s is no id, and %s has no unique property to find it by. Edit that class and make one unique, such as its name."
                            .formatted(quoted, name));
        return Failure.validation(
                "There is no %s with the %s %s.".formatted(name, keys.isEmpty() ? "id" : either(keys), quoted));
    }

    private static String either(Collection<Property> keys) {
        return keys.stream().map(Property::name).collect(joining(" or "));
    }

    /** For an export: these objects' values of the first key, by id. One that an import would not find its object by is left out. */
    Map<String, String> namesOf(BulkAccess data, Set<String> ids) {
        Map<String, String> names = new HashMap<>();
        if (keys.isEmpty() || ids.isEmpty()) return names;
        data.forEachValue(requireNonNull(target), Filter.Test.in(ObjectClass.ID, ids), keys.getFirst(), (id, value) -> {
            String name = value.isNull() ? "" : Json.spliced(value);
            if (!name.isEmpty() && name.equals(CellParser.trimmed(name))) names.put(id, name);
        });
        Map<String, List<Match>> found = findExactly(data, Set.copyOf(names.values()));
        names.entrySet()
                .removeIf(named -> found.getOrDefault(named.getValue(), List.of()).stream()
                        .anyMatch(match -> !match.id().equals(named.getKey())));
        return names;
    }
}
