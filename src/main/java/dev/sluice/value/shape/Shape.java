package dev.sluice.value.shape;

import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** What a setting's JSON looks like. */
public sealed interface Shape {
    record Text(boolean isName) implements Shape {}

    record Flag() implements Shape {}

    record Numeric(boolean whole, @Nullable Range range) implements Shape {}

    record Anything() implements Shape {}

    /** An enum, by each constant's {@code toString()}. */
    record Choice(SequencedMap<String, Object> options) implements Shape {}

    record ListOf(Shape item) implements Shape {}

    record MapOf(Shape value) implements Shape {}

    record Bound(Shape resolved, String setting) implements Shape {}

    /** A record. Its settings are looked up when needed, since records may contain themselves. */
    record Group(Class<?> type) implements Shape {
        public List<Setting> settings() {
            return Shapes.settings(type);
        }

        public Optional<Setting> flat() {
            return settings().stream().filter(Setting::isFlat).findFirst();
        }

        /** The texts that it can be written as. */
        public List<String> briefs() {
            ShortForm brief = type.getAnnotation(ShortForm.class);
            return brief == null ? List.of() : List.of(brief.value());
        }

        public boolean isInline() {
            return type.isAnnotationPresent(Inline.class);
        }
    }

    /** An interface: one of the records that implement it, told apart by {@code type}. */
    record OneOf(Class<?> family) implements Shape {
        public SequencedMap<String, Class<?>> kinds() {
            return Kinds.of(family);
        }
    }
}
