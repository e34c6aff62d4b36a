package dev.sluice.ui.kit;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.Tag;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Named values as a tree, in which a list of objects can be a table. frontend/src/data-tree.ts draws it. */
@Tag("sluice-data")
public final class DataTree extends Component {
    private static final Pattern NAME = Pattern.compile("[\\p{L}_$][\\p{L}\\p{N}_$]*");

    /**
     * Numbers go as text, which a browser can't round.
     *
     * @param binding what reads it in a field. Empty if nothing does
     * @param kind {@code text}, {@code plain}, {@code list}, {@code object}, or {@code more} for what says that the rest is cut
     */
    private record Item(String key, String binding, String kind, String text, List<Item> inside) {}

    private record Content(String title, List<Item> items) {}

    /** @param areNames whether the keys are names that a binding can read, so that the values can be dragged into a field */
    public DataTree(String title, Map<String, JsonNode> values, boolean areNames) {
        getElement()
                .setPropertyBean(
                        "content",
                        new Content(
                                title,
                                values.entrySet().stream()
                                        .map(one -> item(one.getKey(), areNames ? one.getKey() : "", one.getValue()))
                                        .toList()));
    }

    private static Item item(String key, String binding, JsonNode value) {
        if (!value.isContainer())
            return new Item(
                    key,
                    binding,
                    value.isString() ? "text" : "plain",
                    value.isString() ? value.stringValue() : Json.text(value),
                    List.of());
        List<Item> inside = new ArrayList<>();
        if (value.isArray())
            for (int i = 0; i < value.size(); i++)
                inside.add(part(String.valueOf(i), binding, "[" + i + "]", value.get(i)));
        else
            value.forEachEntry((name, part) -> inside.add(part(
                    name, binding, NAME.matcher(name).matches() ? "." + name : "[" + Json.text(name) + "]", part)));
        return new Item(key, binding, value.isArray() ? "list" : "object", "", inside);
    }

    private static Item part(String key, String outer, String step, JsonNode value) {
        return key.equals("…") || value.stringValue("").matches("… [\\d,]+ more items?")
                ? new Item("", "", "more", value.stringValue("").replaceFirst("^(… )?", "… "), List.of())
                : item(key, outer.isEmpty() ? "" : outer + step, value);
    }
}
