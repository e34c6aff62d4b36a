package dev.sluice.value.filter;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Typed;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.DecimalNode;

/** A condition that selects objects. */
public sealed interface Filter {
    static Filter everything() {
        return new All(List.of());
    }

    static Filter nothing() {
        return new Any(List.of());
    }

    /** Matches a prefix, ignoring case. Text is ordered by code point, so the matches form a range. */
    static Filter startingWith(Typed property, String start) {
        PropertyPath path = PropertyPath.of(property);
        return new Test(path, Op.GTE, Set.of(Json.of(start)))
                .and(new Test(path, Op.LT, Set.of(Json.of(start + Character.toString(Character.MAX_CODE_POINT)))));
    }

    boolean matches(JsonNode object, PropertyPath.Referenced referenced);

    /** Its conditions, from every level. */
    default Stream<Filter> leaves() {
        return Stream.of(this);
    }

    default Stream<Test> tests() {
        return leaves().filter(Test.class::isInstance).map(Test.class::cast);
    }

    default Stream<PropertyPath> paths() {
        return tests().map(Test::property);
    }

    default Filter and(Filter other) {
        return new All(List.of(this, other));
    }

    record All(List<Filter> parts) implements Filter {
        @Override
        public boolean matches(JsonNode object, PropertyPath.Referenced referenced) {
            for (Filter part : parts) if (!part.matches(object, referenced)) return false;
            return true;
        }

        @Override
        public Stream<Filter> leaves() {
            return parts.stream().flatMap(Filter::leaves);
        }
    }

    record Any(List<Filter> parts) implements Filter {
        @Override
        public boolean matches(JsonNode object, PropertyPath.Referenced referenced) {
            for (Filter part : parts) if (part.matches(object, referenced)) return true;
            return false;
        }

        @Override
        public Stream<Filter> leaves() {
            return parts.stream().flatMap(Filter::leaves);
        }
    }

    /** A full-text search: all of these words, in any order, spread over any of these searchable properties. */
    record Words(List<? extends Typed> properties, List<String> words, Match match) implements Filter {
        public enum Match {
            WHOLE_WORDS,
            /** For a person who is still typing. */
            STARTS_OF_WORDS
        }

        private static final int MAX_WORDS = 50;
        private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{Nd}]+");

        public static Words of(List<? extends Typed> properties, String text, Match match) {
            List<String> words = in(text).distinct().toList();
            if (words.size() > MAX_WORDS)
                throw Failure.validation("A full-text search can have at most %d words.".formatted(MAX_WORDS));
            return new Words(properties, words, match);
        }

        private static Stream<String> in(String text) {
            return WORD.matcher(Texts.fold(text)).results().map(MatchResult::group);
        }

        @Override
        public boolean matches(JsonNode object, PropertyPath.Referenced referenced) {
            Set<String> has = properties.stream()
                    .flatMap(property -> in(object.path(property.name()).stringValue("")))
                    .collect(Collectors.toSet());
            return !words.isEmpty()
                    && words.stream()
                            .allMatch(word -> match == Match.WHOLE_WORDS
                                    ? has.contains(word)
                                    : has.stream().anyMatch(one -> one.startsWith(word)));
        }
    }

    /**
     * One condition. On a list it holds if it holds for any item, except that {@code ne} holds if no item is equal.
     *
     * @param values what is compared with, each in its stored spelling: several for {@code in}, none for a null
     */
    record Test(PropertyPath property, Op op, Set<JsonNode> values) implements Filter {

        public static Test in(Typed property, Collection<String> values) {
            return new Test(
                    PropertyPath.of(property),
                    Op.IN,
                    values.stream().map(Json::of).collect(Collectors.toSet()));
        }

        /** Whether it asks only for certain values of one of the object's own, single properties. */
        public boolean isLookUp() {
            return (op == Op.EQ || op == Op.IN)
                    && property.steps().size() == 1
                    && !property.last().list()
                    && !property.isFlag();
        }

        /** Decimals are equal whatever their trailing zeros, so that one can be looked up in a set. */
        public static JsonNode plain(JsonNode value) {
            return value.isNumber() ? DecimalNode.valueOf(value.decimalValue().stripTrailingZeros()) : value;
        }

        @Override
        public boolean matches(JsonNode object, PropertyPath.Referenced referenced) {
            if (!op.takesValue()) return isEmpty(property.valueIn(object, referenced)) == (op == Op.IS_EMPTY);
            if (values.isEmpty()) return false;
            JsonNode stored = property.comparedIn(object, referenced);
            boolean found = !Json.isAbsent(stored)
                    && (stored.isArray() ? stored.valueStream().anyMatch(this::holdsFor) : holdsFor(stored));
            return found != (op == Op.NE);
        }

        public static boolean isEmpty(JsonNode value) {
            return Json.isAbsent(value)
                    || (value.isArray() && value.isEmpty())
                    || (value.isString() && value.stringValue().isEmpty());
        }

        private boolean holdsFor(JsonNode item) {
            JsonNode value = values.iterator().next();
            return switch (op) {
                case LT -> order(item, value) < 0;
                case LTE -> order(item, value) <= 0;
                case GT -> order(item, value) > 0;
                case GTE -> order(item, value) >= 0;
                case CONTAINS -> Texts.fold(item.stringValue()).contains(Texts.fold(value.stringValue()));
                default -> values.contains(plain(item));
            };
        }

        private int order(JsonNode item, JsonNode value) {
            return property.last().valueType().compare(item, value);
        }
    }
}
