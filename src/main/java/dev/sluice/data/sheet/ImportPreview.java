package dev.sluice.data.sheet;

import dev.sluice.value.Failure;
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
 * @param updates how many of the first {@link #CHECKED} are matched to a stored object
 * @param first the first of them, as they would be stored
 * @param problems the first that an import would be refused with
 */
@SchemaName("Preview")
public record ImportPreview(
        long header, List<Column> columns, long rows, long updates, List<JsonNode> first, List<Problem> problems) {
    public static final int CHECKED = 2_000;
    static final int ROWS = 5;

    /** For a file in which not even the columns could be found. */
    public static ImportPreview refused(Failure failure) {
        return new ImportPreview(0, List.of(), 0, 0, List.of(), failure.asProblems());
    }

    public ImportPreview withApiAdvice() {
        return new ImportPreview(
                header,
                columns,
                rows,
                updates,
                first,
                problems.stream().map(Problem::withApiAdvice).toList());
    }

    /**
     * @param property null if it matches none
     * @param sample its first value, as the file has it
     */
    public record Column(String name, @Nullable String property, boolean ignored, String sample) {}
}
