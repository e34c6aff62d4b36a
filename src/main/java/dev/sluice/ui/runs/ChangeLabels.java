package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.span;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Span;
import dev.sluice.data.Change;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.data.ReferenceLabels;
import dev.sluice.ui.kit.ChangedText;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What a change's object and values are called on a screen. It knows only what the change has, and what the reader may look up.
 *
 * @param properties those of the change's class. None, if that has been renamed or deleted since
 */
record ChangeLabels(ReferenceLabels references, List<Property> properties) {
    private static final int MAX_NAME = 80;

    static ChangeLabels of(ReferenceLabels references, Optional<DataClass> dataClass) {
        return new ChangeLabels(
                references,
                dataClass.stream()
                        .flatMap(known -> Stream.concat(
                                known.definition().fileFacts().stream(), known.definition().properties().stream()))
                        .toList());
    }

    /** Its first text. Without one, its other values tell it apart better than its id would. */
    String nameOf(Change change) {
        JsonNode object = change.object();
        List<String> texts = properties.stream()
                .filter(property -> property.type() == Type.STRING && !property.list())
                .map(Property::name)
                .toList();
        String stored = references.of(change.key());
        String id = references.idOf(change.key());
        // An approval has only the properties that its tool shows, and the label may not be among those.
        if (!texts.isEmpty() && !object.has(texts.getFirst()) && !stored.equals(id))
            return Texts.shorten(stored, MAX_NAME);

        String name = setAmong(texts, object)
                .findFirst()
                .orElseGet(
                        () -> setAmong(Named.names(properties), object).limit(3).collect(joining(" · ")));
        return name.isEmpty() ? id : Texts.shorten(name, MAX_NAME);
    }

    private Stream<String> setAmong(List<String> names, JsonNode object) {
        return names.stream().filter(name -> isSet(name, object)).map(name -> text(name, object));
    }

    /** Whether that property has anything to read. */
    boolean isSet(String name, JsonNode object) {
        return object.hasNonNull(name) && !text(name, object).isBlank();
    }

    /** That property of one version of an object, with what differs from the other version marked. */
    Span value(String name, JsonNode object, JsonNode other) {
        if (!object.hasNonNull(name)) return span("unset", "unset");
        String text = text(name, object);
        if (text.isEmpty()) return span("unset", "empty");
        if (!other.hasNonNull(name) || Json.same(object.path(name), other.path(name))) return new ChangedText(text);
        String otherText = text(name, other);
        // Two objects can have one label, and two lists can read the same.
        return text.equals(otherText)
                ? new ChangedText(withStored(text, object.path(name)), withStored(text, other.path(name)))
                : new ChangedText(text, otherText);
    }

    private static String withStored(String text, JsonNode value) {
        return "%s (%s)".formatted(text, Json.spliced(value));
    }

    private String text(String name, JsonNode object) {
        JsonNode value = object.path(name);
        return Named.find(properties, name)
                .map(property -> references.shown(property, value))
                .orElseGet(() -> Json.spliced(value));
    }
}
