package dev.sluice.flow.variable;

import dev.sluice.data.FileContent;
import dev.sluice.data.sheet.Formulas;
import dev.sluice.flow.RunFormat;
import dev.sluice.value.Failure;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** What a flow or an agent writes into a CSV file may be anyone's text, and none of it may become a spreadsheet's formula. */
public final class WrittenFiles {
    private WrittenFiles() {}

    public static FileContent escaped(FileContent file, RunFormat format) {
        return escaped(file, file.name(), format);
    }

    /** @param name the one that its object gets */
    public static FileContent escaped(FileContent file, String name, RunFormat format) {
        return format == RunFormat.V1
                ? file
                : new FileContent(file.name(), file.mimeType(), Formulas.escape(name, file.bytes()));
    }

    /** Its formulas were not escaped under its earlier name. */
    static void requireNoNewSheet(JsonNode file, JsonNode values) {
        String from = file.path("name").stringValue();
        String to = values.path("name").stringValue(from);
        if (Formulas.isSheetName(to) && !ending(to).equals(ending(from)))
            throw Failure.validation(
                    "%s can't be renamed to %s, as a spreadsheet would then run any formula in it. Create the file under that name."
                            .formatted(from, to));
    }

    private static String ending(String name) {
        return name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    }
}
