package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.DirectObjects;
import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.ReferenceFinder.Match;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A column whose cells name objects of a class, each by its id or by the value of a unique property. */
final class ReferenceColumn {
    private final Property reference;
    private final @Nullable DataClass target;
    private final List<Property> keys;
    /** The keys that every cell so far has fitted. */
    private final Set<Property> fitting;
    /** The key that an export writes, or the id. */
    private final Property exported;

    private final boolean isIntoOwnClass;
    private final ReferenceFinder finder;

    /** @param chosen the property to match by, or null for any unique one */
    private ReferenceColumn(DirectObjects objects, Property reference, @Nullable String chosen) {
        this.reference = reference;
        target = objects.readableTarget(reference).orElse(null);
        isIntoOwnClass = objects.dataClass().name().equals(reference.objectClass());
        List<Property> unique = target == null
                ? List.of()
                : target.definition().keys().stream()
                        .filter(objects.properties(target, Grant.Operation.READ)::contains)
                        .toList();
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
        finder = new ReferenceFinder(target, keys);
        exported = target == null || keys.isEmpty()
                ? ObjectClass.ID
                : keys.stream()
                        .filter(key -> chosen != null || key.gdpr() == null)
                        .findFirst()
                        .orElse(ObjectClass.ID);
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
                .map(reference -> new ReferenceColumn(objects, reference, matchBy.get(reference.name())))
                .toList();
    }

    Property property() {
        return reference;
    }

    boolean hasKeys() {
        return !keys.isEmpty();
    }

    ReferenceFinder finder() {
        return finder;
    }

    /** Whether it may name rows of its own file, as it can be set after all of them are saved. */
    boolean canWait() {
        return isIntoOwnClass && !reference.required();
    }

    /** The texts in an object's or a row's value for this column. */
    Stream<String> textsIn(JsonNode values) {
        return Json.items(values.path(reference.name())).stream()
                .filter(item -> !Json.isAbsent(item))
                .map(Json::spliced);
    }

    Set<String> textsIn(List<SheetRows.Row> rows) {
        return rows.stream().flatMap(row -> textsIn(row.values())).collect(Collectors.toSet());
    }

    /** Puts ids in place of the column's texts, and gives the rows where that succeeded. */
    List<SheetRows.Row> withIds(List<SheetRows.Row> rows, Map<String, List<Match>> found, RowProblems problems) {
        return withReplaced(rows, text -> idOf(text, found), problems);
    }

    /** Puts others in place of the column's texts, and gives the rows where that succeeded. */
    List<SheetRows.Row> withReplaced(List<SheetRows.Row> rows, UnaryOperator<String> other, RowProblems problems) {
        String name = reference.name();
        List<SheetRows.Row> resolved = new ArrayList<>();
        for (SheetRows.Row row : rows) {
            Runnable replace = () -> row.values().set(name, replaced(row.values(), other));
            if (!row.values().has(name) || problems.attempt(row.number(), name, replace)) resolved.add(row);
        }
        return resolved;
    }

    /** The value, with another text in place of each of those. */
    JsonNode replaced(JsonNode values, UnaryOperator<String> replace) {
        List<String> texts = textsIn(values).map(replace).toList();
        JsonNode value = values.path(reference.name());
        return value.isArray() ? Json.of(texts) : texts.isEmpty() ? value : Json.of(texts.getFirst());
    }

    /** Whether it is to be taken for an id where no object has it. Any text can be another database's key, so there it is only if nothing else could be meant. */
    boolean isId(String text) {
        return reference.isExternal() ? keys.isEmpty() : ValueType.id(text).isPresent();
    }

    /** The id of the one object that the text means. Throws with the cause if there is none, or several. */
    String idOf(String text, Map<String, List<Match>> found) {
        List<Match> matches = found.get(text);
        if (matches == null) {
            // Saving checks an id. An update may keep one that the caller can't read.
            if (isId(text)) return text;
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
        if (by.stream().noneMatch(Property::isId)) {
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
        String missing = "There is no %s with the %s %s.".formatted(name, keys.isEmpty() ? "id" : either(keys), quoted);
        return Failure.validation(
                isIntoOwnClass && !canWait()
                        ? missing + " A required reference must name a stored object, not a row of the file."
                        : missing);
    }

    private static String either(Collection<Property> keys) {
        return keys.stream().map(Property::name).collect(joining(" or "));
    }

    /** For an export: these objects' names, by id. One that an import would not find its object by is left out. */
    Map<String, String> namesOf(ValueReader data, Set<String> ids) {
        Map<String, String> names = new HashMap<>();
        if (exported.equals(ObjectClass.ID) || ids.isEmpty()) return names;
        data.forEachValue(requireNonNull(target), Filter.Test.in(ObjectClass.ID, ids), exported, (id, value) -> {
            String name = value.isNull() ? "" : Json.spliced(value);
            if (!name.isEmpty() && name.equals(CellParser.trimmed(name))) names.put(id, name);
        });
        Map<String, List<Match>> found = finder.findExactly(data, Set.copyOf(names.values()));
        names.entrySet()
                .removeIf(named -> found.getOrDefault(named.getValue(), List.of()).stream()
                        .anyMatch(match -> !match.id().equals(named.getKey())));
        return names;
    }
}
