package dev.sluice.ui.form;

import dev.sluice.value.Json;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.Setting;
import dev.sluice.value.shape.VisibleWhen;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One value in a form's document.
 *
 * @param setting the setting that it is, or that it is part of
 */
record FieldContext(Form form, String place, String label, Setting setting, boolean isWholeSetting) {
    FieldContext(Form form, String place, Setting setting) {
        this(form, place, setting.label(), setting, true);
    }

    FormDocument edited() {
        return form.edited();
    }

    FormResources resources() {
        return edited().resources();
    }

    /** Missing if it is left out. */
    JsonNode given() {
        return edited().document().at(place);
    }

    JsonNode value() {
        JsonNode fallback = setting.fallback();
        return given().isMissingNode() && fallback != null && isWholeSetting ? fallback : given();
    }

    /** Another setting of the record that this one belongs to. */
    JsonNode sibling(String key) {
        return edited().document().at(Json.parent(place)).path(key);
    }

    /** Whether the setting's {@link VisibleWhen} holds. */
    boolean applies() {
        return setting.appliesIn(edited().document().at(Json.parent(place)));
    }

    FieldContext under(Object key, String itsLabel) {
        return new FieldContext(form, Json.pointer(place, key), itsLabel, setting, false);
    }

    /** For a change that the control shows by itself. */
    void set(@Nullable JsonNode value) {
        edited().put(place, value);
        form.refresh();
    }

    /** For a change after which the form needs other controls. */
    void restructure(@Nullable JsonNode value) {
        String holder = Json.parent(place);
        JsonNode earlier = edited().document().at(holder).deepCopy();
        edited().put(place, value);
        if (isWholeSetting)
            new Places(
                            setting.component().getDeclaringRecord(),
                            edited().document().at(holder))
                    .hiddenByChoice(Json.pointer("", setting.key()), earlier)
                    .forEach(hidden -> edited().put(holder + hidden, null));
        form.rebuild(place);
    }

    void append(JsonNode item) {
        restructure(Json.array()
                .addAll(given().isArray() ? given().values() : List.of())
                .add(item));
    }

    /** What a binding here can start with. */
    List<String> names() {
        return edited().checkAt(place)
                .map(Completions::in)
                .orElse(List.of("$user.id", "$user.name", "$user.attributes", "$now", "$today"));
    }
}
