package dev.sluice.ui.data;

import dev.sluice.catalog.httptool.HttpTool;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.sheet.ImportPreview;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/** Properties that would take a sheet's columns, for someone to look over before they are added to a class. */
final class ProposedProperties {
    private ProposedProperties() {}

    static List<JsonNode> of(DataClass dataClass, List<ImportPreview.Column> columns) {
        List<String> taken = new ArrayList<>(Named.names(dataClass.allProperties()));
        List<JsonNode> proposed = new ArrayList<>();
        for (ImportPreview.Column column : columns) {
            taken.add(HttpTool.nameFor(camelCase(column.name()), taken));
            proposed.add(Json.object()
                    .put("name", taken.getLast())
                    .put("label", column.name())
                    .put("type", likelyType(column.sample()).toString()));
        }
        return proposed;
    }

    private static String camelCase(String words) {
        return StringUtils.uncapitalize(
                Stream.of(words.split("\\s+")).map(StringUtils::capitalize).collect(Collectors.joining()));
    }

    /** From one cell, so it is only a proposal. Digits after a leading zero are a code, and not a number. */
    private static Type likelyType(String cell) {
        if (cell.matches("-?(0|[1-9]\\d{0,8})([.,]\\d+)?")) return Type.DECIMAL;
        if (cell.matches("\\d{4}-\\d\\d-\\d\\d")) return Type.DATE;
        return cell.matches("(?i)true|false") ? Type.BOOLEAN : Type.STRING;
    }
}
