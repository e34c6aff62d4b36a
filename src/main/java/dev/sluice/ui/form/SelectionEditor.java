package dev.sluice.ui.form;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.setting.SqlClass;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A tick for each property that an agent may see. One that is marked gdpr says where its values would go. */
final class SelectionEditor {
    private SelectionEditor() {}

    static Component of(FieldContext context) {
        ObjectClass subject = context.edited().subjectAt(context.place()).orElse(null);
        if (subject == null)
            return caption(
                    context.edited()
                                    .partAt(Json.parent(context.place()), SqlClass.class)
                                    .isPresent()
                            ? "Choose a class first."
                            : "Choose a data source first.");
        Set<String> chosen =
                context.given().valueStream().map(Json::spliced).collect(Collectors.toCollection(LinkedHashSet::new));
        // What is chosen but is no longer the class's stays in view, so that it can be unticked.
        List<String> all = Stream.concat(
                        Stream.concat(
                                        subject.properties().stream()
                                                .sorted(Comparator.comparing(property -> property.gdpr() != null)),
                                        subject.allProperties().stream()
                                                .filter(property -> !property.isId()
                                                        && !subject.fileFacts().contains(property)))
                                .map(Property::name),
                        chosen.stream())
                .distinct()
                .toList();
        Div ticks = div("properties");
        for (String name : all) {
            Span effect = caption("");
            String ids = Named.names(subject.personalKey()).contains(name) ? ", and so are this tool's ids" : "";
            Runnable explain = () -> effect.setText(
                    chosen.contains(name) ? "Sent to the model's provider" : "Hidden from the agent" + ids);
            var tick = new Checkbox(name, chosen.contains(name), change -> {
                if (change.getValue()) chosen.add(name);
                else chosen.remove(name);
                context.set(Json.of(all.stream().filter(chosen::contains).toList()));
                explain.run();
            });
            explain.run();
            Optional<Property> property = Named.find(subject.properties(), name);
            Div row = div("row", tick);
            if (property.filter(Property::trusted).isPresent()) row.add(chip("success", "shield-check", "Trusted"));
            property.map(Property::gdpr)
                    .ifPresent(mark -> row.add(chip("warning", "shield", Texts.label(mark.toString())), effect));
            ticks.add(row.getComponentCount() > 1 ? row : tick);
        }
        return ticks;
    }
}
