package dev.sluice.ui.data;

import com.vaadin.flow.component.select.Select;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.kit.Components;
import dev.sluice.value.Named;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Chooses the unique property that a sheet names a reference's objects by. */
final class MatchByField {
    private MatchByField() {}

    /** Empty where the reference's class has none, or the caller may not read that. */
    static List<String> keys(DirectObjects objects, Property reference) {
        return objects.readableTarget(reference)
                .map(target -> Named.names(
                        ReadableClasses.narrowed(objects, target).definition().keys()))
                .orElse(List.of());
    }

    /** @param options the empty string among them stands for any unique property */
    static Select<String> of(String label, List<String> options, String chosen, Consumer<String> choose) {
        Select<String> select = Components.select(
                label, Stream.concat(options.stream(), Stream.of("id")).toList(), chosen, choose);
        select.setLabel(label);
        select.setItemLabelGenerator(name -> name.isEmpty() ? "Any unique property" : name);
        select.setWidthFull();
        return select;
    }
}
