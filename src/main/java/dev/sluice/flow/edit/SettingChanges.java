package dev.sluice.flow.edit;

import dev.sluice.data.classes.Property;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.flow.setting.ClassRef;
import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.FlowActionRef;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.setting.FlowRef.UsesFlow;
import dev.sluice.flow.setting.SelectedProperties;
import dev.sluice.flow.setting.SqlClass;
import dev.sluice.flow.setting.UsesDataSource;
import dev.sluice.flow.variable.DataSource;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.Shape;
import dev.sluice.value.shape.Shapes;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Sets one value in a flow's document, and clears the choices that were made for the value that it replaces. */
final class SettingChanges {
    private SettingChanges() {}

    /**
     * @param document a copy of the flow's, which is changed
     * @param value null removes what is there
     */
    static void set(CheckedFlow flow, JsonNode document, String place, @Nullable JsonNode value) {
        requireReachable(document, place, value != null);
        JsonEdits.put(document, place, value);
        var places = new Places(Flow.class, document);
        places.hiddenByChoice(place, flow.document()).forEach(hidden -> JsonEdits.put(document, hidden, null));
        String holder = Json.parent(place);
        // An optional group of settings goes with the last of them.
        if (value == null
                && !holder.isEmpty()
                && document.at(holder).equals(Json.object())
                && !places.isOwnJson(holder)
                && !document.at(Json.parent(holder)).isArray()) JsonEdits.put(document, holder, null);
        // A selection was made for the class that it was, and could reveal a property of the same name in another.
        flow.partAt(holder, UsesDataSource.class)
                .filter(_ -> flow.partAt(place, DataSourceRef.class).isPresent())
                .ifPresent(part -> clear(document, holder, part, new Shape.Group(SelectedProperties.class)));
        flow.partAt(holder, SqlClass.class)
                .filter(_ -> flow.partAt(place, ClassRef.class).isPresent())
                .ifPresent(_ -> JsonEdits.put(document, Json.pointer(holder, "properties"), null));
        flow.partAt(holder, UsesFlow.class)
                .filter(_ -> flow.partAt(place, FlowRef.class).isPresent())
                .ifPresent(
                        part -> clear(document, holder, part, new Shape.ListOf(new Shape.Group(FlowActionRef.class))));
        flow.partAt(holder, DataSource.class)
                .filter(_ -> flow.partAt(place, ClassRef.class).isPresent())
                .ifPresent(source -> {
                    FlowContext context = flow.at(holder).orElseThrow().context();
                    untickMarked(document, context.catalog(), flow.placeOf(context.action()), source.name());
                });
    }

    /** Objects on the way are made as they are needed, but a list's item must exist, unless it is the one that is added. */
    private static void requireReachable(JsonNode document, String place, boolean mayAppend) {
        if (!place.startsWith("/") || place.chars().filter(c -> c == '/').count() > Json.MAX_DEPTH)
            throw Failure.validation(
                    "%s is no place in a flow. One is like /actions/0/label.".formatted(Json.quoted(place)));
        Json.outwards(place).forEach(at -> {
            JsonNode list = document.at(Json.parent(at));
            int index = NodeSlots.index(at);
            boolean appends = mayAppend && at.equals(place) && index == list.size();
            if (list.isArray() && !list.has(index) && !appends)
                throw Failure.validation("There is nothing at %s.".formatted(Json.quoted(at)));
        });
    }

    private static void clear(JsonNode document, String holder, Object part, Shape shape) {
        Shapes.settings(part.getClass()).stream()
                .filter(setting -> setting.shape().equals(shape))
                .forEach(setting -> JsonEdits.put(document, Json.pointer(holder, setting.key()), null));
    }

    /**
     * The tools under that place that work on that data source lose their properties that are marked gdpr. They were ticked for
     * another class, whose properties of those names may not have been marked.
     */
    static void untickMarked(JsonNode document, CatalogSnapshot snapshot, String under, String dataSource) {
        CheckedFlow flow = CheckedFlow.of(document, snapshot, SchemaChanges.NONE, Optional.empty());
        Shapes.all(UsesDataSource.class, flow.flow())
                .filter(tool -> tool.dataSource().name().equals(dataSource)
                        && flow.placeOf(tool).startsWith(under + "/"))
                .flatMap(tool -> Shapes.all(SelectedProperties.class, tool))
                .forEach(selected -> flow.at(flow.placeOf(selected))
                        .flatMap(Check::subject)
                        .ifPresent(dataClass -> JsonEdits.put(
                                document,
                                flow.placeOf(selected),
                                Json.of(Named.names(selected.names()).stream()
                                        .filter(name -> Named.find(dataClass.allProperties(), name)
                                                .map(Property::gdpr)
                                                .isEmpty())
                                        .toList()))));
    }
}
