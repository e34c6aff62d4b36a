package dev.sluice.value.shape;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the screens call each camelCase word that a document can have: its settings' keys, its kinds and its choices. */
final class Labels {
    private static final Pattern CAMEL_CASE = Pattern.compile("\\p{Ll}+\\p{Lu}\\w*");

    private static final ClassValue<Map<String, String>> BY_ROOT = new ClassValue<>() {
        @Override
        protected Map<String, String> computeValue(Class<?> root) {
            var labels = new Labels();
            labels.add(new Shape.Group(root));
            return Map.copyOf(labels.byWord);
        }
    };

    /** A filter has no declared shape, so its comparisons are not found with the rest. */
    private final Map<String, String> byWord =
            new HashMap<>(Map.of("isEmpty", "“is empty”", "isNotEmpty", "“is not empty”"));

    private final Set<Shape> seen = new HashSet<>();

    private Labels() {}

    static Map<String, String> in(Class<?> root) {
        return BY_ROOT.get(root);
    }

    private void add(Shape shape) {
        if (!seen.add(shape)) return;
        switch (shape) {
            case Shape.Group group -> group.settings().forEach(this::add);
            case Shape.OneOf family ->
                family.kinds().forEach((name, kind) -> {
                    add(name, Kinds.label(Kinds.kind(kind)));
                    family.settingsOf(kind).forEach(this::add);
                });
            case Shape.Choice choice ->
                choice.options().keySet().forEach(option -> add(option, choice.labelOf(option)));
            case Shape.ListOf(Shape item) -> add(item);
            case Shape.MapOf(Shape value) -> add(value);
            case Shape.Bound bound -> add(bound.resolved());
            case Shape.Text _, Shape.Flag _, Shape.Numeric _, Shape.Anything _ -> {}
        }
    }

    private void add(Setting setting) {
        add(setting.key(), setting.label());
        add(setting.shape());
    }

    private void add(String word, String label) {
        if (CAMEL_CASE.matcher(word).matches()) byWord.putIfAbsent(word, label);
    }
}
