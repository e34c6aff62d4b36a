package dev.sluice.flow;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.value.Json;
import dev.sluice.value.SchemaName;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A tool call's result as the person in a chat is shown it. This is a stored format.
 *
 * @param view how it is shown at first
 * @param rows each cell as text, since a browser would round a long number
 * @param total how many rows there are, of which these may be only the first
 */
public record ResultTable(
        String title, View view, List<Column> columns, List<List<@Nullable String>> rows, long total) {
    /** A conversation's tables are all loaded with it. */
    private static final int MAX_CHARACTERS = 200_000;

    @SchemaName("ResultView")
    public enum View {
        TABLE,
        BAR,
        LINE;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param numeric it has a number, and nothing else but nulls */
    @SchemaName("ResultColumn")
    public record Column(String name, boolean numeric) {}

    /** Keeps as many whole rows as fit. */
    public static ResultTable of(String title, View view, List<String> names, JsonNode rows, long total) {
        List<List<@Nullable String>> kept = new ArrayList<>();
        long characters = 0;
        for (JsonNode row : rows) {
            List<@Nullable String> cells = new ArrayList<>();
            for (JsonNode cell : row) cells.add(cell.isNull() ? null : Texts.storable(Json.spliced(cell)));
            characters += Json.length(cells);
            if (characters > MAX_CHARACTERS) break;
            kept.add(cells);
        }
        List<Column> columns = IntStream.range(0, names.size())
                .mapToObj(i -> new Column(Texts.storable(names.get(i)), isNumeric(rows, i)))
                .toList();
        return new ResultTable(Texts.storable(title), view, columns, kept, total);
    }

    private static boolean isNumeric(JsonNode rows, int column) {
        List<JsonNode> cells = rows.valueStream()
                .map(row -> row.path(column))
                .filter(cell -> !cell.isNull())
                .toList();
        return !cells.isEmpty() && cells.stream().allMatch(JsonNode::isNumber);
    }
}
