package dev.sluice.value.shape;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One component of a record.
 *
 * @param fallback what it is when left out; null if it then has no value
 */
public record Setting(
        String key, Shape shape, @Nullable JsonNode fallback, boolean optional, RecordComponent component) {

    public boolean required() {
        return fallback == null && !optional;
    }

    public boolean isFlat() {
        return component.isAnnotationPresent(Flat.class);
    }

    public String label() {
        return labelOf(key);
    }

    public static String labelOf(String key) {
        // The A of oneAtATime is a word of its own.
        return Texts.label(key.replaceAll("(?<=\\p{Ll}A)(?=\\p{Lu})", "_"));
    }

    public String help() {
        Help help = component.getAnnotation(Help.class);
        return help == null ? "" : help.value();
    }

    public Optional<String> heading() {
        return Optional.ofNullable(component.getAnnotation(Heading.class)).map(Heading::value);
    }

    public boolean isEditedAs(EditedAs.Control control) {
        EditedAs chosen = component.getAnnotation(EditedAs.class);
        return chosen != null && chosen.value() == control;
    }

    public boolean offers(Class<?> kind) {
        Offers only = component.getAnnotation(Offers.class);
        return only == null || List.of(only.value()).contains(Kinds.kind(kind).name());
    }

    /** Whether its {@link VisibleWhen} holds, if it has one, in the JSON of the record that it belongs to. */
    public boolean appliesIn(JsonNode record) {
        VisibleWhen when = component.getAnnotation(VisibleWhen.class);
        if (when == null) return true;
        ObjectNode values = Json.object();
        for (Setting other : Shapes.settings(component.getDeclaringRecord()))
            values.set(
                    other.key(), record.hasNonNull(other.key()) ? record.get(other.key()) : Json.of(other.fallback()));
        String value = Json.spliced(values.at("/" + when.setting()));
        return (when.is().length == 0 || List.of(when.is()).contains(value))
                && !List.of(when.isNot()).contains(value);
    }

    public @Nullable Object valueIn(Object record) {
        try {
            return component.getAccessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Can't read " + component, e);
        }
    }
}
