package dev.sluice.value;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Something that users refer to by its name. */
public interface Named {
    String name();

    static <T extends Named> Optional<T> find(Collection<? extends T> things, String name) {
        for (T thing : things) if (thing.name().equals(name)) return Optional.of(thing);
        return Optional.empty();
    }

    static List<String> names(Collection<? extends Named> things) {
        return things.stream().map(Named::name).toList();
    }
}
