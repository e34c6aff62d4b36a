package dev.sluice.nodes.agent.tool.data;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Reading;
import dev.sluice.flow.provenance.Target;
import dev.sluice.flow.tool.ToolFunction;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** What the functions of a data or file tool expose an agent to. */
public record DataExposure(DataSourceView view) {
    /** Of the whole tool, for the designer. */
    static Exposure of(ToolOnDataSource tool, FlowContext context) {
        return context.classOf(tool.dataSource().name())
                .map(dataClass -> {
                    List<Property> shown = dataClass.allProperties().stream()
                            .filter(property -> tool.selected().contains(property.name()) && !property.isId())
                            .toList();
                    boolean isTrusted = !dataClass.isFile() && shown.stream().allMatch(Property::trusted);
                    List<Target> targets =
                            ActionAnalysis.of(context)
                                    .targetsInObjects(tool.dataSource().name(), dataClass)
                                    .stream()
                                    .filter(target -> tool.changes()
                                            && (tool.selected().contains(target.argument())
                                                    || (dataClass.isFile()
                                                            && target.argument().equals("content")))
                                            && !tool.values().json().template().has(target.argument()))
                                    .toList();
                    return Exposure.giving(Label.PRIVATE).trustedIf(isTrusted).with(Exposure.Access.WRITES, targets);
                })
                .orElse(Exposure.giving(Label.PRIVATE));
    }

    /** @param operation as the tool's settings call it */
    public ToolFunction on(ToolFunction function, Enum<?> operation, FlowContext context) {
        Exposure objects = Exposure.giving(Label.PRIVATE).readBy(this::read);
        return function.exposing(
                switch (operation.name()) {
                    case "CREATE", "UPDATE" ->
                        objects.with(
                                Exposure.Access.WRITES,
                                ActionAnalysis.of(context).targetsInObjects(view.name(), view.dataClass()));
                    case "REMOVE", "PERSIST" -> objects.readBy((_, _) -> Reading.NOTHING);
                    case "REPLACE" ->
                        objects.with(
                                Exposure.Access.WRITES,
                                ActionAnalysis.of(context).targetInContent(view.name(), view.dataClass()).stream()
                                        .toList());
                    case "SEND" -> Exposure.giving(Label.PRIVATE);
                    case "AGGREGATE" -> Exposure.giving(Label.PRIVATE).with(Exposure.Access.READS, List.of());
                    default -> objects.with(Exposure.Access.READS, List.of());
                });
    }

    private Reading read(Frame call, JsonNode result) {
        Collection<JsonNode> shown = result.has("id")
                ? List.of(result)
                : result.path(result.has("files") ? "files" : "objects").values();
        if (view.properties().stream().noneMatch(Property::trusted))
            return Reading.ofObjects(shown, view.dataClass(), _ -> Optional.empty());
        return call.step(
                "trusted",
                Reading.class,
                scope -> Reading.ofObjects(
                        shown, view.dataClass(), view.finder(scope).compose(ObjectClass::idOf)));
    }
}
