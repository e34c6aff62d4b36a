package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.HasPlaceholder;
import com.vaadin.flow.component.combobox.ComboBoxBase;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Op;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One condition of a filter that can have no bindings. So its value can be picked where the property has only so many. */
final class PlainCondition {
    private PlainCondition() {}

    static Div row(
            FieldContext context, Map<String, Typed> properties, ValueField.References references, Component remove) {
        String name = context.given().path("property").stringValue("");
        String op = context.given().path("op").stringValue("");
        Typed property = properties.get(name);
        Select<String> which = ChoiceEditors.choice(
                context.under("property", "Property"), List.copyOf(properties.keySet()), chosen -> {
                    // The old comparison and value may mean nothing to the new property.
                    Typed next = properties.get(chosen);
                    if (next != null)
                        context.restructure(Json.object()
                                .put("property", chosen)
                                .put("op", Comparisons.offeredFor(next).getFirst()));
                });
        Select<String> how = ChoiceEditors.choice(
                context.under("op", "Comparison"),
                property == null ? Op.words() : Comparisons.offeredFor(property),
                chosen -> {
                    ObjectNode changed = Json.copy(context.given()).put("op", chosen);
                    Optional<JsonNode> first = Json.items(changed.path("value")).stream()
                            .filter(value -> !Json.isAbsent(value))
                            .findFirst();
                    changed.remove("value");
                    first.ifPresent(value -> changed.set(
                            "value", chosen.equals("in") ? Json.array().add(value) : value));
                    context.restructure(changed);
                });
        how.setItemLabelGenerator(Comparisons::label);
        Div row = div("clause", which, how, remove);
        if (property == null || op.endsWith("Empty")) return row;
        Component value = value(context.under("value", "Value"), property, op.equals("in"), references);
        value.addClassName("whole");
        row.add(value);
        return row;
    }

    private static Component value(
            FieldContext context, Typed property, boolean many, ValueField.References references) {
        if (property.objectClass() != null)
            return picker(context, ValueField.reference(property, many, context.given(), references));
        if (many) return TextEditors.plain(context, TextConversion.LINES);
        if (property.type() == Type.ENUM || property.type() == Type.BOOLEAN) {
            Select<String> select = Components.select(
                    context.label(),
                    property.type() == Type.ENUM ? property.values() : List.of("true", "false"),
                    Json.isAbsent(context.given()) ? null : Json.spliced(context.given()),
                    chosen -> context.set(Json.of(chosen)));
            select.setPlaceholder("Choose…");
            return select;
        }
        Component field = TextEditors.plain(
                context, TextConversion.of(property.valueType().single()));
        if (property.type() != Type.STRING)
            ((HasPlaceholder) field).setPlaceholder(Texts.label(property.type().description()));
        return field;
    }

    private static Component picker(FieldContext context, ValueField field) {
        var box = (ComboBoxBase<?, ?, ?>) field.control();
        box.setAriaLabel(context.label());
        box.setPlaceholder("Choose…");
        box.setWidthFull();
        box.addValueChangeListener(
                _ -> context.set(box.isEmpty() ? null : field.value().get()));
        return box;
    }
}
