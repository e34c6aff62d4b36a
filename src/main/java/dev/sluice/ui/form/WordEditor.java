package dev.sluice.ui.form;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.combobox.ComboBox;
import dev.sluice.flow.trigger.HasWords;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Setting;
import dev.sluice.words.WordOverride;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Picks the word that an override replaces. A builder knows it by its English text, so typing searches that too. */
final class WordEditor {
    private WordEditor() {}

    static boolean edits(Setting setting) {
        return setting.component().getDeclaringRecord() == WordOverride.class
                && setting.key().equals("key");
    }

    static Component of(FieldContext context) {
        Map<String, String> english = context.edited()
                .checkAt(context.place())
                .flatMap(check -> check.enclosing(HasWords.class)
                        .map(owner -> owner.overridable(check.context().action())))
                .orElse(Map.of());
        String chosen = context.value().stringValue("");
        Set<String> keys = new LinkedHashSet<>(english.keySet());
        if (!chosen.isEmpty()) keys.add(chosen);
        ComboBox<String> picker = new ComboBox<>();
        picker.setAriaLabel(context.label());
        picker.setPlaceholder("Search the words…");
        picker.setItems(keys);
        picker.setItemLabelGenerator(
                key -> english.getOrDefault(key, "").isEmpty() ? key : "%s · %s".formatted(key, english.get(key)));
        if (!chosen.isEmpty()) picker.setValue(chosen);
        if (!english.getOrDefault(chosen, "").isEmpty())
            picker.setHelperText("In place of “%s”".formatted(english.get(chosen)));
        picker.addValueChangeListener(
                change -> context.restructure(picker.isEmpty() ? null : Json.of(change.getValue())));
        return picker;
    }
}
