package dev.sluice.script;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Text with bindings in it.
 *
 * @param texts what stands before, between and after the expressions, so one more than there are of those
 */
public record Template(List<String> texts, List<Expression> expressions) {
    private static final int MAX_EXPRESSION_LENGTH = 20_000;
    private static final int MAX_ENDINGS = 200;

    private static final LoadingCache<String, Template> PARSED = Caffeine.newBuilder()
            .maximumWeight(20_000_000)
            .weigher((String text, Template _) -> text.length() + 100)
            .build(Template::parse);

    /** Throws an {@code expression} failure if a binding is not closed or is not JavaScript. */
    public static Template of(String text) {
        return PARSED.get(text);
    }

    /** Checks every binding in a value, at any depth, against the names in scope. */
    public static void check(JsonNode value, String place, Collection<String> scope, Problems problems) {
        if (Binding.isBound(value)) {
            problems.catching(
                    place,
                    () -> of(value.stringValue())
                            .expressions()
                            .forEach(expression -> requireKnown(expression.names(), scope)));
        }
        if (value.isObject())
            value.forEachEntry((key, entry) -> check(entry, Json.pointer(place, key), scope, problems));
        for (int i = 0; value.isArray() && i < value.size(); i++)
            check(value.get(i), Json.pointer(place, i), scope, problems);
    }

    private static void requireKnown(Set<String> names, Collection<String> scope) {
        for (String name : names) {
            if (!scope.contains(name))
                throw new Failure(
                        Failure.EXPRESSION, "Nothing is called %s here. %s".formatted(name, Texts.choices(scope)));
        }
    }

    public boolean isOneBinding() {
        return expressions.size() == 1
                && texts.getFirst().isEmpty()
                && texts.getLast().isEmpty();
    }

    /**
     * A value with other text for the expressions in it, at any depth, and all else as it was typed. Text that doesn't
     * parse already has its problem, and is left alone.
     */
    public static JsonNode rewriting(JsonNode value, Function<Expression, String> source) {
        return Json.map(
                value,
                key -> key,
                text -> parsed(text)
                        .map(template -> Json.of(template.rewriting(text.stringValue(), source)))
                        .orElse(text));
    }

    /** Those at any depth that parse. */
    public static Stream<Expression> expressionsIn(JsonNode value) {
        return Stream.concat(
                parsed(value).stream().flatMap(template -> template.expressions.stream()),
                value.valueStream().flatMap(Template::expressionsIn));
    }

    /** Nothing unless it is text with bindings that parse. */
    public static Optional<Template> parsed(JsonNode value) {
        return Binding.isBound(value) ? Failure.attempt(() -> of(value.stringValue())) : Optional.empty();
    }

    private String rewriting(String text, Function<Expression, String> source) {
        var renamed = new StringBuilder();
        int copied = 0;
        int at = 0;
        for (int i = 0; i < expressions.size(); i++) {
            Expression expression = expressions.get(i);
            int start = text.indexOf(expression.source(), at + texts.get(i).length() + 2);
            renamed.append(text, copied, start).append(source.apply(expression));
            copied = start + expression.source().length();
            at = text.indexOf("}}", copied) + 2;
        }
        return renamed.append(text, copied, text.length()).toString();
    }

    private static Template parse(String text) {
        List<String> texts = new ArrayList<>();
        List<Expression> expressions = new ArrayList<>();
        int at = 0;
        for (int open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", at)) {
            texts.add(text.substring(at, open));
            at = readBinding(text, open + 2, expressions);
        }
        texts.add(text.substring(at));
        return new Template(List.copyOf(texts), List.copyOf(expressions));
    }

    /** A binding ends at the first two braces that complete an expression. Gives the position after them. */
    private static int readBinding(String text, int start, List<Expression> into) {
        String complaint = "The binding at %s has no closing }}%s. To write two braces, use {{ '{{' }}."
                .formatted(
                        Texts.shorten(text.substring(start - 2, Math.min(text.length(), start + 40)), 30),
                        text.length() - start > MAX_EXPRESSION_LENGTH
                                ? " within %d characters".formatted(MAX_EXPRESSION_LENGTH)
                                : "");
        int end = text.indexOf("}}", start);
        for (int tries = 0; end >= 0 && end - start <= MAX_EXPRESSION_LENGTH && tries < MAX_ENDINGS; tries++) {
            String source = text.substring(start, end);
            try {
                into.add(Expression.parse(source));
                return end + 2;
            } catch (Failure notYet) {
                if (tries == 0)
                    complaint = "{{ %s }} is not a JavaScript expression: %s."
                            .formatted(Texts.shorten(source.strip(), 80), notYet.getMessage());
            }
            end = text.indexOf("}}", end + 1);
        }
        throw new Failure(Failure.EXPRESSION, complaint);
    }
}
