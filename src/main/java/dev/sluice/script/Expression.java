package dev.sluice.script;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.LongNode;

/** What stands between {@code {{} and {@code }}}. */
public sealed interface Expression {
    String source();

    /** A name followed by properties and positions. It is looked up in Java, and so keeps its exact value. */
    record Path(String source, String name, List<String> steps) implements Expression {
        private static final String WORD = "[\\p{L}_$][\\p{L}\\p{M}\\p{Nd}_$]*+";
        private static final Pattern NAME = Pattern.compile(WORD);
        private static final Pattern STEP =
                Pattern.compile("\\??\\.(" + WORD + ")|\\[(\\d{1,9})]|\\['([^'\\\\]*+)']|\\[\"([^\"\\\\]*+)\"]");
        private static final Set<String> NOT_NAMES = Set.of("true", "false", "null", "undefined", "Math", "Number");

        /** The longest path that begins at that position. */
        static Optional<Path> at(String text, int start) {
            Matcher name = NAME.matcher(text).region(start, text.length());
            if (!name.lookingAt() || NOT_NAMES.contains(name.group())) return Optional.empty();
            List<String> steps = new ArrayList<>();
            int end = name.end();
            for (Matcher step = STEP.matcher(text);
                    step.region(end, text.length()).lookingAt();
                    end = step.end())
                IntStream.rangeClosed(1, 4)
                        .mapToObj(step::group)
                        .filter(Objects::nonNull)
                        .forEach(steps::add);
            return Optional.of(new Path(text.substring(start, end), name.group(), List.copyOf(steps)));
        }

        /** Just that name. */
        public static Path of(String name) {
            return new Path(name, name, List.of());
        }

        String firstStep() {
            return steps.isEmpty() ? "" : steps.getFirst();
        }

        public JsonNode in(Values values) {
            return follow(requireNonNullElse(values.get(name), Json.NULL));
        }

        private JsonNode follow(JsonNode root) {
            JsonNode value = root;
            for (String step : steps) {
                if (step.equals("length") && (value.isArray() || value.isString())) {
                    value = LongNode.valueOf(
                            value.isArray() ? value.size() : value.stringValue().length());
                } else if (value.isArray()) {
                    value = value.path(position(step));
                } else if (value.isString()) {
                    int at = position(step);
                    value = at >= 0 && at < value.stringValue().length()
                            ? Json.of(value.stringValue().substring(at, at + 1))
                            : Json.NULL;
                } else {
                    value = value.path(step);
                }
            }
            // A list in scope may be a view of a data source, which goes on changing.
            if (steps.isEmpty() && value.isArray()) return Json.array().addAll(value.values());
            return value.isMissingNode() ? Json.NULL : value;
        }

        private Path withoutMethod(String text, int start) {
            // A comment or ?. may come before the brackets of a call.
            int next = start + source.length();
            while (next < text.length() && Character.isWhitespace(text.charAt(next))) next++;
            boolean mayBeCalled = next < text.length() && "(`/?".indexOf(text.charAt(next)) >= 0;
            return mayBeCalled && !steps.isEmpty() ? new Path(source, name, steps.subList(0, steps.size() - 1)) : this;
        }

        private static int position(String step) {
            return !step.isEmpty() && step.length() < 10 && step.chars().allMatch(c -> c >= '0' && c <= '9')
                    ? Integer.parseInt(step)
                    : -1;
        }
    }

    record JavaScript(String source, Code code) implements Expression {
        private static final String BEFORE = "return (";
        private static final String AFTER = "\n);";

        JavaScript(String source) {
            this(source, Code.of(BEFORE + source + AFTER));
        }

        private static String unwrapped(String body) {
            return body.substring(BEFORE.length(), body.length() - AFTER.length());
        }
    }

    static Expression parse(String text) {
        String source = text.strip();
        if (source.isEmpty()) throw new Failure(Failure.EXPRESSION, "It is empty");
        return Path.at(source, 0)
                .filter(path -> path.source().equals(source))
                .map(Expression.class::cast)
                .orElseGet(() -> new JavaScript(source));
    }

    /** Those of the installation's values that it reads. An empty one stands for a use of $env that names none. */
    default Set<String> envNames() {
        return switch (this) {
            case Path path -> path.name().equals(Env.NAME) ? Set.of(path.firstStep()) : Set.of();
            case JavaScript script -> script.code().envNames();
        };
    }

    /** The names that must be in scope. */
    default Set<String> names() {
        return switch (this) {
            case Path path -> Set.of(path.name());
            case JavaScript script -> script.code().needed();
        };
    }

    /**
     * Each use of a name in scope, with the properties that are read of it there. A method's name is not among those.
     *
     * @param isInScope is asked about a name such as URL, which is JavaScript's own unless the flow has declared it
     */
    default List<Path> paths(Predicate<String> isInScope) {
        return switch (this) {
            case Path path -> List.of(path);
            case JavaScript script ->
                script.code().uses().stream()
                        .filter(use -> !Code.isBuiltIn(use.name()) || isInScope.test(use.name()))
                        .map(use -> Path.at(script.code().body(), use.start())
                                .map(path -> path.withoutMethod(script.code().body(), use.start()))
                                .orElse(Path.of(use.name())))
                        .toList();
        };
    }

    /** Its source with the name {@code from} replaced by {@code to}. */
    default String renaming(String from, String to) {
        return switch (this) {
            case Path path when !path.name().equals(from) -> source();
            case Path _
            when Path.NOT_NAMES.contains(to) ->
                throw Failure.validation("%s already means something else in a binding.".formatted(to));
            case Path _ -> to + source().substring(from.length());
            case JavaScript script -> JavaScript.unwrapped(script.code().renaming(from, to));
        };
    }

    /** @param names the type of each name in scope */
    default CodeAnalysis analysis(Function<String, StaticType> names) {
        return switch (this) {
            // A path may begin with a word such as class, which is no name in JavaScript.
            case Path path ->
                new JavaScript("_".repeat(path.name().length())
                                + source().substring(path.name().length()))
                        .analysis(_ -> names.apply(path.name()));
            case JavaScript script -> CodeAnalysis.of(script.code(), names).from(JavaScript.BEFORE.length());
        };
    }
}
