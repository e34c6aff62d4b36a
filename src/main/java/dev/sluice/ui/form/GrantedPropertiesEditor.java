package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Which of its class's properties a grant gives. It lists each by its {@code renamedFrom}, if it has one, which stays the same while a name is typed. */
final class GrantedPropertiesEditor {
    private GrantedPropertiesEditor() {}

    static Component of(FieldContext context) {
        String objectClass = Json.parent(Json.parent(Json.parent(context.place())));
        Map<String, JsonNode> properties = new LinkedHashMap<>();
        for (JsonNode property : context.edited().document().at(objectClass).path("properties"))
            properties.put(
                    property.path("renamedFrom")
                            .stringValue(property.path("name").stringValue("")),
                    property);
        boolean isLimited = context.given().isArray();
        Div field = div(
                "field",
                Components.segments(
                        context.label(),
                        List.of(false, true),
                        isLimited,
                        some -> some ? "Only those ticked" : "All properties",
                        some -> {
                            if (some != isLimited) context.restructure(some ? Json.of(properties.keySet()) : null);
                        }));
        if (!isLimited) return field;
        Set<String> chosen =
                context.given().valueStream().map(Json::spliced).collect(Collectors.toCollection(HashSet::new));
        Div ticks = div("granted");
        properties.forEach((key, property) -> {
            var tick = new Checkbox(property.path("name").stringValue(""), chosen.contains(key), change -> {
                if (change.getValue()) chosen.add(key);
                else chosen.remove(key);
                context.set(Json.of(
                        properties.keySet().stream().filter(chosen::contains).toList()));
            });
            Div row = div("row", tick);
            property.path("gdpr")
                    .stringValueOpt()
                    .ifPresent(mark -> row.add(chip("warning", "shield", Texts.label(mark))));
            ticks.add(row);
        });
        field.add(
                ticks, caption("The id is always included. A property that is added later is not, until you tick it."));
        return field;
    }
}
