package dev.sluice.ui.kit;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.html.Div;
import dev.sluice.run.replay.Divergence;
import dev.sluice.value.Json;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The first difference between a replay and its recording, side by side. */
public final class DivergenceView extends Div {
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
                    .forEach(key -> sides.add(side(key, expected.path(key), "was"), side(key, actual.path(key), "is")));
        else sides.add(side("", expected, "was"), side("", actual, "is"));
        add(Components.notice("warning", "git-compare", difference.summary()), sides);
    }

    private static Div side(String key, JsonNode value, String classes) {
        return div(
                "labelled " + classes,
                span("caption code", key),
                Json.isAbsent(value) ? caption("Nothing") : new ValueView(value));
    }
}
