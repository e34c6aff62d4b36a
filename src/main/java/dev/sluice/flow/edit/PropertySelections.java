package dev.sluice.flow.edit;

import dev.sluice.data.classes.Property;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.setting.OnDataSource;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A tool's ticks were made for one class. A namesake in another may be marked gdpr, and must be ticked anew. */
public final class PropertySelections {
    private PropertySelections() {}

    /** Changes the document: the tools under that place that work on that data source lose their marked properties. */
    public static void untickMarked(JsonNode document, CatalogSnapshot snapshot, String under, String dataSource) {
        CheckedFlow flow = CheckedFlow.of(document, snapshot, SchemaChanges.NONE, Optional.empty());
        Shapes.all(OnDataSource.class, flow.flow())
                .filter(tool -> tool.dataSource().name().equals(dataSource)
                        && flow.placeOf(tool).startsWith(under + "/"))
                .flatMap(tool -> Shapes.all(SelectedProperties.class, tool))
                .forEach(selected -> flow.at(flow.placeOf(selected))
                        .flatMap(Check::subject)
                        .ifPresent(dataClass -> Json.put(
                                document,
                                flow.placeOf(selected),
                                Json.of(Named.names(selected.names()).stream()
                                        .filter(name -> Named.find(dataClass.allProperties(), name)
                                                .map(Property::gdpr)
                                                .isEmpty())
                                        .toList()))));
    }
}
