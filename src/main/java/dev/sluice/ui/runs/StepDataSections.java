package dev.sluice.ui.runs;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H3;
import dev.sluice.debug.StepData;
import dev.sluice.debug.StepRequest;
import dev.sluice.ui.kit.DataTree;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What a step was given, what it asked for, and what it changed. The run log and the designer show the same. */
public final class StepDataSections {
    private static final String UNKNOWN = "This run no longer tells.";

    private StepDataSections() {}

    /** @param offersNames whether values can be dragged into a field, and the names that the step doesn't use are listed too */
    public static List<Component> of(StepData data, boolean offersNames) {
        List<Component> sections = new ArrayList<>();
        Div given = section(
                "Given",
                data.given(),
                offersNames,
                data.hasNames() ? "It uses no param, variable or data source." : UNKNOWN);
        if (offersNames && !data.others().isEmpty()) given.add(new DataTree("Also available", data.others(), true));
        sections.add(given);
        if (!data.requests().isEmpty())
            sections.add(div(
                    "stack",
                    data.requests().stream().map(StepDataSections::request).toArray(Component[]::new)));
        Div changed = section(
                "Changed", data.changed(), offersNames, data.hasNames() ? "No variable or data source." : UNKNOWN);
        if (!data.saved().isEmpty())
            changed.add(new DataTree("Saved", Map.of("objects", Json.of(data.saved())), false));
        if (data.leftOut() > 0)
            changed.add(
                    caption("It made %,d more requests and saves, which are not listed.".formatted(data.leftOut())));
        sections.add(changed);
        return sections;
    }

    public static Div section(String title, Map<String, JsonNode> values, boolean areNames, String ifNone) {
        return div(
                "stack",
                values.isEmpty()
                        ? div("labelled", new H3(title), caption(ifNone))
                        : new DataTree(title, values, areNames));
    }

    private static Div request(StepRequest made) {
        String title = switch (made.kind()) {
            case "http" -> "Request";
            case "mcp" -> "MCP call";
            default -> Texts.label(made.kind());
        };
        Div both = div(
                "stack", new DataTree(title + (made.heldBack() ? ", held back" : ""), parts(made.request()), false));
        JsonNode answer = made.answer();
        if (answer != null && !answer.isBoolean())
            both.add(new DataTree(made.heldBack() ? "Answer in its place" : "Answer", parts(answer), false));
        return both;
    }

    private static Map<String, JsonNode> parts(JsonNode value) {
        Map<String, JsonNode> parts = new LinkedHashMap<>();
        if (value.isObject()) value.forEachEntry(parts::put);
        else parts.put("value", value);
        return parts;
    }
}
