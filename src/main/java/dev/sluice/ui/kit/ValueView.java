package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Text, or JSON in colour. A long one is folded. frontend/src/value.ts draws it. */
@Tag("sluice-value")
public final class ValueView extends Component {
    /** @param remarks by the number of a line, from 0 */
    private record Content(String text, boolean isJson, Map<Integer, String> remarks) {}

    public ValueView(JsonNode value) {
        this(value, value);
    }

    /** Marks each key whose value differs from that in {@code earlier}. */
    public ValueView(JsonNode value, JsonNode earlier) {
        Map<Integer, String> remarks = new HashMap<>();
        int line = 1;
        for (Map.Entry<String, JsonNode> entry :
                value.equals(earlier) ? Set.<Map.Entry<String, JsonNode>>of() : value.properties()) {
            JsonNode was = earlier.path(entry.getKey());
            if (!Json.same(entry.getValue(), was))
                remarks.put(line, was.isMissingNode() ? "was left out" : "was " + Json.quoted(was));
            line += (int) Json.pretty(entry.getValue()).lines().count();
        }
        getElement()
                .setPropertyBean(
                        "content",
                        new Content(
                                value.isString() ? value.stringValue() : Json.pretty(value),
                                !value.isString(),
                                remarks));
    }
}
