package dev.sluice.ui.data;

import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.select.Select;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Icon;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A column of a sheet, with the choice of where its cells go. */
public final class ColumnEntry extends Div {
    private static final String LEFT_OUT = "Leave it out";

    /**
     * @param noun what a target is called, such as Property
     * @param hints in the shape of {@link ImportHints}
     */
    public ColumnEntry(
            ImportPreview.Column column,
            String noun,
            List<String> targets,
            DirectObjects objects,
            UnsavedDocument hints) {
        setClassName("entry");
        add(
                Components.titled(column.name(), column.sample()),
                new Icon("arrow-right"),
                matching(column, noun, targets, hints));
        Named.find(
                        objects.dataClass().definition().properties(),
                        column.ignored() ? "" : requireNonNullElse(column.property(), ""))
                .ifPresent(property -> offerKeys(property, MatchByField.keys(objects, property), hints));
    }

    private void offerKeys(Property reference, List<String> keys, UnsavedDocument hints) {
        if (keys.isEmpty()) return;
        String place = Json.pointer("/matchBy", reference.name());
        List<String> options = keys.size() == 1
                ? keys
                : Stream.concat(Stream.of(""), keys.stream()).toList();
        add(MatchByField.of(
                "Find the %s by".formatted(reference.objectClass()),
                options,
                hints.document().at(place).stringValue(options.getFirst()),
                key -> hints.put(place, key.isEmpty() ? null : Json.of(key))));
    }

    private static Select<String> matching(
            ImportPreview.Column column, String noun, List<String> targets, UnsavedDocument hints) {
        List<String> options =
                Stream.concat(targets.stream(), Stream.of(LEFT_OUT)).toList();
        Select<String> select = Components.select(
                noun + " for " + column.name(), options, column.ignored() ? LEFT_OUT : column.property(), chosen -> {
                    ObjectNode document = hints.document().asObject();
                    document.withArrayProperty("ignore").removeIf(Json.of(column.name())::equals);
                    if (chosen.equals(LEFT_OUT))
                        document.withArrayProperty("ignore").add(column.name());
                    hints.put(
                            Json.pointer("/columns", column.name()), chosen.equals(LEFT_OUT) ? null : Json.of(chosen));
                });
        select.setPlaceholder("Choose…");
        return select;
    }
}
