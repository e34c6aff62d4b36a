package dev.sluice.data.sheet;

import dev.sluice.value.Problem;
import dev.sluice.value.SchemaName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How a file would be imported. Nothing is saved, so what only the database can tell, such as a taken key, is not seen.
 *
 * @param header the number of the row that names the columns
 * @param rows how many would be imported
 * @param first the first of them, as they would be stored
 * @param problems the first that an import would be refused with
 */
@SchemaName("Preview")
public record ImportPreview(
        long header, List<Column> columns, long rows, List<JsonNode> first, List<Problem> problems) {
    static final int ROWS = 5;

    /**
     * @param property null if it matches none
     * @param sample its first value, as the file has it
     */
    public record Column(String name, @Nullable String property, boolean ignored, String sample) {}
}
