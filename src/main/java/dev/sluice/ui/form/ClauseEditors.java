package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.code;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;
import static dev.sluice.ui.kit.Kit.span;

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
import dev.sluice.ui.kit.Kit;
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
    private static final Map<String, String> OPS = Map.of(
            "eq",
            "is",
            "ne",
            "is not",
            "lt",
            "<",
            "lte",
            "≤",
            "gt",
            ">",
            "gte",
            "≥",
            "in",
            "is one of",
            "isEmpty",
            "is empty",
            "isNotEmpty",
            "is not empty");

    private ClauseEditors() {}

    static Component filter(Spot spot) {
        if (!spot.value().isArray()) return TextEditors.bound(spot, Typing.ANY, "");
        Div rows = div("field");
        for (int i = 0; i < spot.given().size(); i++) rows.add(condition(spot.under(i, "Condition")));
        List<String> names = List.copyOf(properties(spot).keySet());
        Supplier<JsonNode> fresh = () -> Json.object()
                .put("property", names.size() > 1 ? names.get(1) : "id")
                .put("op", "eq");
        Div adders = div("row", Kit.linkButton("Add condition", "plus", () -> spot.append(fresh.get())));
        if (!spot.place().endsWith("/any"))
            adders.add(Kit.linkButton(
                    "Any of…",
                    "plus",
                    () -> spot.append(Json.object().set("any", Json.array().add(fresh.get())))));
        rows.add(adders);
        return rows;
    }

    private static Component condition(Spot spot) {
        if (!spot.given().isObject())
            return div("clause", whole(TextEditors.bound(spot, Typing.ANY, "")), remove(spot));
        if (spot.given().has("any")) {
            return div(
                    "items",
                    div(
                            "section",
                            div(
                                    "fields",
                                    div("row", span("caption grow", "Any of these"), remove(spot)),
                                    filter(spot.under("any", "Any of")))));
        }
        Map<String, Typed> properties = properties(spot);
        Select<String> op = Editors.choice(spot.under("op", "Comparison"), Op.words());
        op.setItemLabelGenerator(word -> OPS.getOrDefault(word, word));
        Div row = div(
                "clause",
                Editors.choice(spot.under("property", "Property"), List.copyOf(properties.keySet())),
                op,
                remove(spot));
        String word = spot.given().path("op").stringValue("");
        Typed property = properties.get(spot.given().path("property").stringValue(""));
        if (!word.endsWith("Empty")) {
            Typing typing = property == null || word.equals("in")
                    ? Typing.ANY
                    : Typing.of(property.valueType().single());
            row.add(whole(TextEditors.bound(
                    spot.under("value", "Value"), typing, word.equals("in") ? "[\"a\", \"b\"]" : hint(property))));
        }
        return div("field", row, spot.form().trouble(spot.place()));
    }

    static Component sort(Spot spot) {
        if (!spot.value().isArray()) return TextEditors.bound(spot, Typing.ANY, "");
        List<String> names = properties(spot).entrySet().stream()
                .filter(property -> property.getValue().valueType().hasOrder())
                .map(Map.Entry::getKey)
                .toList();
        Div rows = div("field");
        for (int i = 0; i < spot.given().size(); i++) {
            Spot key = spot.under(i, "Sort");
            Spot descending = key.under("descending", "Descending");
            rows.add(div(
                    "clause",
                    Editors.choice(key.under("property", "Sort by"), names),
                    new Checkbox(
                            "Descending",
                            descending.given().booleanValue(false),
                            change -> descending.set(Json.of(change.getValue()))),
                    remove(key)));
        }
        rows.add(div(
                "",
                Kit.linkButton(
                        "Add sort",
                        "plus",
                        () -> spot.append(Json.object().put("property", ObjectClass.CREATED_AT.name())))));
        return rows;
    }

    static Component values(Spot spot) {
        List<Property> own = spot.edited()
                .subjectAt(spot.place())
                .map(ObjectClass::properties)
                .orElse(List.of());
        if (own.isEmpty() && spot.given().isMissingNode())
            return caption(
                    spot.edited().subjectAt(spot.place()).isEmpty()
                            ? "Choose a data source first."
                            : "Its class has no properties to set.");
        boolean isUpdate = spot.edited()
                .checkAt(spot.place())
                .flatMap(check -> check.enclosing(PropertyValues.Updating.class))
                .isPresent();
        return entries(spot, Named.names(own), entry -> {
            Property property = Named.find(own, entry.label()).orElse(null);
            if (property != null && isUpdate && NewValues.canAddTo(property)) return number(entry, property);
            return TextEditors.bound(
                    entry, property == null ? Typing.ANY : Typing.of(property.valueType()), hint(property));
        });
    }

    private static Component number(Spot spot, Property property) {
        boolean adds = spot.given().isObject();
        Spot typed = adds ? spot.under(NewValues.ADD, spot.label()) : spot;
        var how = new Select<Boolean>();
        how.setItems(false, true);
        how.setItemLabelGenerator(adding -> adding ? "Add" : "Set to");
        how.setAriaLabel("How to change " + spot.label());
        how.setValue(adds);
        how.addValueChangeListener(change -> {
            JsonNode value = typed.given().missingAs(Json.of(""));
            spot.restructure(change.getValue() ? Json.object().set(NewValues.ADD, value) : value);
        });
        return div("field", how, TextEditors.bound(typed, Typing.ANY, adds ? "An amount, such as -1" : hint(property)));
    }

    /** @param keys those to choose from; with none, a key is typed */
    static Component entries(Spot spot, List<String> keys, Function<Spot, Component> editor) {
        if (!spot.value().isObject()) return TextEditors.bound(spot, Typing.ANY, "");
        Div rows = div("field");
        for (String key : spot.given().propertyNames()) {
            Spot entry = spot.under(key, key);
            rows.add(
                    div("row", code(key), div("grow"), remove(entry)),
                    editor.apply(entry),
                    spot.form().trouble(entry.place()));
        }
        Consumer<String> add = key -> spot.under(key, key).restructure(Json.of(""));
        NativeButton adder = Kit.linkButton("Add value", "plus", () -> {
            if (!keys.isEmpty()) return;
            TextField name = Kit.textField("Name", "", "");
            new Modal("Add to " + spot.label().toLowerCase(Locale.ROOT), name)
                    .offering("Add", () -> {
                        if (name.getValue().isBlank()
                                || spot.given().has(name.getValue().strip()))
                            throw Failure.validation("Give a name that is not here yet.");
                        add.accept(name.getValue().strip());
                    })
                    .open();
        });
        List<String> free = keys.stream().filter(key -> !spot.given().has(key)).toList();
        if (!free.isEmpty()) {
            ContextMenu menu = Kit.menu(adder);
            free.forEach(key -> menu.addItem(key, _ -> add.accept(key)));
        }
        if (keys.isEmpty() || !free.isEmpty()) rows.add(div("", adder));
        return rows;
    }

    /** The class's own properties, and those one reference away. */
    private static Map<String, Typed> properties(Spot spot) {
        List<Property> own = spot.edited()
                .subjectAt(spot.place())
                .map(ObjectClass::allProperties)
                .orElse(List.of());
        Map<String, Typed> all = new LinkedHashMap<>();
        own.forEach(property -> all.put(property.name(), property));
        for (Property reference : own) {
            spot.edited()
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

    private static Component remove(Spot spot) {
        return iconButton("Remove " + spot.label().toLowerCase(Locale.ROOT), "x", () -> spot.restructure(null));
    }
}
