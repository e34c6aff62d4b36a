package dev.sluice.ui.form;

import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.combobox.ComboBox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextArea;
import dev.sluice.ui.kit.Kit;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Fields for the values of declared things: an action's params, or an object's properties. */
public final class ValueFields extends Div {
    private final Map<String, Supplier<JsonNode>> values = new LinkedHashMap<>();

    /** How to offer the objects that a reference can point to: their ids for a search, and each one's label. */
    public record References(BiFunction<Typed, String, List<String>> search, UnaryOperator<String> label) {}

    /** @param references null to have ids typed */
    public ValueFields(
            List<? extends Typed> declared,
            JsonNode given,
            Predicate<Typed> required,
            @Nullable References references) {
        setClassName("stack");
        for (Typed one : declared) {
            JsonNode value =
                    given.has(one.name()) ? given.get(one.name()) : requireNonNullElse(one.defaultValue(), Json.NULL);
            String label = one.name() + (required.test(one) ? " (required)" : "");
            boolean chosen = !one.list() && (one.type() == Type.ENUM || one.type() == Type.BOOLEAN);
            if (references != null && one.type() == Type.REFERENCE && !one.list())
                add(reference(one, label, value, references));
            else add(chosen ? choice(one, label, value) : typed(one, label, value));
        }
    }

    private Component choice(Typed declared, String label, JsonNode value) {
        List<JsonNode> options = new ArrayList<>(List.of(Json.NULL));
        options.addAll(Json.of(declared.type() == Type.ENUM ? declared.values() : List.of(true, false))
                .values());
        Select<JsonNode> select = Kit.select(label, options, value, _ -> {});
        select.setLabel(label);
        select.setItemLabelGenerator(option -> option.isNull() ? "Not set" : Json.spliced(option));
        select.setWidthFull();
        values.put(declared.name(), select::getValue);
        return select;
    }

    private Component reference(Typed declared, String label, JsonNode value, References references) {
        var box = new ComboBox<String>(label);
        box.setItems(
                query -> references.search().apply(declared, query.getFilter().orElse("")).stream()
                        .skip(query.getOffset())
                        .limit(query.getLimit()));
        box.setItemLabelGenerator(references.label()::apply);
        box.setValue(value.stringValue(null));
        box.setClearButtonVisible(true);
        box.setWidthFull();
        values.put(declared.name(), () -> Json.of(box.getValue()));
        return box;
    }

    private Component typed(Typed declared, String label, JsonNode value) {
        Typing typing = Typing.of(declared.valueType());
        String shown = value.isNull() ? "" : typing.write(value);
        var field = new TextArea(
                label,
                shown,
                declared.list()
                        ? "A list such as [\"a\", \"b\"]"
                        : declared.type() == Type.STRING
                                ? ""
                                : Texts.label(declared.type().description()));
        field.setHelperText(declared.description());
        field.setMinRows(1);
        field.setMaxRows(10);
        field.setWidthFull();
        // A field can't tell empty text from none, or keep a carriage return, so what was not touched stays as it was.
        values.put(
                declared.name(),
                () -> field.getValue().equals(shown)
                        ? value
                        : requireNonNullElse(typing.read(field.getValue()), Json.NULL));
        return field;
    }

    public ObjectNode values() {
        ObjectNode all = Json.object();
        values.forEach((name, value) -> all.set(name, value.get()));
        return all;
    }
}
