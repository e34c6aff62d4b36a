package dev.sluice.script;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An installation's own values, which bindings and code read as {@code $env.NAME}. */
public record Env(Map<String, JsonNode> values) {
    public static final String NAME = "$env";
    public static final Env NONE = new Env(Map.of());

    public Env {
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    /** Those that are set, in order. */
    public Set<String> names() {
        return values.keySet();
    }

    public static String whyMissing(String name) {
        return "$env.%s has not been set. An admin can set it under Settings, Values.".formatted(name);
    }

    /** With the other values in place of its own. */
    public Env with(Map<String, JsonNode> others) {
        Map<String, JsonNode> all = new HashMap<>(values);
        all.putAll(others);
        return new Env(all);
    }

    /** Those of the named ones that are set, as the object that a binding sees. */
    public ObjectNode only(Collection<String> names) {
        ObjectNode some = Json.object();
        names.stream().filter(values::containsKey).forEach(name -> some.set(name, values.get(name)));
        return some;
    }

    /** The names that the bindings in a value read, at any depth. */
    public static Stream<String> namesIn(JsonNode template) {
        return Template.expressionsIn(template)
                .flatMap(expression -> expression.envNames().stream())
                .distinct();
    }

    /** Whether all of the text's bindings are plain values of the installation, so that it is the same in every run. */
    public static boolean isFixed(String text) {
        return Template.of(text).expressions().stream().allMatch(Env::isValue);
    }

    public static boolean isValue(Expression expression) {
        return expression instanceof Expression.Path path
                && path.name().equals(NAME)
                && !path.steps().isEmpty();
    }

    /** For a setting that is {@link #isFixed fixed}. Throws if it is not, or if a value is missing. */
    public String fill(String text) {
        if (!text.contains("{{")) return text;
        if (!isFixed(text))
            throw Failure.validation("The only bindings that work here are values such as {{ $env.NAME }}.");
        Template template = Template.of(text);
        var filled = new StringBuilder(template.texts().getFirst());
        for (int i = 0; i < template.expressions().size(); i++) {
            var path = (Expression.Path) template.expressions().get(i);
            Values own = Values.of(Map.of(NAME, only(path.envNames())));
            requireSet(path.envNames(), own);
            JsonNode value = path.in(own);
            if (value.isNull()) throw Failure.configuration("%s has no value.".formatted(path.source()));
            filled.append(Json.spliced(value)).append(template.texts().get(i + 1));
        }
        return filled.toString();
    }

    /** A missing value would otherwise read as null, and be spliced in as empty text. */
    static void requireSet(Set<String> names, Values scope) {
        JsonNode set = names.isEmpty() ? null : scope.get(NAME);
        for (String name : names) {
            if (set != null && !set.has(name)) throw Failure.configuration(whyMissing(name));
        }
    }
}
