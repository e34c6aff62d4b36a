package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.code;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.contextmenu.ContextMenu;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.NativeButton;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.component.textfield.TextField;
import dev.sluice.data.NewValues;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.setting.PropertyValues;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Op;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Editors for filters, sorts and objects of values: a few small controls to a row. */
final class ClauseEditors {

    private ClauseEditors() {}

    static Component filter(FieldContext context) {
        if (!context.value().isArray()) return TextEditors.bound(context, TextConversion.ANY, "");
        Div rows = div("field");
        for (int i = 0; i < context.given().size(); i++) rows.add(condition(context.under(i, "Condition")));
        List<String> names = List.copyOf(properties(context).keySet());
        Supplier<JsonNode> fresh = () -> Json.object()
                .put("property", names.size() > 1 ? names.get(1) : "id")
                .put("op", "eq");
        Div adders = div("row", Components.linkButton("Add condition", "plus", () -> context.append(fresh.get())));
        if (!context.place().endsWith("/any"))
            adders.add(Components.linkButton(
                    "Any of…",
                    "plus",
                    () -> context.append(Json.object().set("any", Json.array().add(fresh.get())))));
        rows.add(adders);
        return rows;
    }

    private static Component condition(FieldContext context) {
        if (!context.given().isObject())
            return div("clause", whole(TextEditors.bound(context, TextConversion.ANY, "")), remove(context));
        if (context.given().has("any")) {
            return div(
                    "items",
                    div(
                            "section",
                            div(
                                    "fields",
                                    div("row", span("caption grow", "Any of these"), remove(context)),
                                    filter(context.under("any", "Any of")))));
        }
        Map<String, Typed> properties = properties(context);
        Div row = context.resources()
                .references()
                .map(references -> PlainCondition.row(context, properties, references, remove(context)))
                .orElseGet(() -> conditionWithBindings(context, properties));
        return div("field", row, context.form().problemLabel(context.place()));
    }

    private static Div conditionWithBindings(FieldContext context, Map<String, Typed> properties) {
        Select<String> op = ChoiceEditors.choice(context.under("op", "Comparison"), Op.words());
        op.setItemLabelGenerator(Comparisons::label);
        Div row = div(
                "clause",
                ChoiceEditors.choice(context.under("property", "Property"), List.copyOf(properties.keySet())),
                op,
                remove(context));
        String word = context.given().path("op").stringValue("");
        Typed property = properties.get(context.given().path("property").stringValue(""));
        if (!word.endsWith("Empty")) {
            TextConversion typing = property == null || word.equals("in")
                    ? TextConversion.ANY
                    : TextConversion.of(property.valueType().single());
            row.add(whole(TextEditors.bound(
                    context.under("value", "Value"), typing, word.equals("in") ? "[\"a\", \"b\"]" : hint(property))));
        }
        return row;
    }

    static Component sort(FieldContext context) {
        if (!context.value().isArray()) return TextEditors.bound(context, TextConversion.ANY, "");
        List<String> names = properties(context).entrySet().stream()
                .filter(property -> property.getValue().valueType().hasOrder())
                .map(Map.Entry::getKey)
                .toList();
        Div rows = div("field");
        for (int i = 0; i < context.given().size(); i++) {
            FieldContext key = context.under(i, "Sort");
            FieldContext descending = key.under("descending", "Descending");
            rows.add(div(
                    "clause",
                    ChoiceEditors.choice(key.under("property", "Sort by"), names),
                    new Checkbox(
                            "Descending",
                            descending.given().booleanValue(false),
                            change -> descending.set(Json.of(change.getValue()))),
                    remove(key)));
        }
        rows.add(div(
                "",
                Components.linkButton(
                        "Add sort",
                        "plus",
                        () -> context.append(Json.object()
                                .put(
                                        "property",
                                        names.isEmpty() || names.contains(ObjectClass.CREATED_AT.name())
                                                ? ObjectClass.CREATED_AT.name()
                                                : names.getFirst())))));
        return rows;
    }

    static Component values(FieldContext context) {
        List<Property> own = context.edited()
                .subjectAt(context.place())
                .map(ObjectClass::properties)
                .orElse(List.of());
        if (own.isEmpty() && context.given().isMissingNode())
            return caption(
                    context.edited().subjectAt(context.place()).isEmpty()
                            ? "Choose a data source first."
                            : "Its class has no properties to set.");
        boolean isUpdate = context.edited()
                .checkAt(context.place())
                .flatMap(check -> check.enclosing(PropertyValues.Updating.class))
                .isPresent();
        return entries(context, Named.names(own), entry -> {
            Property property = Named.find(own, entry.label()).orElse(null);
            if (property != null && isUpdate && NewValues.canAddTo(property)) return number(entry, property);
            return TextEditors.bound(
                    entry,
                    property == null ? TextConversion.ANY : TextConversion.of(property.valueType()),
                    hint(property));
        });
    }

    private static Component number(FieldContext context, Property property) {
        boolean adds = context.given().isObject();
        FieldContext typed = adds ? context.under(NewValues.ADD, context.label()) : context;
        var how = new Select<Boolean>();
        how.setItems(false, true);
        how.setItemLabelGenerator(adding -> adding ? "Add" : "Set to");
        how.setAriaLabel("How to change " + context.label());
        how.setValue(adds);
        how.addValueChangeListener(change -> {
            JsonNode value = typed.given().missingAs(Json.of(""));
            context.restructure(change.getValue() ? Json.object().set(NewValues.ADD, value) : value);
        });
        return div(
                "field",
                how,
                TextEditors.bound(typed, TextConversion.ANY, adds ? "An amount, such as -1" : hint(property)));
    }

    /** @param keys those to choose from; with none, a key is typed */
    static Component entries(FieldContext context, List<String> keys, Function<FieldContext, Component> editor) {
        if (!context.value().isObject()) return TextEditors.bound(context, TextConversion.ANY, "");
        Div rows = div("field");
        for (String key : context.given().propertyNames()) {
            FieldContext entry = context.under(key, key);
            rows.add(
                    div("row", code(key), div("grow"), remove(entry)),
                    editor.apply(entry),
                    context.form().problemLabel(entry.place()));
        }
        Consumer<String> add = key -> context.under(key, key).restructure(Json.of(""));
        NativeButton adder = Components.linkButton("Add value", "plus", () -> {
            if (!keys.isEmpty()) return;
            TextField name = Components.textField("Name", "", "");
            new Modal("Add to " + context.label().toLowerCase(Locale.ROOT), name)
                    .withAction("Add", () -> {
                        if (name.getValue().isBlank()
                                || context.given().has(name.getValue().strip()))
                            throw Failure.validation("Give a name that is not here yet.");
                        add.accept(name.getValue().strip());
                    })
                    .open();
        });
        List<String> free =
                keys.stream().filter(key -> !context.given().has(key)).toList();
        if (!free.isEmpty()) {
            ContextMenu menu = Components.menu(adder);
            free.forEach(key -> menu.addItem(key, _ -> add.accept(key)));
        }
        if (keys.isEmpty() || !free.isEmpty()) rows.add(div("", adder));
        return rows;
    }

    /** The class's own properties, and those one reference away. */
    private static Map<String, Typed> properties(FieldContext context) {
        List<Property> own = context.edited()
                .subjectAt(context.place())
                .map(ObjectClass::allProperties)
                .orElse(List.of());
        Map<String, Typed> all = new LinkedHashMap<>();
        own.forEach(property -> all.put(property.name(), property));
        for (Property reference : own) {
            context.edited()
                    .schema()
                    .find(reference.list() ? null : reference.objectClass())
                    .ifPresent(target -> target.allProperties()
                            .forEach(property -> all.put(reference.name() + "." + property.name(), property)));
        }
        return all;
    }

    private static String hint(@Nullable Typed property) {
        if (property == null) return "";
        return property.type() == Type.ENUM
                ? String.join(", ", property.values())
                : property.type().description();
    }

    private static Component whole(Component control) {
        control.addClassName("whole");
        return control;
    }

    private static Component remove(FieldContext context) {
        return iconButton("Remove " + context.label().toLowerCase(Locale.ROOT), "x", () -> context.restructure(null));
    }
}
