package dev.sluice.ui.form;

import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.HasAriaLabel;
import com.vaadin.flow.component.HasHelper;
import com.vaadin.flow.component.HasLabel;
import com.vaadin.flow.component.HasSize;
import com.vaadin.flow.component.combobox.ComboBox;
import com.vaadin.flow.component.combobox.MultiSelectComboBox;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextArea;
import com.vaadin.flow.data.provider.CallbackDataProvider;
import com.vaadin.flow.data.value.ValueChangeMode;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A control for the value of a param or a property, with a supplier of that value. */
public record ValueField(Component control, Supplier<JsonNode> value) {

    /** How to offer the objects that a reference can point to: their ids for a search, and each one's label. */
    public record References(BiFunction<Typed, String, List<String>> search, BiFunction<Typed, String, String> label) {}

    /** @param label empty where the control stands under a heading, as in a grid */
    public static ValueField of(Typed declared, String label, JsonNode value, References references) {
        boolean chosen = !declared.list() && (declared.type() == Type.ENUM || declared.type() == Type.BOOLEAN);
        ValueField field = declared.type() == Type.REFERENCE
                ? reference(declared, declared.list(), value, references)
                : chosen ? choice(declared, value) : typed(declared, value);
        ((HasSize) field.control).setWidthFull();
        if (label.isEmpty()) {
            ((HasAriaLabel) field.control).setAriaLabel(declared.name());
        } else {
            ((HasLabel) field.control).setLabel(label);
            ((HasHelper) field.control).setHelperText(declared.description());
        }
        return field;
    }

    private static ValueField choice(Typed declared, JsonNode value) {
        List<JsonNode> options = new ArrayList<>(List.of(Json.NULL));
        options.addAll(Json.of(declared.type() == Type.ENUM ? declared.values() : List.of(true, false))
                .values());
        var select = new Select<JsonNode>();
        select.setItems(options);
        select.setValue(value);
        select.setItemLabelGenerator(option -> option.isNull() ? "Not set" : Json.spliced(option));
        return new ValueField(select, () -> Json.of(select.getValue()));
    }

    static ValueField reference(Typed declared, boolean many, JsonNode value, References references) {
        CallbackDataProvider.FetchCallback<String, String> found =
                query -> references.search().apply(declared, query.getFilter().orElse("")).stream()
                        .skip(query.getOffset())
                        .limit(query.getLimit());
        if (!many) {
            var box = new ComboBox<String>();
            box.setItems(found);
            box.setItemLabelGenerator(id -> references.label().apply(declared, id));
            box.setValue(value.stringValue(null));
            box.setClearButtonVisible(true);
            return new ValueField(box, () -> Json.of(box.getValue()));
        }
        var box = new MultiSelectComboBox<String>();
        Set<String> ids = value.valueStream().map(Json::spliced).collect(Collectors.toCollection(LinkedHashSet::new));
        box.setItems(found);
        box.setItemLabelGenerator(id -> references.label().apply(declared, id));
        box.setValue(ids);
        return new ValueField(box, () -> box.getValue().equals(ids) ? value : Json.of(box.getValue()));
    }

    private static ValueField typed(Typed declared, JsonNode value) {
        TextConversion typing = TextConversion.of(declared.valueType());
        String shown = value.isNull() ? "" : typing.write(value);
        var field = new TextArea(
                null,
                shown,
                declared.list()
                        ? "A list such as [\"a\", \"b\"]"
                        : declared.type() == Type.STRING
                                ? ""
                                : declared.type() == Type.INTEGER
                                        ? "A whole number"
                                        : Texts.label(declared.type().description()));
        field.setMinRows(1);
        field.setMaxRows(10);
        field.addClassName("one-line");
        field.setValueChangeMode(ValueChangeMode.EAGER);
        // A field can't tell empty text from none, or keep a carriage return, so what was not touched stays as it was.
        return new ValueField(
                field,
                () -> field.getValue().equals(shown)
                        ? value
                        : requireNonNullElse(typing.read(field.getValue()), Json.NULL));
    }
}
