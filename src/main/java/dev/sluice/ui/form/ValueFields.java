package dev.sluice.ui.form;

import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.HasHelper;
import com.vaadin.flow.component.HasValue;
import com.vaadin.flow.component.html.Div;
import dev.sluice.value.Json;
import dev.sluice.value.Typed;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Fields for the values of declared things: an action's params, or an object's properties. */
public final class ValueFields extends Div {
    private final Map<String, ValueField> fields = new LinkedHashMap<>();

    public <T extends Typed> ValueFields(
            List<T> declared, JsonNode given, Predicate<T> required, ValueField.References references) {
        setClassName("stack");
        for (T one : declared) {
            JsonNode value = given.has(one.name()) ? given.get(one.name()) : one.initialValue();
            ValueField field =
                    ValueField.of(one, one.name() + (required.test(one) ? " (required)" : ""), value, references);
            fields.put(one.name(), field);
            add(field.control());
        }
    }

    public void setReadOnly() {
        fields.values().forEach(field -> ((HasValue<?, ?>) field.control()).setReadOnly(true));
    }

    public void setReadOnly(String name, String why) {
        Component control = requireNonNull(fields.get(name)).control();
        ((HasValue<?, ?>) control).setReadOnly(true);
        ((HasHelper) control).setHelperText(why);
    }

    public ObjectNode values() {
        ObjectNode all = Json.object();
        fields.forEach((name, field) -> all.set(name, field.value().get()));
        return all;
    }
}
