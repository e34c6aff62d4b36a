package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Anchor;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.SheetExport;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Named;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Downloads the rows that the grid has, in its order. It also asks how to name a reference, unless the label that the grid shows is its only key. */
final class ExportButton {
    private ExportButton() {}

    static Component of(DirectObjects objects, Supplier<Criteria> criteria) {
        List<Property> undecided = objects.properties(objects.dataClass(), Grant.Operation.READ).stream()
                .filter(property -> objects.readableTarget(property)
                        .filter(target -> needsChoice(
                                ReadableClasses.narrowed(objects, target).definition()))
                        .isPresent())
                .toList();
        Component export = button("Export", "download", () -> ask(objects, criteria, undecided));
        export.addClassName("export");
        return export;
    }

    private static boolean needsChoice(ObjectClass target) {
        return target.keys().size() > 1
                || (target.keys().size() == 1
                        && (target.exportKey().isId() || !target.exportKey().equals(target.labelProperty())));
    }

    private static void ask(DirectObjects objects, Supplier<Criteria> criteria, List<Property> references) {
        Map<String, String> matchBy = new ConcurrentHashMap<>();
        var modal = new Modal(
                "Export " + objects.dataClass().name(),
                caption("The file has the rows that are shown, in their order. CSV imports again unchanged."));
        for (Property reference : references) {
            ObjectClass target = objects.readableTarget(reference)
                    .map(found -> ReadableClasses.narrowed(objects, found).definition())
                    .orElse(null);
            if (target == null) continue;
            modal.body()
                    .add(MatchByField.of(
                            "Name each %s by".formatted(reference.name()),
                            Named.names(target.keys()),
                            target.exportKey().name(),
                            key -> matchBy.put(reference.name(), key)));
        }
        BiFunction<String, SheetExport.Format, Anchor> link = (label, format) -> Components.download(
                label,
                objects.dataClass().name() + "." + format,
                out -> SheetExport.to(out, format, objects, criteria.get(), matchBy));
        Anchor csv = link.apply("CSV", SheetExport.Format.CSV);
        csv.addClassName("primary");
        modal.closable().getFooter().add(link.apply("Excel", SheetExport.Format.XLSX), csv);
        modal.open();
    }
}
