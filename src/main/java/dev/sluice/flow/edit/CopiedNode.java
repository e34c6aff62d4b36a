package dev.sluice.flow.edit;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.check.CheckedFlow;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A copied node with all that is inside it, and the declarations that it uses, so that it also works in another flow. */
public record CopiedNode(JsonNode json) {
    private static final String MARK = "sluiceClip";
    private static final List<String> DECLARATIONS = List.of("params", "variables", "dataSources");

    public static CopiedNode of(CheckedFlow flow, Node node) {
        String place = flow.placeOf(node);
        JsonNode action = flow.document()
                .at(flow.placeOf(flow.at(place).orElseThrow().context().action()));
        Set<String> used = new HashSet<>(NameUses.in(node));
        // A default sees only what is declared before it.
        flow.at(place).orElseThrow().context().action().locals().declared().reversed().stream()
                .filter(declared -> used.contains(declared.name()))
                .forEachOrdered(declared -> used.addAll(NameUses.in(declared)));
        ObjectNode json = Json.object().put(MARK, 1).set("node", flow.document().at(place));
        for (String list : DECLARATIONS) {
            json.putArray(list)
                    .addAll(action.path(list)
                            .valueStream()
                            .filter(declared ->
                                    used.contains(declared.path("name").stringValue("")))
                            .toList());
        }
        return new CopiedNode(json);
    }

    /** Nothing if the text is not one that {@link #toString} gave. */
    public static Optional<CopiedNode> parse(String text) {
        try {
            return from(Json.parse(text));
        } catch (Failure _) {
            return Optional.empty();
        }
    }

    static Optional<CopiedNode> from(JsonNode json) {
        return Optional.of(new CopiedNode(json))
                .filter(_ ->
                        json.has(MARK) && NewNodes.kindOf(json.path("node")).isPresent());
    }

    /**
     * Puts the node into a copy of the flow's document, under ids that are free. A name that is already in scope there
     * is taken to mean the same, and any other is declared.
     */
    void paste(CheckedFlow flow, JsonNode document, String slot) {
        FlowContext context = flow.at(slot).orElseThrow().context();
        JsonEdits.insert(document, slot, NewNodes.withFreeIds(json.path("node"), context.action()));
        for (String list : DECLARATIONS) {
            json.path(list)
                    .valueStream()
                    .filter(declared -> declared.isObject()
                            && !context.names().contains(declared.path("name").stringValue("")))
                    .forEach(declared -> JsonEdits.append(
                            document, flow.placeOf(context.action()) + "/" + list, declared.deepCopy()));
        }
        for (JsonNode source : json.path("dataSources")) {
            String name = source.path("name").stringValue("");
            if (context.classOf(name)
                    .filter(dataClass ->
                            !dataClass.name().equals(source.path("class").stringValue("")))
                    .isPresent()) SettingChanges.untickMarked(document, context.catalog(), slot, name);
        }
    }

    @Override
    public String toString() {
        return Json.pretty(json);
    }
}
