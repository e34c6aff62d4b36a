package dev.sluice.flow.edit;

import dev.sluice.data.classes.Property;
import dev.sluice.flow.Library;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.Renames;
import dev.sluice.flow.setting.OnDataSource;
import dev.sluice.flow.setting.Selected;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Shapes;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A tool's ticks were made for one class. A namesake in another may be marked gdpr, and must be ticked anew. */
public final class Selections {
    private Selections() {}

    /** Changes the document: the tools under that place that work on that data source lose their marked properties. */
    public static void untickMarked(JsonNode document, Library library, String under, String dataSource) {
        CheckedFlow flow = CheckedFlow.of(document, library, Renames.NONE, Optional.empty());
        Shapes.all(OnDataSource.class, flow.flow())
                .filter(tool -> tool.dataSource().name().equals(dataSource)
                        && flow.placeOf(tool).startsWith(under + "/"))
                .flatMap(tool -> Shapes.all(Selected.class, tool))
                .forEach(selected -> flow.at(flow.placeOf(selected))
                        .flatMap(Check::subject)
                        .ifPresent(table -> Json.put(
                                document,
                                flow.placeOf(selected),
                                Json.of(Named.names(selected.names()).stream()
                                        .filter(name -> Named.find(table.allProperties(), name)
                                                .map(Property::gdpr)
                                                .isEmpty())
                                        .toList()))));
    }
}
