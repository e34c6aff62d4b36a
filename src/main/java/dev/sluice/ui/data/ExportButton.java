package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Anchor;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.CsvExport;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Downloads the rows that the grid has, in its order. Where a reference can be named in several ways, it first asks which. */
final class ExportButton {
    private ExportButton() {}

    static Component of(DirectObjects objects, Supplier<Criteria> criteria) {
        List<Property> undecided = objects.dataClass().definition().properties().stream()
                .filter(property -> MatchByField.keys(objects, property).size() > 1)
                .toList();
        Component export = undecided.isEmpty()
                ? link(objects, criteria, Map.of())
                : button("Export", "download", () -> ask(objects, criteria, undecided));
        export.addClassName("export");
        return export;
    }

    private static void ask(DirectObjects objects, Supplier<Criteria> criteria, List<Property> references) {
        Map<String, String> matchBy = new ConcurrentHashMap<>();
        var modal = new Modal(
                "Export " + objects.dataClass().name(),
                caption("The file has the rows that are shown, in their order."));
        for (Property reference : references) {
            List<String> keys = MatchByField.keys(objects, reference);
            modal.body()
                    .add(MatchByField.of(
                            "Name each %s by".formatted(reference.name()),
                            keys,
                            keys.getFirst(),
                            key -> matchBy.put(reference.name(), key)));
        }
        Anchor link = link(objects, criteria, matchBy);
        link.addClassName("primary");
        modal.closable().getFooter().add(link);
        modal.open();
    }

    private static Anchor link(DirectObjects objects, Supplier<Criteria> criteria, Map<String, String> matchBy) {
        return Components.download(
                "Export",
                objects.dataClass().name() + ".csv",
                out -> CsvExport.to(out, objects, criteria.get(), matchBy));
    }
}
