package dev.sluice.ui.form;

import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What the names at one place in a flow held in its last run. */
public record LastRunValues(Map<String, JsonNode> values, Scripts scripts) {
    private static final int SHOWN_ITEMS = 3;
    private static final int SHOWN_CHARACTERS = 400;

    public JsonNode resolve(JsonNode template) {
        return scripts.resolve(template, Values.of(values));
    }

    /** A name such as $call or $error holds something only for a moment, and a run's end doesn't tell what. */
    boolean covers(JsonNode template, List<String> names) {
        return names.stream()
                .filter(name -> name.matches("\\$\\w+") && !values.containsKey(name))
                .noneMatch(template.toString()::contains);
    }

    /** What a field would have come to, in a few lines at most. */
    String preview(JsonNode template) {
        try {
            JsonNode value = resolve(template);
            String text = value.isArray() && value.size() > SHOWN_ITEMS
                    ? Texts.count(value.size(), "item") + ": "
                            + Json.text(value.valueStream().limit(SHOWN_ITEMS).toList())
                    : value.isNull() || value.equals(Json.of("")) ? Json.text(value) : Json.spliced(value);
            return Texts.shorten(text, SHOWN_CHARACTERS);
        } catch (Failure failure) {
            return failure.inWords();
        }
    }
}
