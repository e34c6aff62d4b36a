package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.html.Div;
import dev.sluice.run.replay.Divergence;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The first difference between a replay and its recording, side by side. */
public final class DivergenceView extends Div {
    /** In a longer value, the difference would be hard to find or folded away. */
    private static final int LONG = 200;

    /** @param version what was replayed, such as "The draft" */
    public DivergenceView(Divergence difference, String version) {
        setClassName("stack");
        JsonNode expected = difference.expected();
        JsonNode actual = difference.actual();
        Div sides = div("sides", span("strong", "Recorded"), span("strong", version));
        // Key by key, so that a prompt reads as text.
        if (expected.isObject() && actual.isObject())
            Stream.of(expected, actual)
                    .flatMap(side -> side.propertyNames().stream())
                    .distinct()
                    .forEach(key -> sides.add(
                            side(key, expected.path(key), actual.path(key), "was"),
                            side(key, actual.path(key), expected.path(key), "is")));
        else sides.add(side("", expected, actual, "was"), side("", actual, expected, "is"));
        add(Components.notice("warning", "git-compare", difference.summary()), sides);
    }

    private static Div side(String key, JsonNode value, JsonNode other, String classes) {
        Component shown;
        if (Json.isAbsent(value)) shown = caption("Nothing");
        else if (Json.isAbsent(other)
                || Math.max(text(value).length(), text(other).length()) <= LONG) shown = new ValueView(value);
        else shown = div("value", new ChangedText(text(value), text(other)));
        return div("labelled " + classes, span("caption code", key), shown);
    }

    private static String text(JsonNode value) {
        return value.isString() ? value.stringValue() : Json.pretty(value);
    }
}
