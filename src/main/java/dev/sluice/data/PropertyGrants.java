package dev.sluice.data;

import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The properties of a class that only some of a caller's grants list.
 *
 * @param byProperty what an object must match for the caller to have that property of it
 */
public record PropertyGrants(Map<String, Filter> byProperty) {
    public static final PropertyGrants ALL = new PropertyGrants(Map.of());

    public Optional<Filter> of(Typed property) {
        return Optional.ofNullable(byProperty.get(property.name()));
    }

    public boolean never(Typed property) {
        return Filter.nothing().equals(byProperty.get(property.name()));
    }

    public List<Filter> tests() {
        return byProperty.values().stream().distinct().toList();
    }

    /** @param passes whether an object matches each of the {@link #tests} */
    public List<String> refused(List<Boolean> passes) {
        if (!passes.contains(false)) return List.of();
        List<Filter> tests = tests();
        return byProperty.keySet().stream()
                .filter(name -> !passes.get(tests.indexOf(byProperty.get(name))))
                .toList();
    }

    PropertyGrants only(Collection<String> names) {
        Map<String, Filter> some = new LinkedHashMap<>(byProperty);
        some.keySet().retainAll(names);
        return new PropertyGrants(some);
    }
}
